"""Which other origins may read the API, and whether they may see internal pages."""

import time
from enum import IntEnum
from urllib.parse import urlsplit

from indexer.store.sql import run
from webapp.core.services import Services
from webapp.core.visitors import Visitor

REREAD_SECONDS = 1


class Access(IntEnum):
    NONE = 0
    PUBLIC = 1
    """A public site's script must not read internal pages through an insider's browser."""
    FULL = 2


class Origins:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._hosts: dict[str, Access] = {}
        self._reread_at = 0.0

    def admit(self, visitor: Visitor, origin: str) -> tuple[Visitor, list[tuple[str, str]]]:
        """Return whom to answer a script from this origin as, and the headers that let it read."""
        access = self._access(origin)
        headers = [] if access is Access.NONE else [("Access-Control-Allow-Origin", origin)]
        return visitor if access is Access.FULL else visitor._replace(insider=False), headers

    def _access(self, origin: str) -> Access:
        scheme, _, host = origin.partition("://")
        listed = self._services.searcher.settings["web.origins"]
        least = Access.PUBLIC if "*" in listed else Access.NONE
        if scheme not in ("http", "https"):
            return least
        if origin in listed:
            return Access.FULL
        labels = host.split(".")[-16:]
        domains = ["*." + ".".join(labels[start:]) for start in range(len(labels))]
        crawled = self._crawled_hosts()
        return max(crawled.get(name, least) for name in [host, *domains])

    def _crawled_hosts(self) -> dict[str, Access]:
        if time.monotonic() > self._reread_at:
            with self._services.database.engine.connect() as conn:
                rows = run(conn, "SELECT url, internal FROM sites ORDER BY internal")
                self._hosts = {
                    urlsplit(row.url).netloc or row.url: Access.FULL
                    if row.internal
                    else Access.PUBLIC
                    for row in rows
                }
            self._reread_at = time.monotonic() + REREAD_SECONDS
        return self._hosts
