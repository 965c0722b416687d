"""The downloader: finds a request's server, checks that it is safe, and waits for a turn."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from ssl import SSLContext
from typing import Any, NamedTuple

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from yarl import URL

from crawler.context import CrawlContext
from crawler.downloader.http import Route
from crawler.downloader.proxies import Proxies
from crawler.downloader.session import Session
from crawler.downloader.tls import CertificateSeen, TlsContexts, UnknownIssuerError
from crawler.errors import BarredError, FetchError, ReleasedError
from crawler.ttl_cache import AsyncTtlCache
from indexer.base.messages import Message, duration
from indexer.base.networks import is_private, look_up
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, host_of
from indexer.ledger.scope import Site

_ADDRESS_SECONDS = 600
_NO_ADDRESS_SECONDS = 30
_CHAIN_SECONDS = 60
_CHAIN_BYTES = 64 << 10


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
        self._chains = AsyncTtlCache[bool](lambda _: _CHAIN_SECONDS)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._proxies = Proxies(crawler.settings)
        self._tls = TlsContexts(crawler.settings)
        self._keeps_cookies = crawler.settings.getbool("COOKIES_ENABLED")
        self._sessions: defaultdict[Hashable, Session] = defaultdict(Session)

    def needs_backout(self) -> bool:
        return False  # the scheduler's window bounds the requests, and the throttle their bytes

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        return deferred_from_coro(self.download(request))

    async def download(self, request: Request) -> Response:
        """Download through the middlewares, repeating the request while they ask for that."""
        result: Request | Response = request
        while isinstance(result, Request):
            result.meta.update(request.meta | result.meta)  # a user's new request has no site
            try:
                result = await self.middleware.download_async(self._transfer, result)
            except (FetchError, ReleasedError):
                raise
            except IgnoreRequest as error:
                raise BarredError(Reason.IGNORED, str(error) or None) from None
        return result

    async def _transfer(self, request: Request) -> Response:
        if not request.url.startswith("https"):
            return await self._send(request, None)
        site: Site = request.meta["site"]
        tls = self._tls.trusting(site.certificate, site.old_tls)
        try:
            return await self._send(request, tls)
        except UnknownIssuerError:
            key = authority_of(request.url), tls
            if not await self._chains.get(key, lambda: self._complete_chain(request, tls)):
                raise
        return await self._send(request, tls)

    async def _send(self, request: Request, tls: SSLContext | None) -> Response:
        throttle, meta = self._crawl.throttle, request.meta
        host_slot = throttle.host_slot(authority_of(request.url))
        proxy = self._proxies.proxy_for(request)
        place = await self._locate(host_slot.host)
        addresses = await self._addresses_of(proxy) if proxy else place.addresses
        if not addresses:
            raise FetchError(Reason.UNKNOWN_HOST, host_of(request.url), host_is_down=True)
        await self._check(
            meta["site"], place, host_slot.host, only_public=meta.get("only_public", False)
        )
        server = place.addresses[0] if place.addresses else host_slot.host
        throttle.place(host_slot, server, is_public=not place.is_private)
        await throttle.enter(host_slot, is_urgent="task" not in meta or "retries" in meta)
        seconds = meta.get("download_timeout", self._timeout)
        deadline = asyncio.timeout(seconds)
        try:
            meta["route"] = Route(addresses, proxy, tls, self._session_for(request), deadline)
            async with deadline:
                throttle.deadlines.add(deadline)
                return await self.handlers.download_request_async(request)
        except TimeoutError:
            if throttle.is_closed:
                raise ReleasedError from None
            meta.setdefault("download_latency", seconds)
            raise FetchError(Reason.TIMEOUT, duration(seconds)) from None
        finally:
            meta.pop("route", None)
            throttle.deadlines.discard(deadline)
            throttle.leave(host_slot, meta.get("download_latency"))

    def _session_for(self, request: Request) -> Session | None:
        meta = request.meta
        session: Session | None = meta.get("session")
        if session is None and self._keeps_cookies and not meta.get("dont_merge_cookies"):
            session = self._sessions[meta.get("cookiejar")]
        if session and request.cookies:
            session.take_cookies(request)
        return session

    async def _locate(self, host: str) -> _Place:
        return await self._places.get(host, lambda: asyncio.to_thread(_place, host))

    async def _addresses_of(self, proxy: URL) -> list[str]:
        host = proxy.host_port_subcomponent or ""
        if not (addresses := (await self._locate(host)).addresses):
            detail = Message("%(host)s has no address", host=host)
            raise FetchError(Reason.PROXY, detail, host_is_down=True)
        return addresses

    async def _check(self, site: Site, place: _Place, host: str, *, only_public: bool) -> None:
        """A name that only a proxy can look up may be private, unless the operator gave it."""
        crawl = self._crawl
        if site.private is None:
            is_private = place.is_private or not place.addresses
            await crawl.ask(crawl.session.settle_privacy, site.id, is_private)
            site = crawl.scope.sites.get(site.id, site)
        if site.private and not only_public:
            return
        if place.is_private:
            detail = Message("%(host)s is at %(address)s", host=host, address=place.addresses[0])
            raise BarredError(Reason.PRIVATE_ADDRESS, detail)
        given = filter(None, [*site.starts, site.login])
        if not place.addresses and host not in map(authority_of, given):
            detail = Message("only the proxy knows where %(host)s is", host=host)
            raise BarredError(Reason.PRIVATE_ADDRESS, detail)

    async def _complete_chain(self, request: Request, tls: SSLContext) -> bool:
        """Give a context the intermediates that a request's server leaves out, if there are any."""
        from crawler.downloader.intermediates import missing_intermediates

        site: Site = request.meta["site"]

        async def fetch(url: str) -> bytes:
            options = {"dont_obey_robotstxt": True, "dont_retry": True, "cut_at": _CHAIN_BYTES}
            return (await fetch_aside(self.crawler, url, site, session=None, **options)).body

        with suppress(FetchError):
            try:
                await self._send(request, self._tls.peeking(site.old_tls))
            except CertificateSeen as seen:
                if found := await missing_intermediates(seen.certificate, site.certificate, fetch):
                    tls.load_verify_locations(cadata=found)
                    return True
        return False


async def fetch_aside(crawler: Crawler, url: str, site: Site, **meta: Any) -> Response:
    """Fetch an address that is no task of its own: robots.txt, a probe, a redirect's next step."""
    options = {name: meta.pop(name) for name in ("headers", "method", "body") if name in meta}
    downloader = crawler.engine.downloader
    assert isinstance(downloader, PacedDownloader)
    request = Request(url, meta={"site": site, "verbatim_url": True, **meta}, **options)
    response = await downloader.download(request)
    response.request = request
    return response


def _place(host: str) -> _Place:
    addresses = look_up(host_of(f"//{host}"))
    return _Place(addresses, any(map(is_private, addresses)))
