"""What the components of one crawl share."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self, TypeVar

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from crawler.frontier.session import FrontierSession
from crawler.politeness import Throttle
from crawler.processes import WorkerProcesses
from indexer.base.errors import ZhusouError
from indexer.ledger.frontier import Order
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Scope

T = TypeVar("T")

_NUMBERS: dict[str, Callable[[str], float]] = {
    "CLOSESPIDER_PAGECOUNT": int,
    "CLOSESPIDER_TIMEOUT": float,
    "CONCURRENT_REQUESTS": int,
    "CONCURRENT_REQUESTS_PER_DOMAIN": int,
    "DEPTH_LIMIT": int,
    "DOWNLOAD_DELAY": float,
    "DOWNLOAD_MAXSIZE": int,
    "DOWNLOAD_TIMEOUT": float,
    "REDIRECT_MAX_TIMES": int,
    "RETRY_TIMES": int,
    "URLLENGTH_LIMIT": int,
}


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


def check_numbers(settings: Settings) -> None:
    """Refuse a `-s` value that is no number where the crawler needs one."""
    for name, parse in _NUMBERS.items():
        try:
            is_valid = 0 <= parse(settings[name]) < math.inf
        except ValueError:
            is_valid = False
        if not is_valid:
            kind = "a whole number" if parse is int else "a number"
            raise ZhusouError(f"{name} must be {kind}, 0 or more")


class CrawlContext:
    def __init__(self, crawler: Crawler, plan: CrawlOptions, helpers: WorkerProcesses) -> None:
        self.plan = plan
        self.throttle = Throttle(crawler)
        self.session = FrontierSession(plan.order, crawler.settings, helpers.indexer)
        self.readers = helpers.readers
        self.failure: str | None = None
        self.waiting = 0  # addresses on the frontier, roughly
        self.results = Counter[str]()
        self.left_out = Counter[str]()  # links to each sibling host that no site covers
        self._thread = ThreadPoolExecutor(1, "frontier")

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

    async def ask(self, method: Callable[..., T], *arguments: object) -> T:
        """Run one of the frontier session's methods, on its thread."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, method, *arguments)
