"""Drops the links that were seen before, as strings, and gives the others their priority.

Its memory is only a bounded cache: the ledger has the last word on what is new.
"""

import heapq
import time
from dataclasses import dataclass
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from crawler.context import CrawlContext
from crawler.items import CrawlTask, Disposition, FetchResult
from crawler.responses.link_filter import admit_link
from indexer.base.reasons import State
from indexer.extract.model.document import Link
from indexer.ledger.frontier import FIRST, Order

REMEMBERED_URLS = 200_000
_NOFOLLOW = Link._fields.index("nofollow")
_DAMPING = 0.85
_MAX_IMPORTANCE = 20.0
_FEWEST_LINKS = 4  # or a chain of single links would outrank everything
_GROWTH = 1.3  # the ledger hears of a page's importance when that has grown this much
_RAISES = 3  # and of this many pages at most for each one fetched


@dataclass(slots=True)
class _Seen:
    depth: int
    importance: float  # negative once fetched
    recorded: float  # the part of it that the ledger has


class DedupMiddleware(BaseSpiderMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl = CrawlContext.of(crawler)
        self._order = self._crawl.options.order
        self._scope = self._crawl.scope
        self._seen: dict[str, _Seen] = {}
        self._refused: set[tuple[str, str, int, int]] = set()
        self._gone: set[str] = set()  # the ledger hears of every link to these
        self._stack_top = 0

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        result: FetchResult = item
        task = result.task
        self._make_room()
        if result.state == State.GONE:
            self._gone.add(task.url)
        elif result.ending not in (Disposition.FAILED, Disposition.RELEASED):
            self._gone.discard(task.url)
            self._seen[task.url] = _Seen(task.depth, -1, 0)
        priorities = self._priorities(task, len(result.found))
        for found, priority in zip(result.found, priorities, strict=True):
            found.priority = found.priority or priority
        if result.links:
            self._sift(result)
            result.links = ()
        return result

    def _make_room(self) -> None:
        is_full = len(self._seen) + len(self._refused) + len(self._gone) > REMEMBERED_URLS
        if is_full or self._scope is not self._crawl.scope:
            self._scope = self._crawl.scope
            self._seen.clear()
            self._refused.clear()
            self._gone.clear()

    def _sift(self, result: FetchResult) -> None:
        task, seen, depth = result.task, self._seen, result.task.depth + 1
        order, gone = self._order, self._gone
        met: set[str] = set()
        grown: list[tuple[float, str]] = []
        already = len(result.found)
        priorities = self._priorities(task, len(result.links))
        for link, priority in zip(result.links, priorities, strict=True):
            url = link[0]
            known = seen.get(url)
            if known is None or known.depth > depth or url in gone:
                _, anchor, _, nofollow, _, _ = link
                key = url, anchor, nofollow, task.site.id
                if key in self._refused:
                    continue
                found = admit_link(self._crawl, task, link)
                if found is None or found.refusal:
                    self._refused.add(key)
                elif known is None:
                    met.add(url)
                    seen[url] = _Seen(depth, priority, priority)
                else:
                    met.add(url)
                    known.depth = min(known.depth, depth)
                if found:
                    found.priority = priority
                    result.found.append(found)
            elif known.importance > 0 and url not in met and not link[_NOFOLLOW]:
                met.add(url)
                if order is Order.DFS:
                    result.raised[url] = priority
                elif order is Order.BEST:
                    known.importance += priority
                    if known.importance > known.recorded * _GROWTH:
                        grown.append((known.importance, url))
        for _, url in heapq.nlargest(_RAISES if task.depth > 1 else 100, grown):
            known = seen[url]
            result.raised[url] = known.importance - known.recorded
            known.recorded = known.importance
        dropped = len(result.links) - len(result.found) + already
        self.crawler.stats.inc_value("dedup/dropped", dropped)

    def _priorities(self, task: CrawlTask, count: int) -> list[float]:
        """Return what a page gives to each of its links, in their order."""
        if self._order is Order.BFS:
            return [-task.depth - 1.0] * count
        if self._order is Order.DFS:
            # The clock keeps one stack across workers and runs.
            self._stack_top = max(self._stack_top + count, time.time_ns() // 1000)
            return [float(self._stack_top - index) for index in range(count)]
        # One step of PageRank over the pages seen so far, fading with distance.
        received = 1 if task.priority >= FIRST else min(max(task.priority, 0), _MAX_IMPORTANCE)
        share = _DAMPING * (1 + received) / max(count, _FEWEST_LINKS) / (1 + task.depth / 10)
        return [share] * count
