"""What lets a page translate the English that the ledger stores."""

from sqlalchemy import Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from indexer.store.schema.base import column, metadata

messages = Table(
    "messages",
    metadata,
    column("english", Text, "A detail, as the ledger has it.", primary_key=True),
    column("parts", JSONB, "Its template and values."),
    comment="The messages behind stored details, so that the console can translate them.",
)
