"""The item pipeline, which stores what each visit gave."""

from typing import Self

from scrapy.crawler import Crawler

from crawler.items import FetchResult
from crawler.scheduler import LedgerScheduler


class StoragePipeline:
    """Hands outcomes over to be committed in groups.

    One transaction stores a group's raw pages, states and new links. The indexing process then
    turns the pages into postings, so following a link never waits for that.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: FetchResult) -> FetchResult:
        scheduler = self._crawler.engine.scheduler
        assert isinstance(scheduler, LedgerScheduler)
        scheduler.settle(item)
        return item
