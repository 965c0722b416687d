"""The downloader: finds a request's server, checks that it is safe, and waits for a turn."""

import asyncio
from typing import Any, NamedTuple

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawler.context import CrawlContext
from crawler.errors import BarredError, FetchError, ReleasedError
from crawler.ttl_cache import AsyncTtlCache
from indexer.base.networks import is_private, look_up
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, host_of
from indexer.ledger.scope import Site

_ADDRESS_SECONDS = 600
_NO_ADDRESS_SECONDS = 30


class _Place(NamedTuple):
    addresses: list[str]
    is_private: bool


class PacedDownloader(Downloader):
    """Every request carries its `site` in `meta`, and passes the same checks."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl = CrawlContext.of(crawler)
        self._places = AsyncTtlCache[_Place](
            lambda place: _ADDRESS_SECONDS if place.addresses else _NO_ADDRESS_SECONDS
        )
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._handler = self.handlers._get_handler("http")

    def needs_backout(self) -> bool:
        return False  # the scheduler's window bounds the requests, and the throttle their bytes

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        return deferred_from_coro(self.download(request))

    async def download(self, request: Request) -> Response:
        """Download through the middlewares, repeating the request while they ask for that."""
        result: Request | Response = request
        while isinstance(result, Request):
            result = await self.middleware.download_async(self._transfer, result)
        return result

    async def _transfer(self, request: Request) -> Response:
        throttle, meta = self._crawl.throttle, request.meta
        host_slot = throttle.host_slot(authority_of(request.url))
        place = await self._locate(host_slot.host, request.url)
        await self._check(
            meta["site"], place, host_slot.host, only_public=meta.get("only_public", False)
        )
        throttle.place(host_slot, place.addresses[0], is_public=not place.is_private)
        await throttle.enter(host_slot, is_urgent="job" not in meta or "retries" in meta)
        meta["addresses"] = place.addresses
        meta["deadline"] = deadline = asyncio.timeout(self._timeout)
        try:
            async with deadline:
                throttle.deadlines.add(deadline)
                assert self._handler
                return await self._handler.download_request(request)
        except TimeoutError:
            if throttle.is_closed:
                raise ReleasedError from None
            meta.setdefault("download_latency", self._timeout)
            raise FetchError(Reason.TIMEOUT, f"{self._timeout:g} seconds") from None
        finally:
            throttle.deadlines.discard(deadline)
            throttle.leave(host_slot, meta.get("download_latency"))

    async def _locate(self, host: str, url: str) -> _Place:
        place = await self._places.get(host, lambda: asyncio.to_thread(_place, host_of(url)))
        if not place.addresses:
            raise FetchError(Reason.UNKNOWN_HOST, host_of(url), host_is_down=True)
        return place

    async def _check(self, site: Site, place: _Place, host: str, *, only_public: bool) -> None:
        crawl = self._crawl
        if site.private is None:
            await crawl.ask(crawl.session.settle_privacy, site.id, place.is_private)
            site = crawl.scope.sites.get(site.id, site)
        if place.is_private and (only_public or not site.private):
            raise BarredError(Reason.PRIVATE_ADDRESS, f"{host} is at {place.addresses[0]}")


async def fetch_aside(crawler: Crawler, url: str, site: Site, **meta: Any) -> Response:
    """Fetch an address that is no job of its own: robots.txt, a probe, a redirect's next step."""
    options = {name: meta.pop(name) for name in ("headers", "method", "body") if name in meta}
    downloader = crawler.engine.downloader
    assert isinstance(downloader, PacedDownloader)
    request = Request(url, meta={"site": site, "verbatim_url": True, **meta}, **options)
    response = await downloader.download(request)
    response.request = request
    return response


def _place(name: str) -> _Place:
    addresses = look_up(name)
    return _Place(addresses, any(map(is_private, addresses)))
