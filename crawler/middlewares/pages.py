"""Makes an item of each page. The results of other visits go straight to storage."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from crawler.components import is_extended
from crawler.context import CrawlContext
from crawler.items import FetchResult, PageItem
from crawler.pipelines import StoragePipeline
from indexer.extract.model.document import Template
from indexer.extract.model.packed import PackedDocument
from indexer.indexing.batch.template_store import template_key


class PageMiddleware(BaseSpiderMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl = CrawlContext.of(crawler)
        self._has_readers = is_extended(crawler.settings)

    def get_processed_item(self, item: Any, response: Response | None) -> PageItem | None:
        result: FetchResult = item
        storage, parsed = StoragePipeline.of(self.crawler), result.parsed
        if parsed is None or parsed.noindex or not parsed.characters:
            storage.store(result)
            return None
        storage.expect(result)
        return self._in_full(result, parsed) if self._has_readers else PageItem(url=result.task.url)

    def _in_full(self, result: FetchResult, parsed: PackedDocument) -> PageItem:
        """Finding a page's main text takes time, which is spent only if someone may read it."""
        from indexer.analysis.masking import mask
        from indexer.extract.content.labelled import label

        task = result.task
        template = self._crawl.session.templates.get(template_key(task.site.id, task.url))
        page = label(parsed, template or Template())
        return PageItem(url=task.url, title=mask(page.title), text=mask(page.text))
