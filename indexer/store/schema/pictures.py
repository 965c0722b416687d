"""The pictures that may hold text, and what OCR has read in them."""

from sqlalchemy import ForeignKey, Integer, LargeBinary, Table, Text

from indexer.store.schema.base import column, metadata

pictures = Table(
    "pictures",
    metadata,
    column(
        "url_id",
        Integer,
        "The stored file that holds it.",
        ForeignKey("raw_pages.url_id", ondelete="CASCADE"),
        primary_key=True,
    ),
    column("position", Integer, "Its place among that file's, from 0.", primary_key=True),
    column("digest", LargeBinary, "Its SHA-256 hash.", index=True),
    comment="Scanned pages and large pictures. Those not in picture_texts wait for OCR.",
)

picture_texts = Table(
    "picture_texts",
    metadata,
    column("digest", LargeBinary, "The picture's hash.", primary_key=True),
    column("text", Text, "Its lines, or NULL if it could not be read.", null=True),
    comment="What OCR has read, once for each picture.",
)

shown_pictures = Table(
    "shown_pictures",
    metadata,
    column(
        "url_id",
        Integer,
        "The page.",
        ForeignKey("raw_pages.url_id", ondelete="CASCADE"),
        primary_key=True,
    ),
    column("url", Text, "The picture's address.", primary_key=True, index=True),
    comment="The pictures of pages that have little text. Their text counts as the page's.",
)
