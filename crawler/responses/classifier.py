"""From a response to its outcome."""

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
from crawler.responses.redirects import Redirects, promises_return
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

    async def judge(self, outcome: FetchResult, response: Response) -> None:
        job, sitemaps = outcome.job, response.meta.get("sitemaps", [])
        landing = None
        if location_of(response):
            response, landing = await self._redirects.come_back(self._crawl, job, response)
        if response.status == 304 and header(response, "X-Robots-Tag") not in ("", job.robots):
            response = await self._fetch_in_full(job, response)
        status = outcome.http_status = response.status
        if location := location_of(response):
            if job.is_stored and (lock := await self._lock_at(job, location, landing)):
                outcome.end(State.SKIPPED, lock, normalise(location))
            else:
                await self._redirects.record(self._crawl, outcome, location)
        elif status == 304 and job.body_digest is not None:
            outcome.ending = Disposition.UNCHANGED
        elif status in (200, 203):
            if job.is_first_start and start_scope(job.url) != default_scope(job.url):
                await self._crawl.ask(self._crawl.session.widen_to_folder, job.site.id, job.url)
            await self._judge_content(outcome, response)
        elif status in (404, 410):
            outcome.end(State.GONE, Reason.NOT_FOUND, f"HTTP {status}")
        elif status in _LOCKS:
            outcome.end(State.SKIPPED, _LOCKS[status], f"HTTP {status}")
        else:
            outcome.fail(Reason.HTTP_ERROR, f"HTTP {status}")
        if outcome.ending in (Disposition.STORED, Disposition.UNCHANGED):
            self._add_sitemaps(outcome, sitemaps)

    async def close(self) -> None:
        await asyncio.to_thread(self._crawl.readers.close)
        if self._browser:
            await self._browser.close()

    async def _fetch_in_full(self, job: CrawlTask, not_modified: Response) -> Response:
        """Fetch a page whose bytes are the same, so that its new robots header is stored too."""
        response = await fetch_aside(self._crawler, job.url, job.site)
        response.headers.setlistdefault(
            "X-Robots-Tag", not_modified.headers.getlist("X-Robots-Tag")
        )
        return response

    async def _lock_at(
        self, job: CrawlTask, location: str, landing: Response | None
    ) -> Reason | None:
        """Tell whether a redirect leads to a lock, whatever the lock's URL is called."""
        if landing is None:
            is_elsewhere = self._crawl.scope.site_of(normalise(location) or job.url) is None
            return Reason.LOGIN if is_elsewhere and promises_return(location, job.url) else None
        if landing.status != 200:
            return _LOCKS.get(landing.status)
        problem = (await self._read(_body(landing.url, landing))).problem
        return problem if problem in _LOCKS.values() else None

    async def _judge_content(self, outcome: FetchResult, response: Response) -> None:
        job = outcome.job
        body = _body(job.url, response, job.anchor)
        if job.site.render and "html" in body.content_type.lower() and job.kind == UrlKind.PAGE:
            body = await self._render(job, body)
        outcome.etag = _validator(response, "ETag")
        outcome.last_modified = _validator(response, "Last-Modified")
        outcome.body_digest = xxh3_64_intdigest(body.content, hash_text(str(body[2:5]))) >> 1
        if outcome.body_digest == job.body_digest:
            outcome.ending = Disposition.UNCHANGED
            return
        if may_be_listing(body.content, job.kind):
            listing = await asyncio.to_thread(read_listing, job.url, body.content, job.kind)
            if listing:
                self._add_entries(outcome, listing)
                return
        template = self._crawl.session.templates.get(template_key(job.site.id, job.url))
        await self._judge_page(outcome, body, await self._read(body, template))

    async def _judge_page(
        self, outcome: FetchResult, body: RawPage, parsed: PackedDocument
    ) -> None:
        job = outcome.job
        is_outside = job.kind != UrlKind.PAGE and self._crawl.scope.site_of(job.url) is None
        is_document = parsed.file_type != "html" or parsed.problem == Reason.CAPTCHA
        is_stray_picture = parsed.problem == Reason.PICTURE and job.found_by != "picture"
        if job.found_by == "guess":
            outcome.end(State.GONE, Reason.NOT_FOUND)
        elif parsed.problem == Reason.FAULT and (job.is_stored or parsed.file_type == "html"):
            outcome.fail(Reason.FAULT, Message("its parser raised an error"))
        elif parsed.problem == Reason.UNSUPPORTED or is_stray_picture:
            outcome.end(State.SKIPPED, Reason.UNSUPPORTED, body.content_type[:100] or None)
        elif parsed.refresh and parsed.refresh != job.url:
            await self._redirects.record(self._crawl, outcome, parsed.refresh)
        elif is_outside and not is_document:
            is_gate = parsed.problem in (Reason.LOGIN, Reason.RESTRICTED)
            reason = parsed.problem if parsed.problem and is_gate else Reason.OUT_OF_SCOPE
            outcome.end(State.SKIPPED, reason, "a page outside its site's folder")
        elif await self._error_pages.is_soft_404(self._crawl, job, parsed):
            outcome.end(State.GONE, Reason.SOFT_404)
        elif parsed.problem == Reason.CAPTCHA and job.is_stored:
            outcome.fail(Reason.CAPTCHA)
        else:
            outcome.body, outcome.parsed = body, parsed
            outcome.kind = UrlKind.ATTACHMENT if is_outside else UrlKind.PAGE
            outcome.text_digest = hash_text(steady_text(parsed))
            outcome.links = [] if is_outside else _links(job, parsed)

    async def _read(self, body: RawPage, template: Template | None = None) -> PackedDocument:
        return await asyncio.wrap_future(self._crawl.readers.submit(body, template))

    async def _render(self, job: CrawlTask, body: RawPage) -> RawPage:
        if self._browser is None:
            from crawler.downloader.browser import Browser

            self._browser = Browser(self._crawler, self._crawl)
        return await self._browser.render(job, body)

    def _add_entries(self, outcome: FetchResult, listing: Listing) -> None:
        outcome.end(State.SKIPPED, Reason.SITEMAP, listing.cut)
        outcome.kind, outcome.text_digest = listing.kind, outcome.body_digest
        # Pages stand one step from the start. Sitemaps of sitemaps count as redirects do.
        job = outcome.job
        trail = [*job.trail, job.url]
        steps = 0 if job.depth else 1
        for url, kind, title, changed_at in listing.entries:
            found = Outlink(url, None, kind, listing.kind, title, steps, changed_at=changed_at)
            if kind == UrlKind.SITEMAP:
                found.trail, found.priority = trail, job.priority
            if len(found.trail) <= MAX_SITEMAP_NESTING and admit(self._crawl, job, found):
                outcome.found.append(found)

    def _add_sitemaps(self, outcome: FetchResult, named: list[str]) -> None:
        """A start page or a host's home page brings in the sitemaps."""
        job = outcome.job
        if job.depth > 0 and not job.url.endswith(f"//{job.host}/"):
            return
        for url in named or [f"{folder_of(job.url)}sitemap.xml"]:
            found = Outlink(url, None, UrlKind.SITEMAP, "robots.txt" if named else "guess")
            found.steps = 0 if job.depth else 1
            is_admitted = admit(self._crawl, job, found) and not found.refusal
            if is_admitted and not self._crawl.policy.refusal(url, job.site, 1, is_page=False):
                outcome.found.append(found)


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


def _links(job: CrawlTask, parsed: PackedDocument) -> list[LinkRow]:
    links = parsed.links()
    if parsed.nofollow:
        return [(url, anchor, "", True, kind, at) for url, anchor, _, _, kind, at in links]
    if parsed.canonical and parsed.canonical != job.url:
        links.append(Link(parsed.canonical))
    return links
