"""Every table. The views and triggers are plain SQL, in `migrations/versions`."""

from indexer.store.schema import crawl, index, jobs, messages, pictures, staff, visitors
from indexer.store.schema.base import metadata

__all__ = ["crawl", "index", "jobs", "messages", "metadata", "pictures", "staff", "visitors"]
