"""Keeps files in step with the notices that they belong to."""

from collections.abc import Collection

from sqlalchemy import Connection

from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import numbers, run


def reindex_attachments(conn: Connection, notice_ids: Collection[int]) -> None:
    """Call when these pages go or turn internal, as their files may bear their titles."""
    query = "SELECT url_id FROM attachments WHERE notice_id = ANY(%(ids)s)"
    if files := run(conn, query, ids=numbers(notice_ids)):
        add_to_backlog(conn, [file.url_id for file in files])
