"""CrawlSpider + Resiliparse + jieba + tantivy.

`python -m benchmarks.peers.spider URL FOLDER SECONDS` prints how many pages it indexed, the
seconds that they took after start-up, and why it stopped.
"""

import re
import sys
import time
from collections.abc import Callable
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import jieba
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from benchmarks.corpus import Record
from benchmarks.peers.tantivy_index import writing
from benchmarks.peers.words import cut_record

_SETTINGS = {
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "COOKIES_ENABLED": False,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "WARNING",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}


class Site(CrawlSpider):
    name = "peer"

    def __init__(self, url: str, take: Callable[[str, str], object]) -> None:
        self.start_urls, self._take = [url], take
        self.rules = [Rule(LinkExtractor(allow=f"^{re.escape(url)}"), "parse_page", follow=True)]
        super().__init__()

    def parse_page(self, response: Response, **_: Any) -> None:
        self._take(response.url, response.text)


def _read(url: str, html: str) -> Record:
    tree = HTMLTree.parse(html)
    return cut_record(Record(url, tree.title or "", extract_plain_text(tree, main_content=True)))


def main(url: str, folder: str, seconds: str) -> None:
    jieba.initialize()
    added: list[object] = []
    # Pages are read and cut in other processes, so that the crawl has the reactor to itself.
    with Pool() as pool, writing(Path(folder)) as add:

        def take(*page: str) -> None:
            pool.apply_async(_read, page, callback=lambda record: added.append(add(record)))

        process = CrawlerProcess({**_SETTINGS, "CLOSESPIDER_TIMEOUT": float(seconds)})
        crawler = process.create_crawler(Site)
        process.crawl(crawler, url=url, take=take)
        started = time.perf_counter()
        process.start()
        pool.close()
        pool.join()
        spent = time.perf_counter() - started
    print(len(added), spent, crawler.stats.get_value("finish_reason"))


if __name__ == "__main__":
    main(*sys.argv[1:])
