"""What the crawler keeps: sites, the URL ledger, the frontier and raw pages."""

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    Double,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    Table,
    Text,
    text,
)

from indexer.store.schema.base import Moment, column, metadata


def _list(name: str, comment: str) -> Column[list[str]]:
    return column(name, ARRAY(Text), comment, default="'{}'")


def _of_url() -> ForeignKey:
    return ForeignKey("urls.id", ondelete="CASCADE")


sites = Table(
    "sites",
    metadata,
    column("id", Integer, "The site's number.", primary_key=True),
    column("url", Text, "The start URL, or *.domain.", unique=True),
    column(
        "weight",
        Float,
        "How much the site matters to the crawl. Crawls overwrite a value set here by SQL: use"
        " `zhusou site add --weight`, or set fixed_weight as well.",
        default="1",
    ),
    column("internal", Boolean, "Whether only listed networks see its pages.", default="false"),
    column("fixed_weight", Float, "The weight that the operator set, if any.", null=True),
    _list("starts", "The addresses that its crawl starts from."),
    _list("scopes", "What it covers: host:port/folder/, or *.domain."),
    _list("include", "Patterns of which a URL must match one, if there are any."),
    _list("exclude", "Patterns of which a URL may match none."),
    column("max_depth", Integer, "Most links from a start page; null for any.", null=True),
    column("max_pages", Integer, "The page budget; null for none.", null=True),
    column("render", Boolean, "Whether a browser runs its scripts.", default="false"),
    column("certificate", Text, "A certificate or authority to trust, in PEM.", null=True),
    column("private", Boolean, "Whether it may use private addresses; null: unknown.", null=True),
    column("added_at", Moment, "When it was added.", default="now()"),
    column(
        "name", Text, "What visitors call it: fixed_name, or what its home page says.", default="''"
    ),
    column("fixed_name", Text, "The name that the operator gave it, if any.", null=True),
    column("login", Text, "The page at which the crawler signs in, if any.", null=True),
    _list("header_names", "Names of the headers that are sent to it."),
    column("proxy", Text, "Its proxy, without any user and password.", null=True),
    column(
        "old_tls", Boolean, "Whether TLS 1.0, 1.1 and weak ciphers are allowed.", default="false"
    ),
    column(
        "renewed_at",
        Moment,
        "When this changes, crawlers reread robots.txt and sign in.",
        null=True,
    ),
    column("revisit_hours", Double, "The longest gap between visits; null for a week.", null=True),
    _list("no_trap", "Patterns of URLs that are never taken for a trap."),
    comment="The sites to crawl, and their rules.",
)

site_credentials = Table(
    "site_credentials",
    metadata,
    column(
        "site_id",
        Integer,
        "The site.",
        ForeignKey("sites.id", ondelete="CASCADE"),
        primary_key=True,
    ),
    column("sealed", Text, "Encrypted with credentials_key in secrets."),
    comment="Passwords and header values, which only crawlers read.",
)

internal_folders = Table(
    "internal_folders",
    metadata,
    column("scope", Text, "host:port/folder/, or *.domain.", primary_key=True),
    comment="What removed internal sites covered. It stays internal.",
)

urls = Table(
    "urls",
    metadata,
    column("id", Integer, "The URL's number, and its page's.", primary_key=True),
    column("url", Text, "The normalised address.", unique=True),
    column("site_id", Integer, "Its site, if any.", ForeignKey("sites.id"), null=True),
    column("state", Text, "queued, indexed, duplicate, redirected, skipped, failed or gone."),
    column("reason", Text, "Why it is in that state."),
    column("detail", Text, "The rule, limit or address behind the reason.", null=True),
    column("depth", Integer, "Links from the start page; null if imported.", null=True),
    column("redirect_to", Text, "Where it redirects.", null=True),
    column("http_status", Integer, "The last answer's status.", null=True),
    column("fetched_at", Moment, "When it was last fetched.", null=True),
    column("next_fetch_at", Moment, "When it is due; null for never.", null=True),
    column("kind", Text, "page, attachment, sitemap, feed or link.", default="'page'"),
    column("found_by", Text, "seed, link, redirect, sitemap and so on.", default="'import'"),
    column("found_at", Moment, "When it became known.", default="now()"),
    column("referrer", Text, "The address that led to it.", null=True),
    column("anchor", Text, "Text of the link that led to it.", default="''"),
    _list("trail", "The addresses whose redirects led to it."),
    column("etag", Text, "The last ETag header.", null=True),
    column("last_modified", Text, "The last Last-Modified header.", null=True),
    column("body_digest", BigInteger, "Hash of the last answer.", null=True),
    column("text_digest", BigInteger, "Hash of its text: a change in it counts.", null=True),
    column("revisit_seconds", Integer, "Its present interval between visits.", null=True),
    column("failures", SmallInteger, "Visits in a row that failed.", default="0"),
    column("gained_at", Moment, "When it last gained a link to a new page.", null=True),
    Index("urls_site_state", "site_id", "state"),
    Index("urls_due", "next_fetch_at", postgresql_where=text("next_fetch_at IS NOT NULL")),
    comment="The ledger: every known address, with its state and the reason.",
)

