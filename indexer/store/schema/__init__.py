"""Every table. The views and triggers are plain SQL, in `migrations/versions`."""

from indexer.store.schema import (
    attachments,
    crawl,
    index,
    jobs,
    messages,
    pictures,
    staff,
    visitors,
)
from indexer.store.schema.base import metadata

__all__ = [
    "attachments",
    "crawl",
    "index",
    "jobs",
    "messages",
    "metadata",
    "pictures",
    "staff",
    "visitors",
]
