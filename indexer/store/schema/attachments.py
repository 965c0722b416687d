"""Which page each file belongs to."""

from sqlalchemy import BigInteger, ForeignKey, Integer, SmallInteger, Table, Text

from indexer.store.schema.base import column, metadata

_BOND = "1 if only listed there, 2 if attached, 3 if it is all that the page shows."

attachment_links = Table(
    "attachment_links",
    metadata,
    column(
        "url_id",
        Integer,
        "The page.",
        ForeignKey("raw_pages.url_id", ondelete="CASCADE"),
        primary_key=True,
    ),
    column("url", Text, "Where the link leads.", primary_key=True, index=True),
    column("bond", SmallInteger, _BOND),
    comment="The links of pages' own text that seem to lead to files.",
)

attachments = Table(
    "attachments",
    metadata,
    column("url_id", Integer, "The file.", primary_key=True, autoincrement=False),
    column("generation", BigInteger, "When this row last changed.", index=True),
    column("notice_id", Integer, "The page that carries it, or 0.", index=True),
    column("bond", SmallInteger, _BOND),
    column("digest", BigInteger, "A hash of what the file has taken from that page."),
    comment="The page that each file belongs to. A row is emptied, never deleted.",
)
