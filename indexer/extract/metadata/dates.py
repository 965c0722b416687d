"""The day a page was published, from its metadata, its text or its URL; None when unsure."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta

from indexer.extract.model.document import Style, TextBlock

_META_NAMES = (
    "article:published_time", "datepublished", "pubdate", "publishdate", "publish_date",
    "firstpublishedtime", "og:published_time", "og:release_date", "citation_publication_date",
    "dc.date.issued", "dcterms.issued", "dc.date", "date",
)  # fmt: skip
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"((?:{'|'.join(_MONTHS)}))[a-z]{{0,6}}\.?"
_YEAR = r"((?:19|20)\d\d)"
_NUMERIC = re.compile(
    rf"(?<![\d.]){_YEAR} ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?日|(?!\d)|(?=\d\d:))"
)
_MONTH_FIRST = re.compile(rf"\b{_MONTH} (\d\d?)(?:st|nd|rd|th)?,? {_YEAR}\b", re.IGNORECASE)
_DAY_FIRST = re.compile(rf"\b(\d\d?)(?:st|nd|rd|th)? {_MONTH},? {_YEAR}\b", re.IGNORECASE)
_HAN_NUMERALS = re.compile(
    r"二[〇○零O0][〇○零O0一二三四五六七八九]{2}年[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}日"
)
_HAN_DIGITS = str.maketrans("〇○零O一二三四五六七八九", "0000123456789")
_HAS_YEAR = re.compile(r"20\d\d|19\d\d|二[〇○零O0]")
_IN_URL = re.compile(rf"[/_t-]{_YEAR}[/-]?(\d\d)[/-]?(\d\d)(?=[/_.-]|$)|/{_YEAR}/(\d\d?)/(\d\d?)/")
_LINKED_DATA = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_SAYS_PUBLISHED = re.compile(
    r"(?:(?:发布|发表|发稿|发文|發[布佈表]|添加|录入)(?:时间|時間|日期|于|於)?"
    r"|published|posted)(?: on| at)?[\s:：】\]]*$",
    re.IGNORECASE,
)
_SAYS_DATE = re.compile(r"(?:^|[\s|【\[(（])(?:时间|時間|日期|date)[\s:：】\]]+$", re.IGNORECASE)
# A part of each phrase or clock time that can vouch for a date; far quicker to rule out.
_CUE = re.compile(r"[发發添录时時源作编浏点阅期:]|ublish|osted|[Dd]ate|UBLISH|OSTED|DATE|[Bb]y ")
_BYLINE = re.compile(r"来源|來源|作者|编辑|浏览|点击|阅读|\b[Bb]y [A-Z]")
_ISSUER = re.compile(r"\w{1,30}(?:[处處局院部室厅廳]|中心|政府|公司|大学|学校|委员会)")
_CLOCK = re.compile(r"\s*\d\d:\d\d(?!\s*[-–—~至到])")
_OF_AN_EVENT = re.compile(r"时间|時間|截止|开始|举行|地点|[于於至，。]")
_PROSE = re.compile(r"""["“”「=]|(?<!\w)['‘]|(?<![aApP]\.[mM])[.!?！？]$|(?:\b[a-z]+,? ){4}""")
_ENDS_CLAUSE = re.compile(r"[，。；、,;.]\s*$")
_LEADS_TO_DATE = re.compile(
    r"(?:[于於为為自从從至到在是，、（(：:]|\b(?:on|by|from|to|until|before|after|is))$"
)
_FOLLOWS_DATE = re.compile(r"\s*(?:[，。；、）至]|[之以]?[前后後起止]|\d\d?[:：时点])")
_WRAPPED_CHARS = 20
_LINE_CHARS = 120
_EDGE_BLOCKS = 400  # a date line stands near the top, a signature near the end


def parse_date(text: str) -> date | None:
    """Return the first date in a short text, unless it is impossible or in the future."""
    found = _find(text)
    return found[0] if found else None


def published(
    url: str,
    blocks: Sequence[TextBlock],
    meta: Mapping[str, str] | None = None,
    script: str = "",
    is_thread: bool = False,
    code: Callable[[], str] = str,
) -> date | None:
    """`code` gives the text of the page's code samples. It is called only for a dated line."""
    for name in _META_NAMES if meta else ():
        if meta and name in meta and (day := parse_date(meta[name])):
            return day
    if day := _only([parse_date(text) for text in _LINKED_DATA.findall(script)]):
        return day
    stated, bare = _in_text(blocks, code)
    if is_thread and stated == sorted(stated):  # replies come in order; a board's topics do not
        stated = stated[:1]
    return _only(stated) or _in_url(url) or (None if stated or len(bare) > 2 else _only(bare))


