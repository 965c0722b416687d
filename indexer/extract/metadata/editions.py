"""What ties the editions of a notice or a rule together, and what tells them apart."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from indexer.analysis.numerals import digits_of
from indexer.base.hashing import hash_text

_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)|[一二][九〇○零][〇○零一二三四五六七八九]{2}"
_TITLE_YEAR = re.compile(_YEAR)
_VARYING = re.compile(
    rf"(?:{_YEAR})(?:[-–—~/]\d\d(?!\d))?(?:学年度?|年度?|届|级)?(?:\d\d?月(?:\d\d?日)?)?"
    r"|第?[\d一二三四五六七八九十]+(?:届|次修[订正]|版)"
    r"|修[订正改]版?|[新旧]版|版|试行|暂行|已?(?:废止|失效)|现行有?效?"
    r"|关于|做好|开展|印发|[的之]|通知|公告|工作|有关事[项宜]|\b(?:revised|edition|for|the|of)\b|[\W_]",
    re.IGNORECASE,
)
_DATE = re.compile(r"((?:19|20)\d\d) ?[年./-] ?(\d\d?) ?[月./-] ?(\d\d?)")
_DAY = re.compile(r"(\d\d?)月(\d\d?)日|((?:19|20)\d\d)年(?!\d)")
_SHORTEST_STEM = 3
_OPENING, _READ = 300, 3000


class Edition(NamedTuple):
    series: int = 0  # hash of the host and of the title without what varies; 0 for none
    day: int = 0  # the ordinal of the day from which it holds; 0 if unknown
    year: int = 0  # the one that it is for
    title_year: int = 0  # the first that its title names, or 0
    dates: int = 0  # hash of the dates that its text names, which a repost leaves as they are


def edition_of(
    host: str, title: str, text: str, published: date | None, *, is_rule: bool
) -> Edition:
    """A rule dates from the last day that its opening lines name, whenever it was put online."""
    year = int(digits_of(found[0]) or 0) if (found := _TITLE_YEAR.search(title)) else 0
    day = (is_rule and _last_date(text[:_OPENING])) or published or (year and date(year, 1, 1))
    if not day:
        return Edition()
    own = published and (str(published.month), str(published.day), "")
    named = {one for one in _DAY.findall(text, 0, _READ) if one != own}
    # December's notice is often for the next year.
    is_ahead = published and not is_rule and f"{day.year + 1}年" in text[:_READ]
    stem = _VARYING.sub("", title).lower()
    series = hash_text(f"{host} {stem}") if len(stem) >= _SHORTEST_STEM else 0
    return Edition(
        series,
        day.toordinal(),
        year or day.year + bool(is_ahead),
        year,
        hash_text(repr(sorted(named))) >> 32,
    )


def _last_date(text: str) -> date | None:
    days = []
    for year, month, day in _DATE.findall(text):
        with suppress(ValueError):
            days.append(date(int(year), int(month), int(day)))
    return max(days, default=None)
