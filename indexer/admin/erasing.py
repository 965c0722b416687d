"""Telling how many pages a change would erase, before it is made."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.store.copy import scalar
from indexer.store.locks import lock_writers

_COUNT = "SELECT count(*) FROM raw_pages"


class WouldErase(ZhusouError):
    def __init__(self, pages: int) -> None:
        super().__init__("Stored pages that this erases: %(count)s.", count=pages)
        self.pages = pages


@contextmanager
def erasing_at_most(conn: Connection, allowed: int) -> Iterator[None]:
    """Raise `WouldErase` if the block erases more pages, so that its transaction is undone."""
    lock_writers(conn)
    before = scalar(conn, _COUNT)
    yield
    if (erased := before - scalar(conn, _COUNT)) > allowed:
        raise WouldErase(erased)
