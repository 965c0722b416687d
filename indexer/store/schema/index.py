"""The index, which is derived from raw pages, and the operator's say in it."""

from sqlalchemy import (
    ARRAY,
    REAL,
    BigInteger,
    Boolean,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Sequence,
    SmallInteger,
    Table,
    Text,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

from indexer.store.schema.base import Moment, column, metadata

entry_ids = Sequence("entry_ids", metadata=metadata, data_type=Integer)


def _url_id() -> Column[int]:
    return column("url_id", Integer, "Its row in urls.", primary_key=True, autoincrement=False)


settings = Table(
    "settings",
    metadata,
    column("name", Text, "As `zhusou config` lists it.", primary_key=True),
    column("value", JSONB, "The value."),
    comment="Settings that differ from their defaults.",
)

pins = Table(
    "pins",
    metadata,
    column("query", Text, "The query, as `query_key` spells it.", primary_key=True),
    column("url", Text, "The page to put first.", primary_key=True),
    column("added_at", Moment, "Earlier pins come first.", default="clock_timestamp()"),
    comment="Pages that the operator put first for a query.",
)

cards = Table(
    "cards",
    metadata,
    column("id", Integer, "The card's number.", primary_key=True),
    column("title", Text, "Its heading."),
    column("url", Text, "Where it leads."),
    column("description", Text, "A line of text."),
    column("triggers", ARRAY(Text), "The words that bring it."),
    column("first_day", Date, "When it starts to be shown.", null=True),
    column("last_day", Date, "When it is last shown.", null=True),
    column(
        "site_id",
        Integer,
        "The site whose editors tend it.",
        ForeignKey("sites.id", ondelete="CASCADE"),
        null=True,
    ),
    comment="Service cards, which stand above the results.",
)

column_rules = Table(
    "column_rules",
    metadata,
    column(
        "prefix", Text, "The start of URLs, in lower case and with no scheme.", primary_key=True
    ),
    column("name", Text, "Their column, or empty to leave it to the guess."),
    column("kind", Text, "Their kind, or empty likewise."),
    comment="The operator's say in pages' columns and kinds.",
)

takedowns = Table(
    "takedowns",
    metadata,
    column("url", Text, "An address, or the start of many.", primary_key=True),
    column("is_prefix", Boolean, "Whether it covers every address that starts so."),
    column("copies", ARRAY(Text), "Other addresses that were removed with it.", default="'{}'"),
    column("digests", ARRAY(BigInteger), "Hashes of the removed texts, to bar equal copies."),
    column("added_at", Moment, "When it was ordered.", default="now()"),
    comment="Addresses that are never stored or indexed again.",
)

index_state = Table(
    "index_state",
    metadata,
    column("generation", BigInteger, "Grows with each published change.", default="0"),
    column("lexicon_epoch", Integer, "Grows when words leave the lexicon.", default="0"),
    column("compared_to", BigInteger, "Generation up to which copies were sought.", default="0"),
    column("words_changed", Integer, "Pages changed since suggestions were built.", default="0"),
    column("links_changed", BigInteger, "Generation in which links last changed.", default="0"),
    column("ranked_to", BigInteger, "Generation up to which links were ranked.", default="0"),
    column("ranked_revision", BigInteger, "The revision at that time.", default="0"),
    column("link_sources", Text, "Sums up what link results were last chosen from.", default="''"),
    column("is_rebuilding", Boolean, "Whether an upgrade has yet to refill it.", default="false"),
    comment="One row. Searchers watch it.",
)

revisions = Table(
    "revisions",
    metadata,
    column("revision", BigInteger, "Grows when a setting, pin or site changes.", default="0"),
    comment="One row, kept by triggers. Searchers watch it.",
)

backlog = Table(
    "backlog",
    metadata,
    _url_id(),
    column("ticket", BigInteger, "The transaction that last asked for it."),
    comment="Stored pages that wait to be indexed.",
)

page_entries = Table(
    "page_entries",
    metadata,
    _url_id(),
    column("entry", Integer, "The live entry in the segments.", unique=True),
    column("generation", BigInteger, "When it was published.", index=True),
    column("digest", BigInteger, "Hash of title and visible text: equal pages share it."),
    column("standing", SmallInteger, "Lower is a better address among equal copies."),
    column("published", Date, "The publication date, if known.", null=True),
    column("language", Text, "ISO 639-1 code, or empty."),
    column("file_type", Text, "html, pdf, docx and so on."),
    column("noarchive", Boolean, "Whether the page forbids a snapshot."),
    column("id_numbers", Integer, "Valid resident ID numbers in it."),
    column(
        "mobile_numbers", Integer, "The mobile numbers in it, if they are a roster.", default="0"
    ),
    column("fingerprint", Text, "MD5 of its ten strongest keywords."),
    column("topic", BigInteger, "One bit for each of those keywords."),
    column("url", Text, "The address."),
    column("title", Text, "The title to show."),
    column("text", Text, "The main content."),
    column("layout", LargeBinary, "Where its blocks lie, from which come passages."),
    column("fragments", Text, "How to link to its blocks, one to a line."),
    column("max_snippet", Integer, "The characters that may be quoted, if few.", null=True),
    Index("page_entries_digest", "digest", unique=True),
    Index(
        "page_entries_personal", "url_id", postgresql_where=text("id_numbers + mobile_numbers > 0")
    ),
    comment="One row for each searchable page. Read the view `pages`.",
)

page_words = Table(
    "page_words",
    metadata,
    _url_id(),
    column("minhash", LargeBinary, "MinHash of its shingles; empty if it is too short."),
    column("likeness_keys", LargeBinary, "Keys that lead to near-copies and shared paragraphs."),
    column("places", LargeBinary, "One byte for each word: where it stands, plus 16 if bold."),
    column("words", Text, "Its words in order, parted by spaces, without stop words."),
    comment="The packed forward index. Read the view `forward_index`.",
)

page_blocks = Table(
    "page_blocks",
    metadata,
    _url_id(),
    column("scope", Text, "Its site's number, host and port.", index=True),
    column("depth", Integer, "Distance from the home page."),
    column("template", BigInteger, "Hash of the repeated blocks that it was labelled with."),
    column("blocks", LargeBinary, "Eight bytes of hash for the title and for each block."),
    column("boilerplate", LargeBinary, "The same for its boilerplate alone."),
    comment="What each page is made of, to find its site's template.",
)

templates = Table(
    "templates",
    metadata,
    column("scope", Text, "A site's number, host and port.", primary_key=True),
    column("sampled", Integer, "Pages that it had when its template was worked out."),
    column("changed", Integer, "Pages indexed since."),
    column("blocks", LargeBinary, "Eight bytes of hash for each block that repeats."),
    column("is_applied", Boolean, "Whether its pages were checked against it.", default="true"),
    comment="The blocks that repeat across each site.",
)

boilerplate = Table(
    "boilerplate",
    metadata,
    column("block", BigInteger, "Hash of site and text.", primary_key=True, autoincrement=False),
    column("url_id", Integer, "The one page on which it matches.", index=True),
    column("depth", Integer, "That page's distance from the home page."),
    column("shared", Boolean, "Whether another page has held it too."),
    comment="The page elected for each block of boilerplate.",
)

copies = Table(
    "copies",
    metadata,
    _url_id(),
    column("entry", Integer, "The live entry that lets site: and inurl: match this address."),
    column("digest", BigInteger, "The digest of the page that it equals.", index=True),
    column("standing", SmallInteger, "As in page_entries.", default="0"),
    comment="Addresses whose page equals another, better placed one.",
)

page_links = Table(
    "page_links",
    metadata,
    _url_id(),
    column("digest", BigInteger, "Hash of `packed`."),
    column("packed", LargeBinary, "For each link: hashes of target and anchor, and flags."),
    column("targets", Text, "The target addresses, one to a line."),
    column("anchors", Text, "Their anchor texts, one to a line."),
    column("contexts", Text, "The words around them, one to a line."),
    comment="Each page's outgoing links. Read the view `links`.",
)

page_ranks = Table(
    "page_ranks",
    metadata,
    _url_id(),
    column("generation", BigInteger, "When it was published.", index=True),
    column("page_rank", REAL, "PageRank, scaled so that the mean page has 1."),
    column("distance", SmallInteger, "Links from a start page; -1 if there is no path."),
    column("outside_links", Integer, "Pages on other hosts that link to it."),
    comment="Each page's standing in the link graph.",
)

page_anchors = Table(
    "page_anchors",
    metadata,
    _url_id(),
    column("entry", Integer, "The live entry in the segments."),
    column("digest", BigInteger, "Hash of the texts and their grades."),
    column("text", Text, "The strongest anchor texts that point here, one to a line."),
    comment="What other pages call each page.",
)

page_origins = Table(
    "page_origins",
    metadata,
    _url_id(),
    column("generation", BigInteger, "When it was published; 0 if it is due again.", index=True),
    column("original_id", Integer, "The page that it nearly copies; else itself.", index=True),
    column("originality", REAL, "Share of its paragraphs that no earlier page has."),
    column("sources", ARRAY(Integer), "The pages that it seems to have copied from."),
    comment="Pages that repeat others. A page with no row is original.",
)

page_columns = Table(
    "page_columns",
    metadata,
    _url_id(),
    column("generation", BigInteger, "When it was published.", index=True),
    column("name", Text, "The column that the page says it is in.", default="''"),
    column("listed_name", Text, "The column that it is the list of.", default="''"),
    column("site_name", Text, "What it calls its site.", default="''"),
    column("carrier_id", Integer, "The page whose column it takes; 0 for none.", default="0"),
    comment="Where pages stand in their sites, as far as that is known.",
)

segments = Table(
    "segments",
    metadata,
    column("id", BigInteger, "The segment's number.", primary_key=True),
    column("directory", LargeBinary, "The first key and the size of each of its blocks."),
    column("entries", LargeBinary, "One fixed-width record for each entry."),
    column("hosts", Text, "The entries' hosts, one to a line."),
    column("urls", Text, "The entries' addresses, folded, one to a line."),
    comment="Immutable pieces of the inverted index.",
)

segment_blocks = Table(
    "segment_blocks",
    metadata,
    column("segment_id", BigInteger, "Its segment.", primary_key=True),
    column("first_key", BigInteger, "Its smallest key.", primary_key=True),
    column("keys", LargeBinary, "Sorted keys, eight bytes each, big-endian."),
    column("ends", LargeBinary, "Where each key's postings end, four bytes each, big-endian."),
    column("postings", LargeBinary, "Positions or entries, four bytes each, big-endian."),
    column("marks", LargeBinary, "One byte for each posting: format and word edges."),
    comment="Packed postings for a run of keys. Read the view `inverted_index`.",
)

dead_entries = Table(
    "dead_entries",
    metadata,
    column("entry", Integer, "The entry.", primary_key=True, autoincrement=False),
    comment="Entries that are still in a segment but no longer count.",
)

lexicon = Table(
    "lexicon",
    metadata,
    column("term", Text, "A word, folded and stemmed.", primary_key=True),
    column("spelling", Text, "How a page spelt it, if otherwise.", null=True),
    comment="Every word that has been indexed. Read the view `terms`.",
)

word_counts = Table(
    "word_counts",
    metadata,
    column("term", Text, "A word."),
    column("page_count", Integer, "Pages on which it is a word."),
    comment="Spares the view `terms` the counting. A row goes when a page with its word changes.",
)

word_list = Table(
    "word_list",
    metadata,
    column("id", BigInteger, "New at each rebuild.", primary_key=True),
    column("words", Text, "Common words, characters and titles, with their pages and pinyin."),
    comment="One row: the words that suggestions and corrections draw on.",
)
