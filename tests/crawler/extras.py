"""A user's own components and spider."""

from scrapy import Request, Spider
from scrapy.exceptions import DropItem, IgnoreRequest


class Downloading:
    def process_request(self, request):
        if "ignored" in request.url or "404-check" in request.url:
            raise IgnoreRequest("not this one")
        if request.url.endswith("/swapped"):
            return Request(request.url + "?print=1")
        request.headers["X-Mine"] = "yes"
        return None

    def process_response(self, request, response):
        if request.url.endswith("/edited") and response.css("h1"):
            return response.replace(body=response.text.replace("原题", "改题"))
        return response


class Ignoring:
    def process_request(self, request):
        if "/old/" in request.url:
            raise IgnoreRequest


class IgnoringRobots:
    def process_request(self, request):
        if request.url.endswith("/robots.txt"):
            raise IgnoreRequest


class Filtering:
    async def process_spider_output(self, response, result):
        async for item in result:
            if not item["url"].endswith("/filtered"):
                yield dict(item)


class Storing:
    def process_item(self, item):
        if item["title"] == "草稿":
            raise DropItem("a draft")
        return item | {"url": item["url"].replace("/renamed", "/other")}


class Ordinary(Spider):
    name = "ordinary"

    def __init__(self, url):
        super().__init__(start_urls=[url])

    def parse(self, response):
        yield {"title": response.css("title::text").get()}
        yield from response.follow_all(css="a")
