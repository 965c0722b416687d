"""Retries, back-off and Retry-After, and telling a broken page from a host that is down."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import header
from crawler.errors import BarredError, FetchError
from indexer.base.messages import Message, duration
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of
from indexer.ledger.scope import Site

MAX_WAIT_SECONDS = 60
"""A crawl waits out a Retry-After up to this long, and leaves a longer one for later."""
MAX_RETRY_AFTER_SECONDS = 7 * 86_400
DOUBTED_AFTER = 6
"""After this many failures in a row, a URL that worked before shows if the host is down."""
_BUSY_PAUSE_SECONDS = 0.25
_ERROR_PAUSE_SECONDS = 0.05  # a 500 is more often one page's fault than a sign of load
_MAX_DOUBLINGS = 3


@dataclass
class _Health:
    failures: int = 0  # in a row
    put_offs: int = 0  # long Retry-Afters in a row
    last_good: str | None = None


class RetryMiddleware:
    """Turns 408, 429 and 5xx into a retry or a FetchError, so the spider never sees them."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._throttle = CrawlContext.of(crawler).throttle
        settings = crawler.settings
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._health: defaultdict[str, _Health] = defaultdict(_Health)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        status = response.status
        if status < 500 and status not in (408, 429):
            health = self._health[authority_of(request.url)]
            health.failures = health.put_offs = 0
            if status in (200, 304) and "task" in request.meta:
                health.last_good = request.url
            return response
        error = FetchError(Reason.HTTP_ERROR, f"HTTP {status}", http_status=status)
        error.wait_seconds = _retry_after(response)
        return await self._retry(request, error)

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_passing = isinstance(exception, FetchError) and not isinstance(exception, BarredError)
        if isinstance(exception, FetchError) and is_passing and not exception.host_is_down:
            return await self._retry(request, exception)
        return None

    async def _retry(self, request: Request, error: FetchError) -> Request:
        meta, host = request.meta, authority_of(request.url)
        health = self._health[host]
        asked = error.wait_seconds
        if asked is not None and asked + meta.get("waited", 0) > MAX_WAIT_SECONDS:
            health.put_offs += 1
            error.reason = Reason.RETRY_AFTER
            error.detail = Message("Retry-After: %(time)s", time=duration(asked))
            error.host_is_down = health.put_offs > 1
            if asked <= MAX_WAIT_SECONDS:
                self._throttle.hold(self._throttle.host_slot(host), asked)
            raise error
        health.failures += 1
        pause = _ERROR_PAUSE_SECONDS if error.http_status == 500 else _BUSY_PAUSE_SECONDS
        pause *= 2 ** min(health.failures - 1, _MAX_DOUBLINGS)
        self._throttle.hold(self._throttle.host_slot(host), max(pause, asked or 0))
        if health.failures >= DOUBTED_AFTER and "task" in meta:
            error.host_is_down = not await self._answers(health, meta["site"], host)
        retries = meta.get("retries", 0)
        is_hopeless = error.host_is_down or error.reason in (Reason.TIMEOUT, Reason.TOO_LARGE)
        if is_hopeless or meta.get("dont_retry") or retries >= self._retries * (2 if asked else 1):
            raise error
        meta["retries"] = retries + 1
        meta["waited"] = meta.get("waited", 0) + (asked or 0)
        return request

    async def _answers(self, health: _Health, site: Site, host: str) -> bool:
        starts = (start for start in site.starts if authority_of(start) == host)
        if not (witness := health.last_good or next(starts, None)):
            return False
        try:
            await fetch_aside(self._crawler, witness, site, dont_retry=True)
        except FetchError as error:
            return isinstance(error, BarredError)
        return True


def _retry_after(response: Response) -> float | None:
    value = header(response, "Retry-After").strip()
    try:
        if value.isdecimal():
            seconds = float(value)
        else:
            moment = parsedate_to_datetime(value)
            moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
            seconds = (moment - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)
