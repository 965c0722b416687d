"""Traps: addresses that multiply without end while the pages say nothing new."""

import re
from collections import Counter
from typing import Any, NamedTuple

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from crawler.items import Found, Outcome
from crawler.judging.gist import visible_text, without_numbers
from indexer.ledger.scope import Refusal, folder_of
from indexer.reasons import Reason

MAX_SEGMENTS = 24
MAX_REPEATS = 3  # of one folder name in a path, or of one parameter in a query
MAX_DEPTH = 20_000
# Pages in a row, with one shape of address, that repeat earlier pages:
MAX_EQUAL_PAGES = 50  # word for word
MAX_CALENDAR_PAGES = 40  # but for numbers and dates, in a calendar
MAX_CHAINED_PAGES = 1000  # but for numbers, each reached through the one before
MAX_NUMBERED_PAGES = 100_000  # but for numbers, however they are reached
MAX_CALENDAR_DEPTH = 600  # fifty years of months, even if each says something new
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


class TrapMiddleware(BaseSpiderMiddleware):
    """Marks new addresses as traps, by their form and by the page that offers them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_length = crawler.settings.getint("URLLENGTH_LIMIT") or float("inf")
        self._texts: set[tuple[str, int | None]] = set()
        self._streaks: dict[tuple[str, str], _Streak] = {}
        self._nestings: dict[int | None, tuple[str, int]] = {}

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        outcome: Outcome = item
        fresh = [found for found in outcome.found if not found.refusal]
        for found in fresh:
            found.refusal = self._by_form(found.url)
        if outcome.reading and fresh:
            if len(self._texts) > _REMEMBERED:
                for memory in (self._texts, self._streaks, self._nestings):
                    memory.clear()
            self._by_nesting(outcome, fresh)
            self._by_streak(outcome, fresh)
        return outcome

    def _by_form(self, url: str) -> Refusal | None:
        if len(url) > self._max_length:
            return Refusal(Reason.URL_LENGTH, f"{self._max_length} characters")
        path, _, query = url.partition("?")
        segments = path.split("/")[3:]
        if len(segments) > MAX_SEGMENTS:
            return Refusal(Reason.TRAP, f"a path of over {MAX_SEGMENTS} segments")
        for parts in (segments, query.split("&")):
            if len(parts) > MAX_REPEATS:
                repeats = Counter(part for part in parts if not part.isdigit())
                if max(repeats.values(), default=0) > MAX_REPEATS:
                    return Refusal(Reason.TRAP, f"a part repeats over {MAX_REPEATS} times")
        return None

    def _by_nesting(self, outcome: Outcome, fresh: list[Found]) -> None:
        """The same bytes, a third time down one path, have relative links that make it grow."""
        folder = folder_of(outcome.job.url)
        outer, times = self._nestings.setdefault(outcome.body_digest, (folder, 1))
        if folder == outer or not folder.startswith(outer):
            return
        if times == 1:
            self._nestings[outcome.body_digest] = outer, folder.count("/")
        elif folder.count("/") > times:
            for found in fresh:
                if found.url.startswith(folder):
                    found.refusal = Refusal(Reason.TRAP, "a relative link makes the path grow")

    def _by_streak(self, outcome: Outcome, fresh: list[Found]) -> None:
        job, reading = outcome.job, outcome.reading
        assert reading
        shape = _VALUES.sub("0", job.url)
        exact = job.host, outcome.text_digest
        rough = job.host, hash(without_numbers(visible_text(reading)))
        before = self._streaks.get((job.host, shape), _Streak())
        streak = self._streaks[job.host, shape] = _Streak(
            before.equal + 1 if exact in self._texts else 0,
            before.alike + 1 if rough in self._texts else 0,
        )
        self._texts.update((exact, rough))
        if streak.alike < MAX_CALENDAR_PAGES and job.depth < MAX_CALENDAR_DEPTH:
            return
        is_record = _RECORD_ID.search(job.url)
        is_calendar = any(
            _NEXT_PERIOD.fullmatch(found.anchor.strip("<>«» ")) for found in fresh
        ) or (
            not is_record
            and (_CALENDAR_URL.search(job.url) or _CALENDAR_TITLE.search(reading.title))
        )
        if is_calendar:
            cause = "an endless calendar"
        elif streak.equal >= MAX_EQUAL_PAGES:
            cause = f"{MAX_EQUAL_PAGES} equal pages in a row"
        elif not is_record and min(streak.alike, job.depth) >= MAX_CHAINED_PAGES:
            cause = f"a chain of {MAX_CHAINED_PAGES} pages that differ only in numbers"
        elif streak.alike >= MAX_NUMBERED_PAGES:
            cause = f"{MAX_NUMBERED_PAGES} pages that differ only in numbers"
        elif job.depth >= MAX_DEPTH:
            cause = f"over {MAX_DEPTH} links from the start"
        else:
            return
        for found in fresh:
            if _VALUES.sub("0", found.url) == shape or job.depth >= MAX_DEPTH:
                found.refusal = Refusal(Reason.TRAP, cause)
