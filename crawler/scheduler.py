"""The scheduler: claims URLs from the frontier, a bounded window at a time."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from scrapy import Request, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawler.context import CrawlContext, went_idle
from crawler.items import CrawlTask
from crawler.pipelines import StoragePipeline

logger = logging.getLogger(__name__)

JOIN_SECONDS = 3
_BUSY_SECONDS = 0.2  # between looks for new work
_IDLE_SECONDS = 0.5


class LedgerScheduler(BaseScheduler):
    """Hands every claimed task to the engine at once. The downloader's throttle holds them back."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = CrawlContext.of(crawler)
        self._requests: deque[Request] = deque()
        self._task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.engine_started)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return True  # only the ledger can tell: `_run` closes the spider

    def enqueue_request(self, request: Request) -> bool:
        if "task" not in request.meta:
            logger.warning("Dropped %s: the site spider fetches what the ledger queues", request)
            return False
        self._requests.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._requests.popleft() if self._requests else None

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close())

    def _start(self) -> None:
        self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        try:
            await self._crawl.open()
            if reason := await self._claim_until_done():
                self._crawl.stop(reason)
        except Exception as error:
            self._crawl.fail(error)

    async def _claim_until_done(self) -> str | None:
        """Return why the crawl is to end; None if it is ending already."""
        crawl, throttle = self._crawl, self._crawl.throttle
        storage = StoragePipeline.of(self._crawler)
        is_settled = False
        # A worker started beside the one that has the seed must not find nothing and leave.
        patience = time.monotonic() + (
            JOIN_SECONDS if throttle.shared and not crawl.options.seeds else 0
        )
        while not throttle.is_closed:
            crawl.wants_work.clear()
            storage.commit()  # so that the links just found have their chance
            was_holding = crawl.window.held > 0
            claimed = await crawl.ask(crawl.session.claim, crawl.window.demand())
            crawl.waiting = claimed.waiting
            throttle.notice_closing()
            if throttle.is_closed:
                break
            self._take(claimed.tasks)
            if throttle.error:
                raise throttle.error
            if claimed.is_stopped:
                if not crawl.options.forever:
                    return "stopped"
                throttle.release()
            is_idle = not (claimed.has_work or was_holding)
            if not is_idle:
                patience = 0
            elif not crawl.options.forever:
                if time.monotonic() >= patience:
                    return "finished"
            elif not is_settled:
                await crawl.ask(crawl.session.settle)
                await self._crawler.signals.send_catch_log_async(went_idle)
            is_settled = is_idle
            if not claimed.is_stale:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_IDLE_SECONDS if is_idle else _BUSY_SECONDS):
                        await crawl.wants_work.wait()
            throttle.notice_closing()
        return None

    def _take(self, tasks: list[CrawlTask]) -> None:
        request_for: Callable[[CrawlTask], Request] = getattr(self._crawler.spider, "request_for")  # noqa: B009
        for task in tasks:
            self._crawl.window.add(task)
            self._requests.append(request_for(task))
        if tasks:
            self._crawler.engine.crawl(self._requests.pop())  # which wakes the engine

    async def _close(self) -> None:
        self._crawl.throttle.close()
        self._crawl.wants_work.set()
        if self._task:
            await self._task
        else:
            self._crawl.failure = "the crawl was stopped before it began"
