"""What the crawler keeps: sites, the URL ledger and raw pages."""

from sqlalchemy import BigInteger, Boolean, Float, ForeignKey, Integer, LargeBinary, Table, Text

from indexer.store.schema.base import Moment, column, metadata

sites = Table(
    "sites",
    metadata,
    column("id", Integer, "The site's number.", primary_key=True),
    column("url", Text, "The start URL, or *.domain.", unique=True),
    column("weight", Float, "How much the site matters to the crawl.", default="1"),
    column("internal", Boolean, "Whether only listed networks see its pages.", default="false"),
    comment="The sites to crawl, and their rules.",
)

urls = Table(
    "urls",
    metadata,
    column("id", Integer, "The URL's number, and its page's.", primary_key=True),
    column("url", Text, "The normalised address.", unique=True),
    column("site_id", Integer, "Its site, if any.", ForeignKey("sites.id"), null=True, index=True),
    column("state", Text, "queued, indexed, duplicate, redirected, skipped, failed or gone."),
    column("reason", Text, "Why it is in that state."),
    column("detail", Text, "The rule, limit or address behind the reason.", null=True),
    column("depth", Integer, "Links from the start page; null if imported.", null=True),
    column("redirect_to", Text, "Where it redirects.", null=True),
    column("http_status", Integer, "The last answer's status.", null=True),
    column("fetched_at", Moment, "When it was last fetched.", null=True),
    column("next_fetch_at", Moment, "When it is due; null for never.", null=True),
    comment="The ledger: every known address, with its state and the reason.",
)

raw_pages = Table(
    "raw_pages",
    metadata,
    column("id", BigInteger, "New for each stored version.", primary_key=True),
    column("url_id", Integer, "Its row in urls.", ForeignKey("urls.id"), unique=True),
    column("url", Text, "The address it came from."),
    column("fetched_at", Moment, "When this version was fetched."),
    column("content_type", Text, "The Content-Type header."),
    column("disposition", Text, "The Content-Disposition header."),
    column("robots", Text, "The X-Robots-Tag headers, one to a line."),
    column("anchor", Text, "Text of the link that led here."),
    column("size", Integer, "Bytes before compression."),
    column("digest", BigInteger, "Hash of the bytes and of the headers that shape the reading."),
    column("body", LargeBinary, "The bytes as fetched, in one Zstandard frame: read by zstd -d."),
    comment="The latest version of each page. All else in the index is rebuilt from these.",
)
