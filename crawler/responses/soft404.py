"""Soft 404s: error pages that are sent as a success."""

import re
import secrets
from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import unquote

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import location_of
from crawler.errors import FetchError
from crawler.items import CrawlTask
from crawler.responses.redirects import may_detour
from crawler.responses.text_digest import steady_text
from crawler.ttl_cache import AsyncTtlCache
from indexer.base.urls import folder_of, normalise
from indexer.extract.model.packed import PackedDocument

_PROBE_SECONDS = 86_400
_SHORT_CHARS = 300
_ERROR_TITLE = re.compile(
    r"\W*(?:(?:http |error |错误)?404\W*)?(?:(?:page |file )?not found"
    r"|(?:您?访问的|该)?(?:页面|网页|文章|内容|信息)(?:不存在|未找到|找不到了?)(?:或已被?删除)?"
    r"|找不到(?:页面|网页))\W*(?:[-_|].*)?",
    re.IGNORECASE,
)
_ERROR_URL = re.compile(r"404|error|not_?-?found", re.IGNORECASE)
_HOME_FILE = re.compile(r"(?:index|default|main)\.\w+")
_TOKEN = re.compile(r"[A-Za-z-]*\d[\dA-Za-z-]*")


class _ErrorPage(NamedTuple):
    text: str
    varies: bool  # it holds a number that is new each time


class ErrorPages:
    def __init__(
        self, crawler: Crawler, read: Callable[[Response], Awaitable[PackedDocument]]
    ) -> None:
        self._crawler = crawler
        self._read = read
        self._error_pages = AsyncTtlCache[_ErrorPage | None](lambda _: _PROBE_SECONDS)

    async def is_soft_404(
        self, crawl: CrawlContext, task: CrawlTask, parsed: PackedDocument
    ) -> bool:
        """Tell whether a page is what its site shows for a URL that does not exist."""
        if task.depth == 0 or parsed.file_type not in ("html", "txt") or parsed.problem:
            return False
        if _ERROR_TITLE.fullmatch(parsed.title) and len(steady_text(parsed)) < _SHORT_CHARS:
            return True
        folder = _site_folder(task)
        if task.url == folder or _HOME_FILE.fullmatch(task.url.removeprefix(folder)):
            return False
        error_page = await self._error_pages.get(folder, lambda: self._probe(crawl, task, folder))
        return error_page is not None and _is_same(error_page, task.url, parsed)

    async def _probe(self, crawl: CrawlContext, task: CrawlTask, folder: str) -> _ErrorPage | None:
        first = await self._missing_page(crawl, task, folder)
        second = await self._missing_page(crawl, task, folder) if first else None
        if not first or not second:
            return None
        if first == second:
            return _ErrorPage(first, varies=False)
        steady = _TOKEN.sub("", first)
        return _ErrorPage(steady, varies=True) if steady == _TOKEN.sub("", second) else None

    async def _missing_page(self, crawl: CrawlContext, task: CrawlTask, folder: str) -> str | None:
        url = f"{folder}zhusou-404-check-{secrets.token_hex(6)}.html"
        if not may_detour(crawl, task, url):
            return None
        try:
            response = await fetch_aside(self._crawler, url, task.site, dont_retry=True)
            target = normalise(location_of(response) or "")
            is_error = target and _ERROR_URL.search(target.partition("?")[0].removeprefix(folder))
            if target and is_error and may_detour(crawl, task, target):
                response = await fetch_aside(self._crawler, target, task.site, dont_retry=True)
        except FetchError:
            return None
        if response.status != 200:
            return None
        parsed = await self._read(response)
        return None if parsed.problem else _without_url(parsed, response.url)


def _site_folder(task: CrawlTask) -> str:
    """Return the URL of the folder of a task's site that the task lies in."""
    scheme, _, rest = task.url.partition("://")
    prefixes = (prefix for prefix in task.site.scopes if rest.startswith(prefix))
    return f"{scheme}://{min(prefixes, key=len, default=task.host + '/')}"


def _without_url(parsed: PackedDocument, url: str) -> str:
    """Error pages often repeat the URL that was asked for."""
    text = steady_text(parsed)
    path = url[url.index("/", len("https://")) :]
    name = url.removeprefix(folder_of(url))
    for part in (url, path, path.partition("?")[0], path[1:], name):
        if len(part) > 1:
            text = text.replace(part, "").replace(unquote(part), "")
    return text


def _is_same(error_page: _ErrorPage, url: str, parsed: PackedDocument) -> bool:
    texts = {steady_text(parsed), _without_url(parsed, url)}
    return any(
        (_TOKEN.sub("", text) if error_page.varies else text) == error_page.text for text in texts
    )