restrictions = Table(
    "restrictions",
    metadata,
    column("url_id", Integer, "Its row in urls.", _of_url(), primary_key=True),
    column("cause", Text, "Why it is held back.", primary_key=True),
    column("audience", SmallInteger, "Who may still see it: 1 for insiders, 2 for nobody."),
    comment="Stored pages that are held back from some or all visitors.",
)

frontier = Table(
    "frontier",
    metadata,
    column("url_id", Integer, "Its row in urls.", _of_url(), primary_key=True),
    column("host", Text, "The address's host and port."),
    column("priority", Double, "Within a host, the highest goes first."),
    column("worker", Integer, "The advisory lock of the crawler that claimed it.", null=True),
    Index("frontier_order", "host", text("priority DESC"), "url_id"),
    comment="The addresses to fetch now: new ones, and those due again.",
)

fetches = Table(
    "fetches",
    metadata,
    column("url_id", Integer, "Its row in urls.", _of_url(), index=True),
    column("at", Moment, "When the visit ended.", index=True),
    column("http_status", Integer, "The answer's status, if one came.", null=True),
    column("result", Text, "new, changed, unchanged, or a reason."),
    column("failed", Boolean, "Whether it told nothing about the page."),
    column("size", Integer, "Bytes received."),
    column("took_ms", Integer, "Time until the answer began."),
    comment="The visits of the last 30 days.",
)

troubles = Table(
    "troubles",
    metadata,
    column(
        "site_id",
        Integer,
        "The site.",
        ForeignKey("sites.id", ondelete="CASCADE"),
        primary_key=True,
    ),
    column("host", Text, "One of its hosts, with the port.", primary_key=True),
    column("reason", Text, "What goes wrong."),
    column("since", Moment, "When it began.", default="now()"),
    column("resume_at", Moment, "Until when the server asked to be left alone.", null=True),
    comment="Hosts that have stopped answering or refuse everything. Their sites are flagged.",
)

robots_files = Table(
    "robots_files",
    metadata,
    column("origin", Text, "Its scheme, host and port.", primary_key=True),
    column("agent", Text, "The name under which the crawler obeyed it."),
    column("content", LargeBinary, "Its bytes; none if there was no file."),
    comment="Each robots.txt as it was last read. Inspect reads it.",
)

submissions = Table(
    "submissions",
    metadata,
    column("id", Integer, "The submission's number.", primary_key=True),
    column("url", Text, "The normalised address.", unique=True),
    column("at", Moment, "When it was first submitted.", default="now()"),
    column("times", Integer, "How often it was submitted.", default="1"),
    comment="Submitted addresses outside every site. They wait, unfetched, for the operator.",
)

crawl_control = Table(
    "crawl_control",
    metadata,
    column("id", Integer, "Always 1.", primary_key=True, autoincrement=False),
    column("revision", Integer, "Grows when a site or its rules change.", default="0"),
    column("stops", Integer, "Grows when crawls are asked to stop.", default="0"),
    column("paused", Boolean, "Whether crawlers that never end are to wait.", default="false"),
    column("crawl_order", Text, "The order behind the frontier's priorities.", default="'best'"),
    column("token", Text, "Tells this database's keys in Redis.", default="md5(random()::text)"),
    comment="At most one row. Crawlers watch it.",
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
    column("origin", Text, "How it came: crawl, import, push or link.", default="'crawl'"),
    comment="The latest version of each page. All else in the index is rebuilt from these.",
)

suspects = Table(
    "suspects",
    metadata,
    column(
        "url_id",
        Integer,
        "Its row in urls.",
        ForeignKey("raw_pages.url_id", ondelete="CASCADE"),
        primary_key=True,
    ),
    column("host", Text, "The URL's host and port."),
    column("since", Moment, "When it turned bad."),
    column("seen_at", Moment, "When it last answered badly."),
    column(
        "doubted_at", Moment, "Since when it waits to be judged; null if it has been.", null=True
    ),
    column("is_kept", Boolean, "Whether its host was found to be in trouble.", default="false"),
    column("was_linked", Boolean, "Whether links led to it from a start page."),
    column("reason", Text, "What is wrong."),
    column("detail", Text, "The particulars.", null=True),
    column(
        "signatures",
        ARRAY(BigInteger),
        "If any, it is bad only when another page shares one.",
        null=True,
    ),
    column("state", Text, "Its state once it is let go, if the answer was no page.", null=True),
    column("redirect_to", Text, "Where it now redirects.", null=True),
    column(
        "body",
        LargeBinary,
        "What is stored once it is let go, if the answer was a page.",
        null=True,
    ),
    column("content_type", Text, "That answer's Content-Type header.", null=True),
    column("disposition", Text, "Its Content-Disposition header.", null=True),
    column("robots", Text, "Its X-Robots-Tag headers.", null=True),
    Index("suspects_seen", "host", "seen_at"),
    Index("suspects_doubted", "doubted_at", postgresql_where=text("doubted_at IS NOT NULL")),
    comment="Stored pages that now answer badly. Their stored versions stay.",
)

link_results = Table(
    "link_results",
    metadata,
    column(
        "url_id",
        Integer,
        "Its own row in urls, of the kind link.",
        ForeignKey("raw_pages.url_id", ondelete="CASCADE"),
        primary_key=True,
    ),
    column("carrier_id", Integer, "The page that holds the link.", index=True),
    column("target", Text, "Where it leads."),
    comment="Links that are found by their text, as their targets are unread.",
)
