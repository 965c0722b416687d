"""Running a page's scripts in Chromium, through scrapy-playwright.

The browser has no network of its own. The crawler answers each of its requests, so robots.txt,
the pace, the limits and the rules on where a crawl may go hold for scripts too.
"""

import asyncio
import re
import shutil
from contextlib import suppress
from copy import copy
from html import escape
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.signalmanager import SignalManager
from scrapy.signals import engine_started

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import header, location_of
from crawler.errors import FetchError, ReleasedError
from crawler.items import CrawlTask
from indexer.base.messages import Message, byte_size, duration
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, normalise
from indexer.extract.model.document import RawPage
from indexer.extract.parse import decode
from indexer.ledger.sites.rendering import NO_RENDER_EXTRA

if TYPE_CHECKING:
    from playwright.async_api import Page, Route

RENDER_SECONDS = 30
MAX_PAGE_REQUESTS = 100
_SETTLE_SECONDS = 15  # a page that never falls quiet is taken as it then stands
_PAGES_AT_ONCE = 4
_MAX_REDIRECTS = 3
_CACHED_SCRIPT_BYTES = 32 << 20
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_HTML = "text/html; charset=utf-8"
_PASSED_HEADERS = ("accept", "content-type", "referer", "x-requested-with")


class Browser:
    def __init__(self, crawler: Crawler, crawl: CrawlContext) -> None:
        self._crawler = crawler
        self._crawl = crawl
        self._handler: asyncio.Task[Any] = asyncio.create_task(self._launch())
        self._tabs = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._scripts: dict[str, Response] = {}
        # Scripts that choose a language choose the one that the crawler asks servers for.
        languages = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS").get("Accept-Language", "")
        self._locale = re.split("[,;]", languages)[0].strip() or None

    async def render(self, task: CrawlTask, body: RawPage) -> RawPage:
        """Return the page as its scripts leave it, with a meta refresh if they go elsewhere."""
        handler = await asyncio.shield(self._handler)
        from playwright.async_api import Error
        from scrapy_playwright.page import PageMethod

        tab = _Tab(self, task, decode(body))
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context_kwargs": {
                "service_workers": "block",
                "accept_downloads": False,
                "locale": self._locale,
            },
            "playwright_page_init_callback": tab.take_over,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(tab.fall_quiet)],
        }
        async with self._tabs:
            try:
                if self._crawl.throttle.is_closed:
                    raise ReleasedError
                async with asyncio.timeout(RENDER_SECONDS):
                    response: TextResponse = await handler.download_request(
                        Request(task.url, meta=meta)
                    )
            except TimeoutError:
                raise FetchError(Reason.NOT_RENDERED, duration(RENDER_SECONDS)) from None
            except Error as error:
                raise FetchError(Reason.NOT_RENDERED, error.message.partition("\n")[0]) from None
            finally:
                with suppress(Error):
                    await tab.close()
        if tab.failure:
            raise tab.failure
        content = (tab.left_behind or response.text).encode(errors="replace")
        if len(content) > (limit := self._crawler.settings.getint("DOWNLOAD_MAXSIZE")) > 0:
            raise FetchError(Reason.TOO_LARGE, byte_size(limit))
        return body._replace(content=content, content_type=_HTML)

    async def fetch(self, task: CrawlTask, url: str, kind: str, **options: Any) -> Response | None:
        """Fetch what a page asks for, if it may have it.

        A script may come from any public host. All else must come from the page's site or host.
        """
        for _ in range(_MAX_REDIRECTS + 1):
            address = normalise(url)
            if not address or self._crawl.policy.refusal(address, task.site, is_page=False):
                return None
            site = self._crawl.scope.site_of(address)
            is_own = authority_of(address) == task.host or (site and site.id == task.site.id)
            if not is_own and kind != "script":
                return None
            key = f"{task.site.id} {address}"
            response = self._scripts.get(key) or await fetch_aside(
                self._crawler, address, task.site, only_public=not is_own, **options
            )
            if not (url := location_of(response) or ""):
                if kind == "script" and response.status == 200:
                    self._cache(key, response)
                return response
            options = {"headers": options["headers"]}
        return None

    async def close(self) -> None:
        with suppress(FetchError):
            await (await self._handler).close()

    def _cache(self, key: str, script: Response) -> None:
        if sum(len(each.body) for each in self._scripts.values()) > _CACHED_SCRIPT_BYTES:
            self._scripts.clear()
        self._scripts[key] = script

    async def _launch(self) -> Any:
        try:
            from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
        except ImportError:
            raise FetchError(Reason.NOT_RENDERED, NO_RENDER_EXTRA) from None
        named = self._crawler.settings["CHROMIUM_PATH"]
        path = next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)
        if path is None:
            raise FetchError(
                Reason.NOT_RENDERED, Message("no Chromium on PATH or at ZHUSOU_CHROMIUM")
            )
        # The handler starts with the engine, which is long past, so it gets signals of its own.
        crawler = copy(self._crawler)
        crawler.signals = SignalManager(crawler)
        handler = ScrapyPlaywrightDownloadHandler(crawler)
        options = handler.config.launch_options
        options.setdefault("executable_path", path)
        options["args"] = [*options.get("args", []), *_NO_NETWORK]
        options["handle_sigint"] = False
        await crawler.signals.send_catch_log_async(engine_started)
        return handler


