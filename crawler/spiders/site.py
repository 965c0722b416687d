"""The spider: turns each task's answer into a result."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from crawler.components import check_settings, install_components
from crawler.context import CrawlContext, CrawlOptions
from crawler.errors import BarredError, FetchError, ReleasedError
from crawler.items import CrawlTask, Disposition, FetchResult
from crawler.processes import WorkerProcesses
from crawler.responses.classifier import ResponseClassifier
from indexer.base.reasons import Reason, State
from indexer.base.urls import authority_of

logger = logging.getLogger(__name__)


class SiteSpider(Spider):
    """Crawls whatever the ledger has queued. Arguments: url, order, recrawl."""

    name = "site"
    crawl: CrawlContext
    _judge: ResponseClassifier

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        install_components(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Take `WorkerProcesses` as the one positional argument, if they were started ahead."""
        check_settings(crawler.settings)
        spider = super().from_crawler(crawler)
        spider.crawl = CrawlContext(
            crawler, CrawlOptions.parse(**kwargs), args[0] if args else WorkerProcesses()
        )
        spider._judge = ResponseClassifier(crawler, spider.crawl)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        """Yield nothing: seeds go into the ledger, and the scheduler draws on that."""
        requests: list[Request] = []
        for request in requests:
            yield request

    def request_for(self, task: CrawlTask) -> Request:
        headers = {}
        if task.referrer and self._may_tell(task, task.referrer):
            headers["Referer"] = task.referrer
        if not task.site.render:
            headers["If-None-Match"] = task.etag or ""
            headers["If-Modified-Since"] = task.last_modified or ""
        return Request(
            task.url,
            self.parse_answer,
            errback=self.parse_failure,
            headers={name: value for name, value in headers.items() if value},
            meta={
                "task": task,
                "site": task.site,
                "verbatim_url": True,
                "dont_retry": task.found_by == "guess",
            },
        )

    async def parse_answer(self, response: Response) -> FetchResult:
        result = FetchResult(response.meta["task"], Disposition.STORED, size=len(response.body))
        result.took_ms = round(response.meta.get("download_latency", 0) * 1000)
        self.crawl.throttle.burden(result.size)
        try:
            await self._judge.judge(result, response)
        except Exception as error:
            _blame(result, error)
        return _without_wrong_guess(result)

    def parse_failure(self, failure: Failure) -> Iterator[FetchResult]:
        result = FetchResult(getattr(failure, "request").meta["task"], Disposition.FAILED)  # noqa: B009
        _blame(result, failure.value)
        yield _without_wrong_guess(result)

    async def closed(self, reason: str) -> None:
        await self._judge.close()

    def _may_tell(self, task: CrawlTask, referrer: str) -> bool:
        """An internal page's URL is told to its own host and site alone."""
        if authority_of(referrer) == task.host:
            return True
        site = self.crawl.scope.site_of(referrer)
        return site is not None and (
            site.id == task.site.id or not self.crawl.policy.is_internal(referrer, site.id)
        )


def _blame(result: FetchResult, error: BaseException | None) -> None:
    if isinstance(error, ReleasedError | asyncio.CancelledError):
        result.ending = Disposition.RELEASED
    elif isinstance(error, BarredError):
        result.http_status = error.http_status
        result.was_tried = error.http_status is not None
        if error.reason == Reason.PRIVATE_ADDRESS and result.task.is_stored:
            result.fail(error.reason, error.detail)  # a name server's slip erases nothing
        else:
            result.end(State.SKIPPED, error.reason, error.detail)
    elif isinstance(error, FetchError):
        result.fail(error.reason, error.detail)
        result.http_status, result.host_is_down = error.http_status, error.host_is_down
        result.wait_seconds = error.wait_seconds if error.reason == Reason.RETRY_AFTER else None
    else:
        logger.error("Could not handle %s", result.task.url, exc_info=error)
        result.fail(Reason.FAULT, repr(error)[:200])


def _without_wrong_guess(result: FetchResult) -> FetchResult:
    """A sitemap that we only guessed at is forgotten, unless it is there."""
    task = result.task
    if task.found_by == "guess" and task.revisit_seconds is None and not result.host_is_down:
        is_moved = "sitemap" in (result.redirect_to or "").partition("?")[0]
        if (
            result.ending != Disposition.RELEASED
            and result.reason != Reason.SITEMAP
            and not is_moved
        ):
            result.ending, result.found = Disposition.ERASED, []
    return result
