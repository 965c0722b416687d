"""The spider: turns each job's answer into an outcome."""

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

    def request_for(self, job: CrawlTask) -> Request:
        headers = {}
        if job.referrer and self._may_tell(job, job.referrer):
            headers["Referer"] = job.referrer
        if not job.site.render:
            headers["If-None-Match"] = job.etag or ""
            headers["If-Modified-Since"] = job.last_modified or ""
        return Request(
            job.url,
            self.parse_answer,
            errback=self.parse_failure,
            headers={name: value for name, value in headers.items() if value},
            meta={
                "job": job,
                "site": job.site,
                "verbatim_url": True,
                "dont_retry": job.found_by == "guess",
            },
        )

    async def parse_answer(self, response: Response) -> FetchResult:
        outcome = FetchResult(response.meta["job"], Disposition.STORED, size=len(response.body))
        outcome.took_ms = round(response.meta.get("download_latency", 0) * 1000)
        self.crawl.throttle.burden(outcome.size)
        try:
            await self._judge.judge(outcome, response)
        except Exception as error:
            _blame(outcome, error)
        return _without_wrong_guess(outcome)

    def parse_failure(self, failure: Failure) -> Iterator[FetchResult]:
        outcome = FetchResult(getattr(failure, "request").meta["job"], Disposition.FAILED)  # noqa: B009
        _blame(outcome, failure.value)
        yield _without_wrong_guess(outcome)

    async def closed(self, reason: str) -> None:
        await self._judge.close()

    def _may_tell(self, job: CrawlTask, referrer: str) -> bool:
        """An internal page's address is told to its own host and site alone."""
        if authority_of(referrer) == job.host:
            return True
        site = self.crawl.scope.site_of(referrer)
        return site is not None and (
            site.id == job.site.id or not self.crawl.policy.is_internal(referrer, site.id)
        )


def _blame(outcome: FetchResult, error: BaseException | None) -> None:
    if isinstance(error, ReleasedError | asyncio.CancelledError):
        outcome.ending = Disposition.RELEASED
    elif isinstance(error, BarredError):
        outcome.http_status = error.http_status
        outcome.was_tried = error.http_status is not None
        if error.reason == Reason.PRIVATE_ADDRESS and outcome.job.is_stored:
            outcome.fail(error.reason, error.detail)  # a name server's slip erases nothing
        else:
            outcome.end(State.SKIPPED, error.reason, error.detail)
    elif isinstance(error, FetchError):
        outcome.fail(error.reason, error.detail)
        outcome.http_status, outcome.host_is_down = error.http_status, error.host_is_down
        outcome.wait_seconds = error.wait_seconds if error.reason == Reason.RETRY_AFTER else None
    else:
        logger.error("Could not handle %s", outcome.job.url, exc_info=error)
        outcome.fail(Reason.FAULT, repr(error)[:200])


def _without_wrong_guess(outcome: FetchResult) -> FetchResult:
    """A sitemap that we only guessed at is forgotten, unless it is there."""
    job = outcome.job
    if job.found_by == "guess" and job.revisit_seconds is None and not outcome.host_is_down:
        is_moved = "sitemap" in (outcome.redirect_to or "").partition("?")[0]
        if (
            outcome.ending != Disposition.RELEASED
            and outcome.reason != Reason.SITEMAP
            and not is_moved
        ):
            outcome.ending, outcome.found = Disposition.ERASED, []
    return outcome