class _Tab:
    def __init__(self, browser: Browser, task: CrawlTask, html: str) -> None:
        self.failure: IgnoreRequest | None = None  # a part of the page could not be had
        self.left_behind: str | None = None  # the page, if its scripts tried to go elsewhere
        self._destination: str | None = None
        self._browser = browser
        self._job = task
        self._html: str | None = html
        self._page: Page | None = None
        self._requests = self._fetching = 0

    async def take_over(self, page: "Page", _: Request) -> None:
        self._page = page
        await page.route("**", self._answer)

    async def fall_quiet(self, page: "Page") -> None:
        from playwright.async_api import TimeoutError as NotQuietError

        for _ in range(_SETTLE_SECONDS):
            is_leaving = self._destination is not None
            with suppress(NotQuietError):
                await page.wait_for_load_state("networkidle", timeout=1000)
                break
            if is_leaving and not self._fetching:
                break
        if self._destination:
            target = escape(self._destination.replace("'", "%27"))
            refresh = f'<meta http-equiv="refresh" content="0;url={target}">'
            self.left_behind = await page.content() + refresh
            # A page that leaves while it loads never ends loading, which the handler waits for.
            await page.goto("about:blank")

    async def close(self) -> None:
        if self._page:
            await self._page.unroute_all(behavior="ignoreErrors")
            await self._page.close()

    async def _answer(self, route: "Route") -> None:
        request = route.request
        if request.is_navigation_request():
            html, self._html = self._html, None
            is_top = self._page is not None and request.frame == self._page.main_frame
            if html is None and is_top and request.method == "GET":
                self._destination = normalise(request.url)
            # 204 keeps the browser on the page: going elsewhere is for the ledger to decide.
            await route.fulfill(status=200 if html else 204, body=html or "", content_type=_HTML)
            return
        response = None
        is_needed = request.resource_type in ("script", "xhr", "fetch")
        self._requests += is_needed
        if is_needed and request.method in ("GET", "POST") and self._requests <= MAX_PAGE_REQUESTS:
            headers = {
                name: request.headers[name] for name in _PASSED_HEADERS if name in request.headers
            }
            self._fetching += 1
            try:
                response = await self._browser.fetch(
                    self._job,
                    request.url,
                    request.resource_type,
                    method=request.method,
                    body=request.post_data_buffer,
                    headers=headers,
                )
            except IgnoreRequest as error:
                self._note(error, request.url)
            finally:
                self._fetching -= 1
        if response is None:
            await route.abort()
            return
        answer = {
            "content-type": header(response, "Content-Type"),
            "access-control-allow-origin": "*",
        }
        await route.fulfill(status=response.status, body=response.body, headers=answer)

    def _note(self, error: IgnoreRequest, url: str) -> None:
        """A stored page is not replaced by one that is half built."""
        if isinstance(error, ReleasedError):
            self.failure = error
        elif self._job.is_stored and f"//{self._job.host}/" in url and type(error) is FetchError:
            self.failure = FetchError(Reason.NOT_RENDERED, str(error))
