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
from indexer.base.urls import authority_of, host_of, normalise, registrable_domain
from indexer.extract.metadata.attachments import is_attachment
from indexer.ledger.frontier import UrlKind

_MAX_DETOUR = 5
_LOGIN = re.compile(
    r"://(?:login|sso|passport|authserver)\."
    r"|[^/]/(?:(?:wp-|user_?|to_?)?log[io]n|sign[_-]?in|sso|authserver|oauth2?)(?:\.\w+)?(?:[/;]|$)",
    re.IGNORECASE,
)


def is_login(url: str) -> bool:
    return bool(_LOGIN.search(url.partition("?")[0]))


def promises_return(location: str, url: str) -> bool:
    """Tell whether a redirect names the URL that it came from, as a single sign-on's does."""
    return unquote(url).partition("://")[2] in unquote(unquote(location.partition("?")[2]))


def may_detour(crawl: CrawlContext, job: CrawlTask, url: str) -> bool:
    """Tell whether a job may fetch an address on its own account."""
    if url == job.url:
        return True
    site = crawl.scope.site_of(url)
    is_own = site is not None and site.id == job.site.id and authority_of(url) == job.host
    return is_own and not crawl.policy.refusal(url, job.site, is_page=False)


class Redirects:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_steps = crawler.settings.getint("REDIRECT_MAX_TIMES")

    async def come_back(
        self, crawl: CrawlContext, job: CrawlTask, first: Response
    ) -> tuple[Response, Response | None]:
        """Follow a detour that sets a cookie and returns, and give the response that it ends in.

        Otherwise give back the first response, with the one that it leads to if that was fetched.
        """
        target = normalise(location_of(first) or "")
        if not (job.is_stored or target == job.url or "Set-Cookie" in first.headers):
            return first, None
        response = first
        headers = {"Referer": job.referrer} if job.referrer else {}
        for _ in range(_MAX_DETOUR):
            location = location_of(response)
            if location is None:
                return (response, None) if normalise(response.url) == job.url else (first, response)
            url = normalise(location)
            if not url or not may_detour(crawl, job, url):
                break
            # A session id in the address is kept for this one request.
            spelt = location.partition("#")[0]
            spelt = spelt if spelt.startswith(url[: url.index("/", 8) + 1]) else url
            try:
                response = await fetch_aside(self._crawler, spelt, job.site, headers=headers)
            except BarredError:
                break
        return first, None

    async def record(self, crawl: CrawlContext, outcome: FetchResult, location: str) -> FetchResult:
        job = outcome.job
        target = outcome.redirect_to = normalise(location)
        if target is None:
            return outcome.end(
                State.FAILED, Reason.BAD_ANSWER, Message("a redirect that is not to http(s)")
            )
        if is_login(target) and not is_login(job.url):
            if job.is_first_start:
                return outcome.fail(Reason.LOGIN, target)
            return outcome.end(State.SKIPPED, Reason.LOGIN, target)
        # A target that has sent us here may have done so to set a cookie: it gets a second visit.
        is_return = target in job.trail
        if target == job.url or job.trail.count(target) > 1:
            return outcome.end(State.FAILED, Reason.REDIRECT_LOOP, target)
        if len(job.trail) >= self._max_steps:
            return outcome.end(
                State.FAILED,
                Reason.REDIRECT_LOOP,
                Message("%(count)s redirects", count=self._max_steps),
            )
        if job.is_first_start and crawl.scope.site_of(target) is None:
            if registrable_domain(host_of(target)) != registrable_domain(host_of(job.url)):
                return outcome.fail(Reason.OTHER_DOMAIN, target)
            if not crawl.policy.refusal(target, job.site, 0):
                await crawl.ask(crawl.session.widen, job.site.id, target)
        is_file = job.kind == UrlKind.PAGE and is_attachment(job.url, job.anchor)
        found = Outlink(
            target,
            None,
            UrlKind.ATTACHMENT if is_file else job.kind,
            job.found_by if job.is_first_start or job.found_by == "guess" else "redirect",
            job.anchor,
            steps=0,
            priority=job.priority,
            referrer=job.referrer or job.url,
            trail=[*job.trail, job.url],
            changed_at=outcome.at if is_return else None,
        )
        outcome.found.extend(filter(None, [admit(crawl, job, found)]))
        return outcome.end(State.REDIRECTED, Reason.REDIRECT, target)
