"""Fetching and obeying robots.txt, by RFC 9309."""

from dataclasses import dataclass, field, replace
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import location_of
from crawler.errors import BarredError, FetchError
from crawler.ttl_cache import AsyncTtlCache
from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.base.robots_txt import RobotsTxt
from indexer.base.urls import authority_of, normalise, origin_of, readable, resolve
from indexer.ledger.robots_files import store_robots_file
from indexer.ledger.scope import Site

MAX_ROBOTS_BYTES = 512 << 10
MAX_CRAWL_DELAY_SECONDS = 3600
_MAX_REDIRECTS = 5
_FRESH_SECONDS = 86_400
_UNREADABLE_SECONDS = 30


@dataclass
class Robots:
    rules: RobotsTxt = field(default_factory=RobotsTxt)
    error: FetchError | None = None  # why nothing may be fetched for now
    sitemaps: list[str] = field(default_factory=list)


class RobotsMiddleware:
    """Bars what robots.txt disallows, and leaves the sitemaps that it names in `meta`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = CrawlContext.of(crawler)
        self._obeys = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._agent: str = crawler.settings["ROBOTSTXT_USER_AGENT"]
        self._robots = AsyncTtlCache[Robots](
            lambda it: _UNREADABLE_SECONDS if it.error else _FRESH_SECONDS
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not self._obeys or request.meta.get("dont_obey_robotstxt"):
            return
        site: Site = request.meta["site"]
        origin = origin_of(request.url)
        if request.meta.get("only_public"):
            site = replace(site, private=False)
        # A private site's answer must not serve a public site that is led to the same host.
        # Nor does what was read with one site's credentials or proxy serve another.
        is_own = site.has_credentials or site.proxy or site.certificate or site.old_tls
        key = origin, site.private is False, site.id if is_own else None, site.renewed_at
        robots = await self._robots.get(key, lambda: self._read(origin, site))
        if robots.error:
            raise robots.error.with_traceback(None)
        if rule := robots.rules.barring_rule(request.url):
            raise BarredError(Reason.ROBOTS, readable(rule))
        request.meta["sitemaps"] = robots.sitemaps

    async def _read(self, origin: str, site: Site) -> Robots:
        try:
            content = await self._fetch(f"{origin}/robots.txt", site)
        except FetchError as error:
            if error.reason == Reason.UNSUPPORTED:
                return Robots()
            if error.reason == Reason.IGNORED:  # which is no verdict on the host's pages
                error = FetchError(Reason.ROBOTS_UNREADABLE, error.reason)
            elif isinstance(error, BarredError):
                return Robots(error=error)
            elif error.reason in (Reason.HTTP_ERROR, Reason.BAD_ANSWER):
                error = FetchError(Reason.ROBOTS_UNREADABLE, error.detail)
            error.host_is_down = True
            return Robots(error=error)
        await self._crawl.ask(
            store_robots_file, self._crawl.session.conn, origin, self._agent, content
        )
        rules = RobotsTxt(content, self._agent)
        throttle = self._crawl.throttle
        host_slot = throttle.host_slot(authority_of(origin))
        host_slot.crawl_delay = min(rules.crawl_delay, MAX_CRAWL_DELAY_SECONDS)
        throttle.hold(host_slot, host_slot.crawl_delay)
        sitemaps = (resolve(f"{origin}/", url) for url in rules.sitemaps)
        return Robots(rules, sitemaps=list(filter(None, sitemaps)))

    async def _fetch(self, url: str, site: Site) -> bytes:
        """Return the file, wherever it has moved; nothing if there is none."""
        host = authority_of(url)
        for _ in range(_MAX_REDIRECTS + 1):
            try:
                response = await fetch_aside(
                    self._crawler, url, site, dont_obey_robotstxt=True, cut_at=MAX_ROBOTS_BYTES
                )
            except FetchError as error:
                if authority_of(url) == host or error.reason == Reason.UNSUPPORTED:
                    raise
                detail = Message(
                    "it redirects to %(host)s: %(cause)s",
                    host=authority_of(url),
                    cause=error.reason,
                )
                raise FetchError(Reason.ROBOTS_UNREADABLE, detail) from None
            if 200 <= response.status < 300:
                is_cut = len(response.body) >= MAX_ROBOTS_BYTES  # half a rule would be another
                return response.body.rpartition(b"\n")[0] if is_cut else response.body
            if not (location := location_of(response)):
                break
            if not (url := normalise(location) or ""):
                raise FetchError(
                    Reason.ROBOTS_UNREADABLE, Message("a redirect that is not to http(s)")
                )
            if "robots.txt" not in url and self._crawl.policy.barred(url):
                break  # such as an excluded login page, to which every unknown path leads
        return b""
