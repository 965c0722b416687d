"""Traps: URLs that multiply without end while the pages say nothing new."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from crawler.context import CrawlContext
from crawler.items import FetchResult, Outlink
from crawler.responses.text_digest import whole_text, without_numbers
from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, folder_of
from indexer.ledger.scope import Refusal, matches_any

MAX_SEGMENTS = 24
MAX_REPEATS = 3  # folder names in a path, or parameters in a query, that it already has
MAX_DEPTH = 20_000
MAX_HOSTS = 5000  # of one site, in one run: a wildcard name server has names without end
# Pages in a row, with one shape of URL, that:
MAX_EQUAL_PAGES = 50  # repeat earlier pages word for word
MAX_EMPTY_MONTHS = 40  # repeat them but for numbers and dates, in a calendar
MAX_IDLE_MONTHS = 120  # lead to nothing but more of a calendar
MAX_CHAINED_PAGES = 1000  # repeat them but for numbers, each reached through the one before
MAX_NUMBERED_PAGES = 100_000  # repeat them but for numbers, however they are reached
MAX_CALENDAR_DEPTH = 1200
_REMEMBERED = 100_000

_VALUES = re.compile(r"(?<==)[^&]*|[0-9a-f]{16,}|-?\d+")
_RECORD_ID = re.compile(r"[?&]\w*id=", re.IGNORECASE)
_CALENDAR_URL = re.compile(
    r"calendar|rili|\bcal\b|%E6%97%A5%E5%8E%86|[?&_/](?:year|month|week|day|date|ym)[=/]"
    r"|[?&][ymd]=-?\d|[=/](?:19|20|21)\d\d[-/]\d\d?(?:[-/]\d\d?)?/?(?:$|&)",
    re.IGNORECASE,
)
_CALENDAR_TITLE = re.compile(
    r"[日月校][历曆]|日程|calendar|^\W*\d+\s*年\s*\d+\s*月\W*$", re.IGNORECASE
)
_NEXT_PERIOD = re.compile(
    r"[上下前后後]一?[个個]?[月周週天日年]|(?:next|prev\w*) (?:month|week|day)", re.IGNORECASE
)


class _Streak(NamedTuple):
    equal: int = 0
    alike: int = 0
    idle: int = 0


class TrapMiddleware(BaseSpiderMiddleware):
    """Marks new URLs as traps, by their form and by the page that offers them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl = CrawlContext.of(crawler)
        self._max_length = crawler.settings.getint("URLLENGTH_LIMIT") or float("inf")
        self._hosts: defaultdict[int | None, set[str]] = defaultdict(set)
        self._texts: set[tuple[str, int | None]] = set()
        self._wordings: set[tuple[str, int]] = set()
        self._streaks: dict[tuple[str, str], _Streak] = {}
        self._nestings: dict[int | None, tuple[str, int]] = {}

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        result: FetchResult = item
        fresh = [found for found in result.found if not (found.refusal or self._is_exempt(found))]
        for found in fresh:
            found.refusal = self._by_form(found.url) or self._by_host(found)
        if result.parsed and fresh:
            for memory in (self._texts, self._wordings, self._streaks, self._nestings):
                if len(memory) > _REMEMBERED:
                    memory.clear()
            self._by_nesting(result, fresh)
            self._by_streak(result, fresh)
        return result

    def _is_exempt(self, found: Outlink) -> bool:
        site = self._crawl.scope.sites.get(found.site_id or 0)
        return site is not None and bool(site.no_trap) and matches_any(site.no_trap, found.url)

    def _by_form(self, url: str) -> Refusal | None:
        if len(url) > self._max_length:
            return Refusal(
                Reason.URL_LENGTH, Message("%(count)s characters", count=self._max_length)
            )
        path, _, query = url.partition("?")
        segments = path.split("/")[3:]
        if len(segments) > MAX_SEGMENTS:
            return Refusal(
                Reason.TRAP, Message("a path of over %(count)s segments", count=MAX_SEGMENTS)
            )
        for parts in (segments, query.split("&")):
            if len(parts) > MAX_REPEATS:
                names = [part for part in parts if not part.isdigit()]
                if len(names) - len(set(names)) > MAX_REPEATS:
                    return Refusal(
                        Reason.TRAP,
                        Message("over %(count)s of its parts are repeats", count=MAX_REPEATS),
                    )
        return None

    def _by_host(self, found: Outlink) -> Refusal | None:
        hosts, host = self._hosts[found.site_id], authority_of(found.url)
        if len(hosts) < MAX_HOSTS:
            hosts.add(host)
        return (
            None
            if host in hosts
            else Refusal(Reason.TRAP, Message("over %(count)s hosts", count=MAX_HOSTS))
        )

    def _by_nesting(self, result: FetchResult, fresh: list[Outlink]) -> None:
        """The same bytes, a third time down one path, have relative links that make it grow."""
        folder = folder_of(result.task.url)
        outer, second_level = self._nestings.setdefault(result.body_digest, (folder, 0))
        if folder == outer or not folder.startswith(outer):
            return
        if not second_level:
            self._nestings[result.body_digest] = outer, folder.count("/")
        elif folder.count("/") > second_level:
            for found in fresh:
                if found.url.startswith(folder):
                    found.refusal = Refusal(
                        Reason.TRAP, Message("a relative link makes the path grow")
                    )

    def _by_streak(self, result: FetchResult, fresh: list[Outlink]) -> None:
        task, parsed = result.task, result.parsed
        assert parsed
        shape = _shape(task.url)
        is_record = bool(_RECORD_ID.search(task.url))
        is_calendar = any(_is_next_period(found, shape) for found in fresh) or (
            not is_record
            and bool(_CALENDAR_URL.search(task.url) or _CALENDAR_TITLE.search(parsed.title))
        )

        def continues(found: Outlink) -> bool:
            return _shape(found.url) == shape or bool(
                is_calendar and _CALENDAR_URL.search(found.url)
            )

        text = task.host, result.text_digest
        wording = task.host, hash(without_numbers(whole_text(parsed)))
        before = self._streaks.get((task.host, shape), _Streak())
        streak = self._streaks[task.host, shape] = _Streak(
            before.equal + 1 if text in self._texts else 0,
            before.alike + 1 if wording in self._wordings else 0,
            before.idle + 1 if is_calendar and all(map(continues, fresh)) else 0,
        )
        self._texts.add(text)
        self._wordings.add(wording)
        if cause := _cause(streak, task.depth, is_calendar=is_calendar, is_record=is_record):
            for found in fresh:
                if continues(found) or task.depth >= MAX_DEPTH:
                    found.refusal = Refusal(Reason.TRAP, cause)