def _only(days: Sequence[date | None]) -> date | None:
    """Many dates of one kind are a list of other pages."""
    return days[0] if len(set(days)) == 1 else None


def _in_text(blocks: Sequence[TextBlock], code: Callable[[], str]) -> tuple[list[date], list[date]]:
    """Return the dates said to be of publication, and those on a byline or a line of their own."""
    stated: list[date] = []
    bare: list[date] = []
    if len(blocks) > 2 * _EDGE_BLOCKS:
        blocks = [*blocks[:_EDGE_BLOCKS], *blocks[-_EDGE_BLOCKS:]]
    previous, last_visible = "", Style.H3
    for text, style, _, anchors in blocks:
        if style > last_visible:
            continue
        has_year = len(text) >= 8 and ("20" in text or "19" in text or "年" in text)
        is_listed = anchors or len(bare) > 2  # then its date is another page's, unless vouched for
        if not has_year or (is_listed and not (_CUE.search(text) or _CUE.search(previous[-12:]))):
            previous = text
            continue
        lines = [text] if "\n" not in text else text.rstrip().split("\n")
        for n in range(len(lines)) if len(lines) < 5 else (0, 1, len(lines) - 2, len(lines) - 1):
            line = lines[n]
            if 8 <= len(line) <= _LINE_CHARS and _HAS_YEAR.search(line) and (found := _find(line)):
                day, start, end = found
                if line in code():
                    continue
                before = line[:start] if start else previous[-12:]
                is_byline = _BYLINE.search(line) and not line.endswith(("。", "."))
                if _SAYS_PUBLISHED.search(before) or (is_byline and _SAYS_DATE.search(before)):
                    stated.append(day)
                elif (
                    is_byline
                    or (len(lines) == 1 and _is_time_stamp(line, start, end, previous))
                    or (
                        not anchors
                        and _stands_alone(line, start, end, previous)
                        and not _is_wrapped(lines, n)
                    )
                ):
                    bare.append(day)
        previous = text
    return stated, bare


def _is_time_stamp(line: str, start: int, end: int, previous: str) -> bool:
    """Whether a date has a clock time, and no sentence or quotation around it."""
    if not _CLOCK.match(line, end) or _OF_AN_EVENT.search(f"{previous[-4:]} {line}"):
        return False
    return not _PROSE.search(f"{line[:start]}|{line[end:]}")


def _stands_alone(line: str, start: int, end: int, previous: str) -> bool:
    """Whether a date has nothing beside it but a clock time, its issuer or the word "date"."""
    before = line[:start].strip()
    if re.search(r"[^\W\d]", line[end:]) or (not before and previous.endswith((":", "："))):
        return False
    return (
        not before
        or bool(_ISSUER.fullmatch(before))
        or bool(_SAYS_DATE.match(line[:start]) and "日期" in before)
    )


def _is_wrapped(lines: list[str], n: int) -> bool:
    """Whether a line is only the part of a sentence that did not fit on the line above."""
    if n == 0:
        return False
    above, below = lines[n - 1].strip(), "".join(lines[n + 1 : n + 2])
    if _ENDS_CLAUSE.search(lines[n]) or _LEADS_TO_DATE.search(above) or _FOLLOWS_DATE.match(below):
        return True
    is_unfinished = len(above) >= _WRAPPED_CHARS and not _ENDS_CLAUSE.search(above)
    return bool(below) and is_unfinished and not _ISSUER.search(above.rstrip("）)")[-4:])


def _find(text: str) -> tuple[date, int, int] | None:
    if found := _NUMERIC.search(text):
        year, month, day = map(int, found.groups())
    elif found := _MONTH_FIRST.search(text):
        year, month, day = int(found[3]), _month(found[1]), int(found[2])
    elif found := _DAY_FIRST.search(text):
        year, month, day = int(found[3]), _month(found[2]), int(found[1])
    elif found := _HAN_NUMERALS.search(text):
        year, month, day = map(_han_number, re.split("[年月]", found[0][:-1]))
    else:
        return None
    valid = _past_day(year, month, day)
    return (valid, found.start(), found.end()) if valid else None


def _month(name: str) -> int:
    return _MONTHS.index(name.lower()) + 1 if name.isascii() else 0


def _han_number(text: str) -> int:
    tens, ten, ones = text.translate(_HAN_DIGITS).partition("十")
    digits = (tens or "1") + (ones or "0") if ten else tens
    return int(digits) if digits.isdecimal() else 0


def _in_url(url: str) -> date | None:
    found = _IN_URL.search(url.partition("?")[0])
    return _past_day(*(int(part) for part in found.groups() if part)) if found else None


def _past_day(year: int, month: int, day: int) -> date | None:
    try:
        value = date(year, month, day)
    except ValueError:
        return None
    return value if value <= datetime.now(UTC).date() + timedelta(days=1) else None
