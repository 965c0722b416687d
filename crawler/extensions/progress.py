"""A progress bar and a closing summary, in place of Scrapy's log."""

import asyncio
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter

from crawler.context import CrawlContext, went_idle
from crawler.extensions.summary import CrawlSummary, sum_up
from indexer.admin.reports.advice import rendering
from indexer.base.reasons import Reason, State
from indexer.base.urls import readable

_BAR_SECONDS = 0.2
_LINE_SECONDS = 30
_SHOWN = 10


class QuietLogFormatter(LogFormatter):
    """An item holds a whole page, so it is never logged."""

    def scraped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        return None

    dropped = scraped  # type: ignore[assignment]


class Progress:
    """The last component to close: it also lets go of the database."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = CrawlContext.of(crawler)
        self._began = time.monotonic()
        self._progress: asyncio.Task[None] | None = None
        self._has_reported = False
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._idle, went_idle)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        has_bar = sys.stderr.isatty() and not self._crawl.options.forever
        self._progress = asyncio.create_task(self._show_bar() if has_bar else self._show_lines())

    async def _show_bar(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
            task = bar.add_task("Crawling")
            while True:
                done = self._crawl.results.total()
                stage = "Indexing" if self._crawl.throttle.is_closed else "Crawling"
                total = done + self._crawl.waiting
                bar.update(task, description=stage, completed=done, total=total, refresh=True)
                await asyncio.sleep(_BAR_SECONDS)

    async def _show_lines(self) -> None:
        shown = 0
        while True:
            await asyncio.sleep(_LINE_SECONDS)
            if (done := self._crawl.results.total()) > shown:
                shown = done
                _say(f"Fetched {done:,}; {self._crawl.waiting:,} queued.")

    async def _idle(self) -> None:
        if self._crawl.session.is_stopped:
            _say("Crawling was stopped in the console, and waits until it is started there.")
        elif not self._has_reported and self._crawl.results:
            self._has_reported = True
            self._tell(await self._sum_up(), "finished")

    async def _close(self, reason: str) -> None:
        crawl = self._crawl
        if self._progress:
            self._progress.cancel()
            with suppress(asyncio.CancelledError):
                await self._progress
        try:
            has_failed = crawl.failure is not None
            if has_failed:
                _say(f"Error: {crawl.failure}")
            elif not crawl.options.forever:
                has_failed = self._tell(await self._sum_up(), reason)
            self._crawler.stats.set_value("finish_reason_error", has_failed)
        finally:
            await crawl.ask(crawl.session.close)

    async def _sum_up(self) -> CrawlSummary:
        frontier = self._crawl.session
        return await self._crawl.ask(
            sum_up, frontier.conn, list(frontier.seeds.sites), frontier.began_at
        )

    def _tell(self, summary: CrawlSummary, reason: str) -> bool:
        """Print the summary, or the one line of a failure. Return whether anything failed."""
        if summary.has_failed:
            others = len(summary.unreached) - 1
            _say(f"Error: {summary.unreached[0]}" + (f"; nor {others} more" if others else ""))
            return True
        for line in [*self._lines(summary, reason), *self._crawl.session.seeds.notices]:
            _say(line)
        for kept in summary.kept:
            _say(
                f"Error: {kept.host} is in trouble: {kept.pages:,} pages have turned bad together"
                f" ({kept.cause}). They are kept as they were, and tried again within the hour."
                f" If they are gone for good: zhusou site confirm {kept.site_id}"
            )
        if summary.faults:
            others = len(summary.faults) - 1
            more = f"; the same for {others:,} more" if others else ""
            _say(f"Error: {summary.faults[0]}{more}. Stored versions stay.")
        return bool(summary.kept or summary.faults)

    def _lines(self, summary: CrawlSummary, reason: str) -> Iterator[str]:
        status, results = summary.status, self._crawl.results
        if not status.sites:
            yield "There is nothing to crawl. Give a URL, or use `zhusou site add`."
            return
        verb = "Fetched" if reason == "finished" else "Stopped after fetching"
        yield (
            f"{verb} {results.total():,} in {time.monotonic() - self._began:.1f} s:"
            f" {results['STORED']:,} stored, {results['UNCHANGED']:,} unchanged,"
            f" {results['FAILED']:,} failed. {status.pages:,} pages are searchable."
        )
        missing = [each for each in status.reasons if each.state != State.INDEXED]
        for each in missing[:_SHOWN]:
            yield f"{each.count:>9,}  {each.state}: {each.reason}"
        yield from (line[0].upper() + line[1:] for line in summary.unreached[:_SHOWN])
        troubles = [trouble for site in status.sites for trouble in site.troubles]
        down = [each for each in troubles if each.reason != Reason.NO_PAGES and not each.kept_pages]
        for trouble in down[:_SHOWN]:
            yield f"Flagged: {trouble.host}: {trouble.reason}"
        for site in [site for site in status.sites if site.advice][:_SHOWN]:
            yield f"Flagged: {readable(site.url)} has no searchable page: {site.advice}."
        scope = self._crawl.scope
        rendered = {site.id for site in scope.sites.values() if site.render}
        for site in status.sites:
            has_shells = any(each.reason == Reason.SCRIPT_SHELL for each in site.reasons)
            if has_shells and not site.advice and site.id not in rendered:
                yield f"Some pages are built by script: {rendering(site.url)}."
                break
        if hosts := [
            host for host, _ in self._crawl.left_out.most_common() if not scope.has_host(host)
        ]:
            named = ", ".join(readable(f"http://{host}")[7:] for host in hosts[: 3 * _SHOWN])
            more = f" and {len(hosts) - 3 * _SHOWN} more" if len(hosts) > 3 * _SHOWN else ""
            yield f"Linked sibling hosts that were left out: {named}{more}."
            yield "`zhusou site add '*.DOMAIN'` takes a whole domain."


def _say(line: str) -> None:
    """Print one line. It may quote a server, whose control characters must not reach a terminal."""
    print(
        "".join(char if char.isprintable() else " " for char in line), file=sys.stderr, flush=True
    )
