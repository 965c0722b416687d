"""Middlewares that let a user's own components work as they do in any Scrapy project."""

from collections import Counter
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from crawler.pipelines import StoragePipeline


class TypedResponseMiddleware:
    """Gives a response the class that has `text`, `css` and `xpath`, where it holds text."""

    def process_response(self, request: Request, response: Response) -> Response:
        kind = responsetypes.from_args(response.headers, response.url, body=response.body)
        return response.replace(cls=kind)


class LostPageMiddleware:
    """Settles the URL of a page whose item never reaches storage, whoever has dropped it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._under_way = Counter[Response]()  # its items, and 1 until the last has been seen
        crawler.signals.connect(self._note_drop, signals.item_dropped)
        crawler.signals.connect(self._count_down, signals.item_scraped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        if response is not None:
            self._under_way[response] += 1
        async for output in result:
            if response is not None and output is not None and not isinstance(output, Request):
                self._under_way[response] += 1
            yield output
        self._count_down(response)

    def _note_drop(self, response: object, exception: Exception) -> None:
        if isinstance(response, Response):
            response.meta["dropped_for"] = str(exception)[:200] or None
        self._count_down(response)

    def _count_down(self, response: object) -> None:
        if isinstance(response, Response):
            storage = StoragePipeline.of(self._crawler)
            self._under_way[response] -= 1
            if self._under_way[response] <= 0:
                del self._under_way[response]
                storage.drop(response.meta["task"].url, response.meta.get("dropped_for"))
