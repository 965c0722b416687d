"""The scheduler: a bounded window on the ledger, traded with it in group commits."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler.context import CrawlContext
from crawler.frontier.prefetch import Prefetcher
from crawler.items import CrawlTask, Disposition, FetchResult
from indexer.base.errors import ZhusouError
from indexer.base.processes import collect_garbage_rarely
from indexer.store.database import failure_cause

logger = logging.getLogger(__name__)

went_idle = object()
"""A signal: a crawl that never ends has done all that is due, and all of it is searchable."""

JOIN_SECONDS = 3
_BUSY_SECONDS = 0.2  # longest that an outcome waits for its commit
_IDLE_SECONDS = 0.5  # between looks for new work
_ALLOCATIONS_PER_COLLECTION = 200_000


class LedgerScheduler(BaseScheduler):
    """Hands every claimed job to the engine at once. The downloader's throttle holds them back."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = CrawlContext.of(crawler)
        self._window = Prefetcher(self._crawl.throttle)
        self._requests: deque[Request] = deque()
        self._outcomes: list[FetchResult] = []
        self._wakeup = asyncio.Event()
        self._is_over = False
        self._task: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None  # the loop holds tasks only weakly
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._lose_outcome, signals.spider_error)
        crawler.signals.connect(self._lose_outcome, signals.item_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return True  # only the ledger can tell: `_run` closes the spider

    def enqueue_request(self, request: Request) -> bool:
        self._requests.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._requests.popleft() if self._requests else None

    def settle(self, outcome: FetchResult) -> None:
        """Take a job's outcome. It is committed at once if its host needs more work."""
        self._outcomes.append(outcome)
        if outcome.host_is_down:
            self._crawl.throttle.release(outcome.job.host)
        if self._window.remove(outcome.job) or self._crawl.throttle.is_burdened:
            self._wakeup.set()

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close(reason))

    def _start(self, **_: Any) -> None:
        collect_garbage_rarely(_ALLOCATIONS_PER_COLLECTION)
        self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        crawl = self._crawl
        try:
            plan = crawl.plan
            await crawl.ask(crawl.session.open, plan.seeds, plan.recrawl, plan.forever)
            crawl.throttle.shared = crawl.session.shared_pace
            reason = await self._trade_until_done()
        except Exception as error:
            reason = self._fail(error)
        if reason:
            self._stop(reason)

    async def _trade_until_done(self) -> str | None:
        crawl, throttle = self._crawl, self._crawl.throttle
        is_settled = False
        # A worker started beside the one that has the seed must not find nothing and leave.
        patience = time.monotonic() + (
            JOIN_SECONDS if throttle.shared and not crawl.plan.seeds else 0
        )
        while not self._is_over:
            self._wakeup.clear()
            throttle.notice_closing()
            outcomes, self._outcomes = self._outcomes, []
            demand = None if throttle.is_closed else self._window.demand()
            was_holding = self._window.held > 0
            news = await crawl.ask(crawl.session.exchange, outcomes, demand)
            self._count(outcomes)
            del outcomes
            crawl.waiting = news.waiting
            if not throttle.is_closed:
                self._take(news.jobs)
            if throttle.error:
                raise throttle.error
            if news.is_stopped:
                if not crawl.plan.forever:
                    return "stopped"
                throttle.release()
            is_idle = not (news.has_work or was_holding or throttle.is_closed)
            if not is_idle:
                patience = 0
            elif not crawl.plan.forever:
                if time.monotonic() >= patience:
                    return "finished"
            elif not is_settled:
                await crawl.ask(crawl.session.settle)
                await self._crawler.signals.send_catch_log_async(went_idle)
            is_settled = is_idle
            if not news.is_stale:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_IDLE_SECONDS if is_idle else _BUSY_SECONDS):
                        await self._wakeup.wait()
        return None

    def _take(self, jobs: list[CrawlTask]) -> None:
        request_for: Callable[[CrawlTask], Request] = getattr(self._crawler.spider, "request_for")  # noqa: B009
        for job in jobs:
            self._window.add(job)
            self._requests.append(request_for(job))
        if jobs:
            self._crawler.engine.crawl(self._requests.pop())  # which wakes the engine

    def _count(self, outcomes: list[FetchResult]) -> None:
        self._crawl.throttle.unburden(sum(outcome.size for outcome in outcomes))
        for outcome in outcomes:
            if outcome.reason:
                self._crawler.stats.inc_value(f"ledger/{outcome.state}/{outcome.reason.name}")
            if outcome.was_tried and outcome.ending not in (
                Disposition.RELEASED,
                Disposition.ERASED,
            ):
                self._crawl.results[outcome.ending.name] += 1

    def _lose_outcome(self, failure: Failure, spider: Spider) -> None:
        self._crawl.failure = f"a component failed: {failure.value!r}"
        self._stop("failed")

    def _fail(self, error: Exception) -> str:
        cause = str(error) if isinstance(error, ZhusouError | OSError) else failure_cause(error)
        if cause is None:
            logger.error("The crawl failed", exc_info=error)
        self._crawl.failure = self._crawl.failure or cause or repr(error)
        return "failed"

    def _stop(self, reason: str) -> None:
        self._crawl.throttle.close()
        self._closing = asyncio.create_task(self._crawler.engine.close_spider_async(reason=reason))

    async def _close(self, reason: str) -> None:
        crawl = self._crawl
        self._is_over = True
        self._wakeup.set()
        if self._task:
            await self._task
        else:
            crawl.failure = "the crawl was stopped before it began"
        try:
            if not crawl.failure:
                await crawl.ask(crawl.session.exchange, self._outcomes, None)
                self._count(self._outcomes)
                if not crawl.plan.forever:
                    await crawl.ask(crawl.session.finish)
        except Exception as error:
            self._fail(error)
