"""From a response to its result."""

import asyncio
from html import escape
from string import punctuation
from typing import TYPE_CHECKING
from urllib.parse import quote

from scrapy.crawler import Crawler
from scrapy.http import Response
from xxhash import xxh3_64_intdigest

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import header, location_of
from crawler.items import CrawlTask, Disposition, FetchResult, Outlink
from crawler.responses.link_filter import admit
from crawler.responses.redirects import Redirects, promises_return, sends_to_login
from crawler.responses.sitemaps import Listing, may_be_listing, read_listing
from crawler.responses.soft404 import ErrorPages
from crawler.responses.text_digest import steady_text
from indexer.base.hashing import hash_text
from indexer.base.messages import Message
from indexer.base.reasons import Reason, State
from indexer.base.urls import folder_of, normalise
from indexer.extract.model.document import Link, RawPage, Template
from indexer.extract.model.packed import LinkRow, PackedDocument
from indexer.indexing.batch.template_store import template_key
from indexer.ledger.frontier import UrlKind
from indexer.ledger.scope import default_scope, start_scope

if TYPE_CHECKING:
    from crawler.downloader.browser import Browser

MAX_SITEMAP_NESTING = 4
_MAX_VALIDATOR_CHARS = 500
_STUB_CHARS = 100
_LOCKS = {401: Reason.LOGIN, **dict.fromkeys([403, 407, 451], Reason.RESTRICTED)}


