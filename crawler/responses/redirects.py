"""Redirects. Each step is a row in the ledger, so its target passes every rule like a link."""

import re
from urllib.parse import unquote

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import location_of
from crawler.errors import BarredError
from crawler.items import CrawlTask, FetchResult, Outlink
from crawler.responses.link_filter import admit
from indexer.base.messages import Message
from indexer.base.reasons import Reason, State
from indexer.base.urls import authority_of, host_of, normalise, registrable_domain, resolve
from indexer.extract.metadata.attachments import is_attachment
from indexer.ledger.frontier import UrlKind

_MAX_DETOUR = 5
_LOGIN = re.compile(
    r"://(?:login|sso|passport|authserver)\."
    r"|[^/]/(?:(?:wp-|user_?|to_?)?log[io]n|sign[_-]?in|sso|authserver|oauth2?)(?:\.\w+)?(?:[/;]|$)",
    re.IGNORECASE,
)
_SCRIPT_TARGET = re.compile(
    rb"""location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*["']([^"'\n]+)"""
)


def is_login(url: str) -> bool:
    return bool(_LOGIN.search(url.partition("?")[0]))


def sends_to_login(url: str, html: bytes) -> bool:
    """Tell whether a script names a login page to go to, though it builds the rest of the URL."""
    targets = (resolve(url, each.decode("latin-1")) for each in _SCRIPT_TARGET.findall(html))
    return any(map(is_login, filter(None, targets)))


def promises_return(location: str, url: str) -> bool:
    """Tell whether a redirect names the URL that it came from, as a single sign-on's does."""
    return unquote(url).partition("://")[2] in unquote(unquote(location.partition("?")[2]))


def may_detour(crawl: CrawlContext, task: CrawlTask, url: str) -> bool:
    """Tell whether a task may fetch a URL on its own account."""
    if url == task.url:
        return True
    site = crawl.scope.site_of(url)
    is_own = site is not None and site.id == task.site.id and authority_of(url) == task.host
    return is_own and not crawl.policy.refusal(url, task.site, is_page=False)


class Redirects:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_steps = crawler.settings.getint("REDIRECT_MAX_TIMES")

    async def come_back(
        self, crawl: CrawlContext, task: CrawlTask, first: Response
    ) -> tuple[Response, Response | None]:
        """Follow a detour that sets a cookie and returns, and give the response that it ends in.

        Otherwise give back the first response, with the one that it leads to if that was fetched.
        """
        location = location_of(first) or ""
        if not (task.is_stored or normalise(location) == task.url or "Set-Cookie" in first.headers):
            return first, None
        landing = await self.follow(crawl, task, location)
        if landing is not None and normalise(landing.url) == task.url:
            return landing, None
        return first, landing

    async def follow(self, crawl: CrawlContext, task: CrawlTask, location: str) -> Response | None:
        """Return the response that a redirect ends in, if the task may fetch every step."""
        headers = {"Referer": task.referrer} if task.referrer else {}
        for _ in range(_MAX_DETOUR):
            url = normalise(location)
            if not url or not may_detour(crawl, task, url):
                break
            # A session id in the URL is kept for this one request.
            spelt = location.partition("#")[0]
            spelt = spelt if spelt.startswith(url[: url.index("/", 8) + 1]) else url
            try:
                response = await fetch_aside(self._crawler, spelt, task.site, headers=headers)
            except BarredError:
                break
            if not (location := location_of(response) or ""):
                return response
        return None

    async def record(self, crawl: CrawlContext, result: FetchResult, location: str) -> FetchResult:
        task = result.task
        target = result.redirect_to = normalise(location)
        if target is None:
            return result.end(
                State.FAILED, Reason.BAD_ANSWER, Message("a redirect that is not to http(s)")
            )
        if is_login(target) and not is_login(task.url):
            if task.is_first_start:
                return result.fail(Reason.LOGIN, target)
            return result.end(State.SKIPPED, Reason.LOGIN, target)
        # A target that has sent us here may have done so to set a cookie: it gets a second visit.
        is_return = target in task.trail
        if target == task.url or task.trail.count(target) > 1:
            return result.end(State.FAILED, Reason.REDIRECT_LOOP, target)
        if len(task.trail) >= self._max_steps:
            return result.end(
                State.FAILED,
                Reason.REDIRECT_LOOP,
                Message("%(count)s redirects", count=self._max_steps),
            )
        if task.is_first_start and crawl.scope.site_of(target) is None:
            if registrable_domain(host_of(target)) != registrable_domain(host_of(task.url)):
                return result.fail(Reason.OTHER_DOMAIN, target)
            if not crawl.policy.refusal(target, task.site, 0):
                await crawl.ask(crawl.session.widen, task.site.id, target)
        is_file = task.kind == UrlKind.PAGE and is_attachment(task.url, task.anchor)
        found = Outlink(
            target,
            None,
            UrlKind.ATTACHMENT if is_file else task.kind,
            task.found_by if task.is_first_start or task.found_by == "guess" else "redirect",
            task.anchor,
            steps=0,
            priority=task.priority,
            referrer=task.referrer or task.url,
            trail=[*task.trail, task.url],
            changed_at=result.at if is_return else None,
        )
        result.found.extend(filter(None, [admit(crawl, task, found)]))
        return result.end(State.REDIRECTED, Reason.REDIRECT, target)