def _shape(url: str) -> str:
    return _VALUES.sub("0", url)


def _is_next_period(found: Outlink, shape: str) -> bool:
    return bool(_NEXT_PERIOD.fullmatch(found.anchor.strip("<>«» "))) and _shape(found.url) == shape


def _cause(streak: _Streak, depth: int, *, is_calendar: bool, is_record: bool) -> str | None:
    is_barren = streak.alike >= MAX_EMPTY_MONTHS or streak.idle >= MAX_IDLE_MONTHS
    if is_calendar and (is_barren or depth >= MAX_CALENDAR_DEPTH):
        return Message("an endless calendar")
    if streak.equal >= MAX_EQUAL_PAGES:
        return Message("%(count)s equal pages in a row", count=MAX_EQUAL_PAGES)
    if not is_record and min(streak.alike, depth) >= MAX_CHAINED_PAGES:
        return Message(
            "a chain of %(count)s pages that differ only in numbers", count=MAX_CHAINED_PAGES
        )
    if streak.alike >= MAX_NUMBERED_PAGES:
        return Message("%(count)s pages that differ only in numbers", count=MAX_NUMBERED_PAGES)
    if depth >= MAX_DEPTH:
        return Message("over %(count)s links from the start", count=MAX_DEPTH)
    return None
