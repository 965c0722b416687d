"""Telling how many pages a change would erase, before it is made."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.store.sql import scalar

# Unlike counting the table, this needs no lock: it sees the work of this connection alone.
_ERASED = """SELECT pg_stat_get_xact_tuples_deleted('raw_pages'::regclass)
                  - pg_stat_get_xact_tuples_deleted('link_results'::regclass)"""


class WouldErase(ZhusouError):
    def __init__(self, pages: int) -> None:
        super().__init__("Stored pages that this erases: %(count)s.", count=pages)
        self.pages = pages


@contextmanager
def erasing_at_most(conn: Connection, allowed: int) -> Iterator[None]:
    """Raise `WouldErase` if the block erases more pages, so that its transaction is undone."""
    before = scalar(conn, _ERASED)
    yield
    if (erased := scalar(conn, _ERASED) - before) > allowed:
        raise WouldErase(erased)
