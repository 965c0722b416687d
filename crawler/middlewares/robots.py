"""robots.txt, by RFC 9309, with Crawl-delay."""

from dataclasses import dataclass, field, replace
from typing import Self

from protego import Protego
from protego._utils import _quote_path
from scrapy import Request
from scrapy.crawler import Crawler

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import location_of
from crawler.errors import BarredError, FetchError
from crawler.ttl_cache import AsyncTtlCache
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, normalise, readable, resolve
from indexer.ledger.scope import Site

MAX_ROBOTS_BYTES = 512 << 10
MAX_CRAWL_DELAY_SECONDS = 3600
_MAX_REDIRECTS = 5
_FRESH_SECONDS = 86_400
_UNREADABLE_SECONDS = 30
_ESCAPES = {0xDC00 + byte: f"%{byte:02X}" for byte in range(0x80, 0x100)}


@dataclass
class Robots:
    rules: Protego = field(default_factory=Protego)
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
        origin = request.url[: request.url.index("/", len("https://"))]
        if request.meta.get("only_public"):
            site = replace(site, private=False)
        # A private site's answer must not serve a public site that is led to the same host.
        key = origin, site.private is False
        robots = await self._robots.get(key, lambda: self._read(origin, site))
        if robots.error:
            raise robots.error.with_traceback(None)
        if not robots.rules.can_fetch(request.url, self._agent):
            raise BarredError(Reason.ROBOTS, self._rule(robots, request.url))
        request.meta["sitemaps"] = robots.sitemaps

    def _rule(self, robots: Robots, url: str) -> str:
        """Return the line that bars an address. Protego has no public way to name it."""
        group = robots.rules._get_matching_rule_set(self._agent)
        assert group
        path = _quote_path(url)
        pattern = next(rule.value._pattern for rule in group._rules if rule.value.match(path))
        return f"Disallow: {readable(pattern)}"

    async def _read(self, origin: str, site: Site) -> Robots:
        try:
            text = await self._fetch(f"{origin}/robots.txt", site)
        except FetchError as error:
            if error.reason == Reason.UNSUPPORTED:
                return Robots()
            if isinstance(error, BarredError):
                return Robots(error=error)
            if error.reason in (Reason.HTTP_ERROR, Reason.BAD_ANSWER):
                error = FetchError(Reason.ROBOTS_UNREADABLE, error.detail)
            error.host_is_down = True
            return Robots(error=error)
        rules = Protego.parse(text)
        throttle = self._crawl.throttle
        host_slot = throttle.host_slot(authority_of(origin))
        host_slot.crawl_delay = min(rules.crawl_delay(self._agent) or 0, MAX_CRAWL_DELAY_SECONDS)
        throttle.hold(host_slot, host_slot.crawl_delay)
        sitemaps = (resolve(f"{origin}/", address) for address in rules.sitemaps)
        return Robots(rules, sitemaps=list(filter(None, sitemaps)))

    async def _fetch(self, url: str, site: Site) -> str:
        """Return the file's text; none if it is missing, or moved to where we may not go."""
        own = authority_of(url).removeprefix("www.")
        for _ in range(_MAX_REDIRECTS + 1):
            response = await fetch_aside(
                self._crawler, url, site, dont_obey_robotstxt=True, cut_at=MAX_ROBOTS_BYTES
            )
            if 200 <= response.status < 300:
                # Bytes that are not UTF-8, as in a GBK path, stay the bytes that they were.
                text = response.body.decode("utf-8-sig", "surrogateescape")
                return text.translate(_ESCAPES)
            url = normalise(location_of(response) or "") or ""
            if not url or self._crawl.policy.refusal(url, site, is_page=False):
                break
            host = authority_of(url)
            if host.removeprefix("www.") != own and not self._crawl.scope.has_host(host):
                break
        return ""
