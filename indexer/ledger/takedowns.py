"""What the operator has taken down for good."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from indexer.store.sql import run


def without_scheme(url: str) -> str:
    """Return the URL from its `://` on: a rule for http holds for https too."""
    return url[url.find("://") :]


@dataclass(frozen=True)
class Takedowns:
    urls: frozenset[str] = frozenset()
    prefixes: tuple[str, ...] = ()
    digests: frozenset[int] = frozenset()

    @classmethod
    def load(cls, conn: Connection) -> Self:
        rows = run(conn, "SELECT url, is_prefix, copies, digests FROM takedowns")
        return cls(
            frozenset(without_scheme(url) for row in rows for url in (row.url, *row.copies)),
            tuple(without_scheme(row.url) for row in rows if row.is_prefix),
            frozenset(digest for row in rows for digest in row.digests),
        )

    def covers(self, url: str) -> bool:
        rest = without_scheme(url)
        return rest in self.urls or rest.startswith(self.prefixes)
