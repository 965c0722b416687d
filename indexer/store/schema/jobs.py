"""What waits for the resident worker."""

from sqlalchemy import BigInteger, Table, Text

from indexer.store.schema.base import column, metadata

jobs = Table(
    "jobs",
    metadata,
    column("kind", Text, "What is to be done.", primary_key=True),
    column("ticket", BigInteger, "The transaction that asked for it.", primary_key=True),
    comment="Work for the resident worker. A row stays until its work is done.",
)
