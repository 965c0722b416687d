"""What the components of one crawl share."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from crawler.frontier.prefetch import Prefetcher
from crawler.frontier.session import FrontierSession
from crawler.items import FetchResult
from crawler.politeness import Throttle
from crawler.processes import WorkerProcesses
from indexer.base.errors import ZhusouError
from indexer.base.processes import collect_garbage_rarely
from indexer.ledger.frontier import Order
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Scope
from indexer.store.database import failure_cause

logger = logging.getLogger(__name__)

T = TypeVar("T")

went_idle = object()
"""A signal: a crawl that never ends has done all that is due, and all of it is searchable."""

_ALLOCATIONS_PER_COLLECTION = 200_000


@dataclass(frozen=True)
class CrawlOptions:
    """What the operator asked for."""

    seeds: tuple[str, ...] = ()
    order: Order = Order.BEST
    recrawl: bool = False
    forever: bool = False

    @classmethod
    def parse(
        cls,
        url: str | list[str] = "",
        order: str = "best",
        recrawl: str = "",
        forever: str = "",
        **unknown: str,
    ) -> Self:
        """Read the spider's arguments."""
        if unknown:
            raise ZhusouError(f"the spider takes url, order and recrawl, not {', '.join(unknown)}")
        if order not in list(Order):
            raise ZhusouError(f"order must be one of {', '.join(Order)}")
        if recrawl not in ("", "all"):
            raise ZhusouError("recrawl must be all")
        seeds = [url] if isinstance(url, str) else url
        return cls(tuple(filter(None, seeds)), Order(order), bool(recrawl), bool(forever))


class CrawlContext:
    def __init__(self, crawler: Crawler, options: CrawlOptions, processes: WorkerProcesses) -> None:
        self.options = options
        self.throttle = Throttle(crawler)
        self.session = FrontierSession(options.order, crawler.settings, processes.indexer)
        self.parsers = processes.parsers
        self.failure: str | None = None
        self.waiting = 0  # URLs on the frontier, roughly
        self.results = Counter[str]()
        self.left_out = Counter[str]()  # links to each sibling host that no site covers
        self.window = Prefetcher(self.throttle)
        self.wants_work = asyncio.Event()
        self._crawler = crawler
        self._thread = ThreadPoolExecutor(1, "frontier")
        self._opening: asyncio.Future[None] | None = None
        self._stopping: asyncio.Task[None] | None = None  # the loop holds tasks only weakly
        crawler.signals.connect(self._fail_with, signals.spider_error)
        crawler.signals.connect(self._fail_with, signals.item_error)

    @staticmethod
    def of(crawler: Crawler) -> "CrawlContext":
        crawl: CrawlContext = getattr(crawler.spider, "crawl")  # noqa: B009
        return crawl

    @property
    def policy(self) -> Policy:
        return self.session.policy

    @property
    def scope(self) -> Scope:
        return self.session.scope

    def ask(self, method: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        """Run one of the frontier session's methods on its thread, after all that was asked."""
        return asyncio.get_running_loop().run_in_executor(self._thread, method, *arguments)

    async def open(self) -> None:
        collect_garbage_rarely(_ALLOCATIONS_PER_COLLECTION)
        self._opening = self.ask(self._open)
        await self._opening

    def note_done(self, result: FetchResult) -> None:
        """Free a task's place in the window, and ask for more if its host is running short."""
        if result.host_is_down:
            self.throttle.release(result.task.host)
        if self.window.remove(result.task) or self.throttle.is_burdened:
            self.wants_work.set()

    def stop(self, reason: str) -> None:
        self.throttle.close()
        if self._stopping is None:
            self._stopping = asyncio.create_task(
                self._crawler.engine.close_spider_async(reason=reason)
            )

    def fail(self, error: BaseException) -> None:
        """Stop, and have the crawl end with this error."""
        cause = str(error) if isinstance(error, ZhusouError | OSError) else failure_cause(error)
        if cause is None and not self.failure:
            logger.error("The crawl failed", exc_info=error)
        self.failure = self.failure or cause or repr(error)
        self.stop("failed")

    async def finish(self) -> None:
        """Wait until all that was stored is searchable, unless the crawl has failed."""
        self.throttle.close()
        try:
            if self._opening:
                await self._opening
                if not self.failure and not self.options.forever:
                    await self.ask(self.session.finish)
        except Exception as error:
            self.fail(error)

    def _open(self) -> None:
        options, session = self.options, self.session
        if not self._crawler.settings["REDIS_URL"]:
            session.open(options.seeds, options.recrawl, options.forever)
            return
        from crawler.distributed.politeness import RedisPace
        from crawler.distributed.queue import SharedPrefetcher
        from crawler.distributed.redis import connect_redis

        redis = connect_redis(self._crawler.settings)
        session.open(
            options.seeds, options.recrawl, options.forever, partial(SharedPrefetcher, redis)
        )
        self.throttle.shared = pace = RedisPace(redis)
        session.cleanup.callback(pace.close)

    def _fail_with(self, failure: Failure) -> None:
        self.fail(ZhusouError("a component failed: %(error)s", error=repr(failure.value)))
