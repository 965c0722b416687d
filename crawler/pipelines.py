"""The item pipeline, which stores what each visit gave."""

import asyncio
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from crawler.context import CrawlContext
from crawler.items import Disposition, FetchResult
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason, State

COMMIT_SECONDS = 0.2
"""The longest that a result waits for its commit."""
MAX_FAULTS_IN_A_ROW = 20


class StoragePipeline:
    """Commits results in groups.

    One transaction stores a group's raw pages, states and new links. The indexing process then
    turns the pages into postings, so following a link never waits for that.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._crawl = CrawlContext.of(crawler)
        self._expected: dict[str, FetchResult] = {}  # by URL, while their items are on their way
        self._results: list[FetchResult] = []
        self._timer: asyncio.TimerHandle | None = None
        self._last_commit: asyncio.Future[None] | None = None
        self._faults = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        pipeline = crawler.get_item_pipeline(cls)
        assert pipeline
        return pipeline

    def expect(self, result: FetchResult) -> None:
        """Keep a page until its item has passed the components before this one."""
        self._expected[result.task.url] = result

    def process_item(self, item: Any) -> Any:
        url = ItemAdapter(item).get("url") if ItemAdapter.is_item(item) else None
        if isinstance(url, str) and (result := self._expected.pop(url, None)):
            self.store(result)
        return item

    def drop(self, url: str, why: str | None) -> None:
        """Settle a URL without its page, if that is still expected. Its links are followed."""
        if result := self._expected.pop(url, None):
            self.store(result.end(State.SKIPPED, Reason.DROPPED, why))

    def store(self, result: FetchResult) -> None:
        self._results.append(result)
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(COMMIT_SECONDS, self.commit)
        self._crawl.note_done(result)

    def commit(self) -> None:
        """Start to commit what has gathered. Whatever the ledger is asked next comes after it."""
        if self._timer:
            self._timer.cancel()
        results, self._results, self._timer = self._results, [], None
        if results and not self._crawl.failure:
            self._last_commit = self._crawl.ask(self._crawl.session.commit, results)
            self._last_commit.add_done_callback(lambda commit: self._count(commit, results))

    async def close_spider(self) -> None:
        self.commit()
        if self._last_commit:
            await asyncio.wait([self._last_commit])
        await self._crawl.finish()

    def _count(self, commit: asyncio.Future[None], results: list[FetchResult]) -> None:
        crawl = self._crawl
        if error := commit.exception():
            crawl.fail(error)
            return
        crawl.throttle.unburden(sum(result.size for result in results))
        for result in results:
            if result.reason:
                self._stats.inc_value(f"ledger/{result.state}/{result.reason.name}")
            if result.was_tried and result.ending not in (Disposition.RELEASED, Disposition.ERASED):
                crawl.results[result.ending.name] += 1
                self._faults = self._faults + 1 if result.reason == Reason.FAULT else 0
            if self._faults == MAX_FAULTS_IN_A_ROW:
                message = "a fault in Zhusou strikes every page (%(cause)s); stored versions stay"
                crawl.fail(ZhusouError(message, cause=result.detail))
        results.clear()  # the callback outlives them, and they hold whole pages