class ResponseClassifier:
    def __init__(self, crawler: Crawler, crawl: CrawlContext) -> None:
        self._crawler = crawler
        self._crawl = crawl
        self._redirects = Redirects(crawler)
        self._error_pages = ErrorPages(
            crawler, lambda answer: self._read(_body(answer.url, answer))
        )
        self._browser: Browser | None = None

    async def judge(self, result: FetchResult, response: Response) -> None:
        task, sitemaps = result.task, response.meta.get("sitemaps", [])
        landing = None
        if location_of(response):
            response, landing = await self._redirects.come_back(self._crawl, task, response)
        if response.status == 304 and header(response, "X-Robots-Tag") not in ("", task.robots):
            response = await self._fetch_in_full(task, response)
        status = result.http_status = response.status
        if location := location_of(response):
            await self._judge_redirect(result, location, landing)
        elif status == 304 and task.body_digest is not None:
            result.ending = Disposition.UNCHANGED
        elif status in (200, 203):
            if task.is_first_start and start_scope(task.url) != default_scope(task.url):
                await self._crawl.ask(self._crawl.session.widen_to_folder, task.site.id, task.url)
            await self._judge_content(result, response)
        elif status in (404, 410):
            result.end(State.GONE, Reason.NOT_FOUND, f"HTTP {status}")
        elif status in _LOCKS:
            result.end(State.SKIPPED, _LOCKS[status], f"HTTP {status}")
        else:
            result.fail(Reason.HTTP_ERROR, f"HTTP {status}")
        if result.ending in (Disposition.STORED, Disposition.UNCHANGED):
            self._add_sitemaps(result, sitemaps)

    async def close(self) -> None:
        await asyncio.to_thread(self._crawl.parsers.close)
        if self._browser:
            await self._browser.close()

    async def _fetch_in_full(self, task: CrawlTask, not_modified: Response) -> Response:
        """Fetch a page whose bytes are the same, so that its new robots header is stored too."""
        response = await fetch_aside(self._crawler, task.url, task.site)
        if "X-Robots-Tag" not in response.headers:
            response.headers["X-Robots-Tag"] = not_modified.headers.getlist("X-Robots-Tag")
        return response

    async def _judge_redirect(
        self, result: FetchResult, location: str, landing: Response | None
    ) -> None:
        if result.task.is_stored and landing is not None:
            result.leads_nowhere = landing.status >= 400
            if landing.status == 200:
                result.stand_in = await self._read(_body(landing.url, landing))
        if result.task.is_stored and (lock := self._lock_at(result, location, landing)):
            result.end(State.SKIPPED, lock, normalise(location))
        else:
            await self._redirects.record(self._crawl, result, location)

    def _lock_at(
        self, result: FetchResult, location: str, landing: Response | None
    ) -> Reason | None:
        """Tell whether a redirect leads to a lock, whatever the lock's URL is called."""
        url, page = result.task.url, result.stand_in
        if landing is None:
            is_elsewhere = self._crawl.scope.site_of(normalise(location) or url) is None
            return Reason.LOGIN if is_elsewhere and promises_return(location, url) else None
        if page is None:
            return _LOCKS.get(landing.status)
        return page.problem if page.problem in _LOCKS.values() else None

    async def _judge_content(self, result: FetchResult, response: Response) -> None:
        task = result.task
        body = _body(task.url, response, task.anchor)
        if task.site.render and "html" in body.content_type.lower() and task.kind == UrlKind.PAGE:
            body = await self._render(task, body)
        result.etag = _validator(response, "ETag")
        result.last_modified = _validator(response, "Last-Modified")
        result.body_digest = xxh3_64_intdigest(body.content, hash_text(str(body[2:5]))) >> 1
        if result.body_digest == task.body_digest:
            result.ending = Disposition.UNCHANGED
            return
        if may_be_listing(body.content, task.kind):
            listing = await asyncio.to_thread(read_listing, task.url, body.content, task.kind)
            if listing:
                self._add_entries(result, listing)
                return
        template = self._crawl.session.templates.get(template_key(task.site.id, task.url))
        await self._judge_page(result, body, await self._read(body, template))

    async def _judge_page(self, result: FetchResult, body: RawPage, parsed: PackedDocument) -> None:
        task = result.task
        is_outside = task.kind != UrlKind.PAGE and self._crawl.scope.site_of(task.url) is None
        is_document = parsed.file_type != "html" or parsed.problem == Reason.CAPTCHA
        is_stray_picture = parsed.problem == Reason.PICTURE and task.found_by != "picture"
        if task.is_stored and parsed.characters < _STUB_CHARS and parsed.file_type == "html":
            result.looks_locked = sends_to_login(task.url, body.content)
        if task.found_by == "guess":
            result.end(State.GONE, Reason.NOT_FOUND)
        elif parsed.problem == Reason.FAULT and (task.is_stored or parsed.file_type == "html"):
            result.fail(Reason.FAULT, Message("its parser raised an error"))
        elif parsed.problem == Reason.UNSUPPORTED or is_stray_picture:
            result.end(State.SKIPPED, Reason.UNSUPPORTED, body.content_type[:100] or None)
        elif parsed.refresh and parsed.refresh != task.url:
            landing = None
            if task.is_stored:
                landing = await self._redirects.follow(self._crawl, task, parsed.refresh)
            await self._judge_redirect(result, parsed.refresh, landing)
        elif is_outside and not is_document:
            is_gate = parsed.problem in (Reason.LOGIN, Reason.RESTRICTED)
            reason = parsed.problem if parsed.problem and is_gate else Reason.OUT_OF_SCOPE
            result.end(State.SKIPPED, reason, "a page outside its site's folder")
        elif await self._error_pages.is_soft_404(self._crawl, task, parsed):
            result.end(State.GONE, Reason.SOFT_404)
            result.stand_in = parsed if task.is_stored else None
        elif parsed.problem == Reason.CAPTCHA and task.is_stored:
            result.fail(Reason.CAPTCHA)
        else:
            result.body, result.parsed = body, parsed
            result.kind = UrlKind.ATTACHMENT if is_outside else UrlKind.PAGE
            result.text_digest = hash_text(steady_text(parsed))
            result.links = [] if is_outside else _links(task, parsed)

    async def _read(self, body: RawPage, template: Template | None = None) -> PackedDocument:
        return await asyncio.wrap_future(self._crawl.parsers.submit(body, template))

    async def _render(self, task: CrawlTask, body: RawPage) -> RawPage:
        if self._browser is None:
            from crawler.downloader.browser import Browser

            self._browser = Browser(self._crawler, self._crawl)
        return await self._browser.render(task, body)

    def _add_entries(self, result: FetchResult, listing: Listing) -> None:
        result.end(State.SKIPPED, Reason.SITEMAP, listing.cut)
        result.kind, result.text_digest = listing.kind, result.body_digest
        # Pages stand one step from the start. Sitemaps of sitemaps count as redirects do.
        task = result.task
        trail = [*task.trail, task.url]
        steps = 0 if task.depth else 1
        for url, kind, title, changed_at in listing.entries:
            found = Outlink(url, None, kind, listing.kind, title, steps, changed_at=changed_at)
            if kind == UrlKind.SITEMAP:
                found.trail, found.priority = trail, task.priority
            if len(found.trail) <= MAX_SITEMAP_NESTING and admit(self._crawl, task, found):
                result.found.append(found)

    def _add_sitemaps(self, result: FetchResult, named: list[str]) -> None:
        """A start page or a host's home page brings in the sitemaps."""
        task = result.task
        if task.depth > 0 and not task.url.endswith(f"//{task.host}/"):
            return
        for url in named or [f"{folder_of(task.url)}sitemap.xml"]:
            found = Outlink(url, None, UrlKind.SITEMAP, "robots.txt" if named else "guess")
            found.steps = 0 if task.depth else 1
            is_admitted = admit(self._crawl, task, found) and not found.refusal
            if is_admitted and not self._crawl.policy.refusal(url, task.site, 1, is_page=False):
                result.found.append(found)


def _body(url: str, response: Response, anchor: str = "") -> RawPage:
    content, kind = response.body, header(response, "Content-Type").rpartition("\n")[2]
    if (refresh := header(response, "Refresh")) and ("html" in kind.lower() or not content):
        # The header means what the tag means, so it is stored and judged as one.
        value = escape(quote(refresh.partition("\n")[0], punctuation + " ", "latin-1"))
        content += f'<meta http-equiv="refresh" content="{value}">'.encode()
        kind = kind if response.body else "text/html"
    return RawPage(
        url,
        content,
        kind,
        header(response, "Content-Disposition").rpartition("\n")[2],
        header(response, "X-Robots-Tag"),
        anchor,
    )


def _validator(response: Response, name: str) -> str | None:
    value = header(response, name)
    is_safe = value.isascii() and value.isprintable() and len(value) <= _MAX_VALIDATOR_CHARS
    return value if value and is_safe else None


def _links(task: CrawlTask, parsed: PackedDocument) -> list[LinkRow]:
    links = parsed.links()
    if parsed.nofollow:
        return [(url, anchor, "", True, kind, at) for url, anchor, _, _, kind, at in links]
    if parsed.canonical and parsed.canonical != task.url:
        links.append(Link(parsed.canonical))
    return links
