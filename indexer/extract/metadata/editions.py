"""What ties the editions of a notice or a rule together, and what tells them apart."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from indexer.analysis.numerals import digits_of
from indexer.base.hashing import hash_text

_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)|[一二][九〇○零][〇○零一二三四五六七八九]{2}"
_TITLE_YEAR = re.compile(_YEAR)
_VARYING = re.compile(
    rf"(?:{_YEAR})(?:[-–—~/]\d\d(?!\d))?(?:学年度?|年度?|届|级)?(?:\d\d?月(?:\d\d?日)?)?"
    r"|第?[\d一二三四五六七八九十]+(?:届|次修[订正]|版)"
    r"|(?:第[一二三123]|[春秋夏]季?|[上下本新])学期|[上下]半年|本(?:学年|年度)"
    r"|修[订正改]版?|[新旧]版|版|试行|暂行|(?:管理|实施)(?=(?:暂行)?办法)|已?(?:废止|失效)|现行有?效?"
    r"|关于|做好|开展|印发|[的之]|通知|公告|工作|安排|放假|(?:[有相]关)?事[项宜]|"
    r"\b(?:revised|edition|for|the|of)\b|[\W_]",
    re.IGNORECASE,
)
_DATE = re.compile(r"((?:19|20)\d\d) ?[年./-] ?(\d\d?) ?[月./-] ?(\d\d?)")
_DAY = re.compile(r"(\d\d?)月(\d\d?)日|((?:19|20)\d\d)年(?!\d)")
_SCHOOL_YEAR = re.compile(r"\d{4}[-–—~/](?:\d\d){1,2}(?!\d)")
_REPEALED = re.compile(r"已(?:废止|失效)|[（(【\[](?:废止|失效|repealed)[）)】\]]", re.IGNORECASE)
_SHORTEST_STEM = 3  # or two Han characters, such as 校历, if the title had more
_NOTICE_AHEAD = timedelta(days=45)
_OPENING, _READ = 300, 3000


class Edition(NamedTuple):
    series: int = 0  # hash of the host and of the title without what varies; 0 for none
    day: int = 0  # the ordinal of the day from which it holds; 0 if unknown
    year: int = 0  # the one that it is for; 0 once it is repealed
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
    is_telling = len(stem) + (len(title) > len(stem) + 1 and not stem.isascii()) >= _SHORTEST_STEM
    is_for_next = year and _SCHOOL_YEAR.search(title) and (day + _NOTICE_AHEAD).year > year
    serves = year + bool(is_for_next) if year else day.year + bool(is_ahead)
    return Edition(
        hash_text(f"{host} {stem}") if is_telling else 0,
        day.toordinal(),
        0 if _REPEALED.search(title) else serves,
        year,
        hash_text(repr(sorted(named))) >> 32,
    )


def _last_date(text: str) -> date | None:
    days = []
    for year, month, day in _DATE.findall(text):
        with suppress(ValueError):
            days.append(date(int(year), int(month), int(day)))
    return max(days, default=None)
