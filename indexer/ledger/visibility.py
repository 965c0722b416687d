"""Which pages are internal."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from sqlalchemy import Connection, select

from indexer.base.networks import is_private
from indexer.base.urls import authority_of, host_of
from indexer.ledger.takedowns import without_scheme
from indexer.store.schema.crawl import sites
from indexer.store.settings import Settings


@dataclass(frozen=True)
class Privacy:
    site_ids: frozenset[int]
    prefixes: tuple[str, ...]  # in lower case, from the `://` on

    @classmethod
    def load(cls, conn: Connection, settings: Settings) -> Self:
        paths = settings["privacy.internal_paths"]
        return cls(
            frozenset(conn.scalars(select(sites.c.id).where(sites.c.internal))),
            tuple(without_scheme(path).lower().removesuffix("*") for path in paths),
        )

    def hides(self, url: str, site_id: int | None) -> bool:
        is_internal = site_id in self.site_ids if site_id else is_private_host(authority_of(url))
        return is_internal or without_scheme(url).lower().startswith(self.prefixes)


@lru_cache(1 << 12)
def is_private_host(authority: str) -> bool:
    """Tell whether an imported page with no site is internal, without asking a name server."""
    host = host_of(f"http://{authority}/").strip("[]")
    try:
        return is_private(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
