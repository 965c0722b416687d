"""Find a query's numbers, dates and phone numbers, and the other ways that pages write them."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import product

from indexer.analysis import numerals
from indexer.analysis.numerals import NUMERALS, ORDINAL, digits_of
from indexer.analysis.tokenizer import COMPACT_DATE
from indexer.search.query.ast import NUMERAL_END, NUMERAL_START
from indexer.search.query.variants import Stretch

_ANY_NUMBER = re.compile(f"[0-9{NUMERALS}]")
_START, _END = r"(?<![a-z0-9])(?<!\d\.)", r"(?![a-z0-9]|\.\d)"
_SMALL = rf"\d\d?|[{NUMERALS}]{{1,3}}"
_WRITTEN_DATE = re.compile(
    rf"""{_START}(?<![{NUMERALS}])(?:(?P<year>\d{{4}}|[{NUMERALS}]{{4}})\ ?年\ ?)?
         (?P<month>{_SMALL})\ ?月(?:\ ?(?P<day>{_SMALL})\ ?[日号])?""",
    re.VERBOSE,
)
_NUMERIC_DATE = re.compile(
    rf"{_START}(?:{COMPACT_DATE}|((?:19|20)\d\d)[-/.](\d\d?)[-/.](\d\d?)){_END}"
)
_TIME = re.compile(rf"{_START}(?<!:)0?(\d):([0-5]\d){_END}")
_PHONE = re.compile(
    rf"{_START}(?:86[- ]?(?=1))?(\d{{3,12}}(?:[- ()—–]{{1,3}}\d{{3,8}}){{,2}}){_END}"
)
_NUMBER = re.compile(
    rf"""(?P<ordinal>{ORDINAL}\ ?)?
         (?:{_START}(?P<digits>(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,12}})(?:\.\d{{1,8}})?){_END}
              (?P<scale>[万亿])?
           |(?!(?<=[{numerals.BEFORE_ONE_IN_WORDS}])一(?![{NUMERALS}]))(?P<han>[{NUMERALS}]+))
         (?:\ ?(?P<counter>{"|".join(numerals.COUNTERS)}))?""",
    re.VERBOSE,
)
_SCALES = {"万": 10**4, "亿": 10**8}
_LARGEST_LONE = 10
_LONGEST_NUMBER = 18  # characters
_CODE = re.compile(r"0\d{3,}|\d\d?\.0")  # 0123 and version 1.0 are no amounts
_YEARS = range(1901, 2100)
_GROUPINGS: dict[int, list[tuple[int, ...]]] = {
    7: [(3,), (4,)],
    8: [(4,)],
    10: [(3, 6), (3, 7), (4, 7)],
    11: [(3, 7), (3,), (4, 7)],
}
"""By a phone number's length, the places at which people part it."""
_AREA_CODE = re.compile(r"0(?:10|2\d|[3-9]\d\d)")


def _guarded(number: str) -> str:
    return NUMERAL_START + number + NUMERAL_END


def _value(number: str | None) -> int:
    """Return 0 for what is missing, or is no number."""
    return int(number if number.isascii() else digits_of(number) or 0) if number else 0


def _month_and_day(month: int, day: int) -> list[str]:
    months, days = ({str(n): 0, f"{n:02}": 0} for n in (month, day))
    han = f"{NUMERAL_START}{numerals.by_value(month)[0]}月{numerals.by_value(day)[0]}"
    starts = [*(f"{m}月{d}" for m, d in product(months, days)), han]
    return [start + counter for counter in "日号" for start in starts]


def _numeric_dates(year: int, month: int, day: int) -> list[str]:
    if not day:  # 2026-5 would be found in 〔2026〕5号
        return [f"{year}{dot}{month:02}" for dot in "-."] + [f"{year}.{month}"]
    return [f"{year}{dot}{month:0{n}}{dot}{day:0{n}}" for dot in "-." for n in (2, 1)]


def _dates(folded: str) -> Iterator[Stretch]:
    for found in _WRITTEN_DATE.finditer(folded):
        year, month, day = map(_value, found.groups())
        if 1 <= month <= 12 and day <= 31:
            if year:
                yield Stretch(*found.span(), _numeric_dates(year, month, day))
            if day:
                yield Stretch(found.start("month"), found.end(), _month_and_day(month, day), True)
    for found in _NUMERIC_DATE.finditer(folded):
        year, month, day = map(int, filter(None, found.groups()))
        if 1 <= month <= 12 and 1 <= day <= 31:
            *in_digits, in_han = (s for s in _month_and_day(month, day) if s.endswith("日"))
            written = [f"{year}年{rest}" for rest in in_digits]
            written += [f"{han}年{in_han[1:]}" for han in numerals.by_digits(str(year))]
            yield Stretch(*found.span(), _numeric_dates(year, month, day) + written, True)


def _times(folded: str) -> Iterator[Stretch]:
    for found in _TIME.finditer(folded):
        yield Stretch(*found.span(), [f"{zero}{found[1]}:{found[2]}" for zero in ("", "0")], True)


def _phones(folded: str) -> Iterator[Stretch]:
    for found in _PHONE.finditer(folded):
        digits = "".join(filter(str.isdigit, found[1]))
        area = code[0] if (code := _AREA_CODE.match(digits)) else ""
        local = digits.removeprefix(area)
        if groupings := _GROUPINGS.get(len(local)):
            parted = [
                "-".join(local[a:b] for a, b in zip((0, *cuts), (*cuts, None), strict=True))
                for cuts in groupings
            ]
            yield Stretch(*found.span(), [digits, *(f"{area}-{one}" for one in (local, *parted))])


def _in_digits(value: Decimal) -> Iterator[str]:
    yield f"{value:f}"
    if value >= 1000:
        whole, dot, fraction = f"{value:,f}".partition(".")
        yield _guarded(whole) if not dot else NUMERAL_START + whole + dot + fraction
    for name, scale in _SCALES.items():
        if value >= scale and value * 100 % scale == 0:
            yield f"{NUMERAL_START}{(value / scale).normalize():f}{name}"


def _spellings(value: Decimal, is_ordinal: bool, counter: str) -> Iterator[str]:
    whole = int(value)
    if value == whole and whole in _YEARS:
        yield from map(_guarded, numerals.by_digits(str(whole)))
        if whole != 2000 and counter in ("", "年", "级", "届", "学年") and not is_ordinal:
            yield str(whole)
            return
    yield from _in_digits(value)
    if value == whole < numerals.LIMIT:
        yield from map(_guarded, numerals.by_value(whole))
        if whole < 10:
            yield f"{whole:02}"
        if whole == 2 and not is_ordinal:
            yield _guarded("两")
        if counter == "元":
            yield _guarded(numerals.in_capitals(whole))


def _numbers(folded: str) -> Iterator[Stretch]:
    for found in _NUMBER.finditer(folded):
        han, ordinal, counter = (
            found["han"],
            ORDINAL * bool(found["ordinal"]),
            found["counter"] or "",
        )
        digits = digits_of(han) if han else found["digits"].replace(",", "")
        if not digits or len(digits) > _LONGEST_NUMBER or _CODE.fullmatch(digits):
            continue
        value = Decimal(digits) * _SCALES.get(found["scale"], 1)
        if found["scale"] and value == int(value):
            value = Decimal(int(value))
        spellings: Iterable[str] = _spellings(value, bool(ordinal), counter)
        if ordinal or (value <= _LARGEST_LONE and counter):
            # What stands beside the number is part of its spelling, and guards that side.
            unneeded = NUMERAL_START * bool(ordinal) + NUMERAL_END * bool(counter)
            spellings = (ordinal + one.strip(unneeded) + counter for one in spellings)
            yield Stretch(*found.span(), list(spellings), bool(ordinal or han))
        elif value > _LARGEST_LONE:
            end = max(found.end("han"), found.end("digits"), found.end("scale"))
            yield Stretch(found.start(), end, list(spellings), bool(han or found["scale"]))


def number_stretches(folded: str) -> list[Stretch]:
    if not _ANY_NUMBER.search(folded):
        return []
    dates = [*_dates(folded), *_times(folded)]
    wholes = [date for date in dates if date.is_one_term]
    others = [
        one
        for one in (*_phones(folded), *_numbers(folded))
        if not any(date.start <= one.start and one.end <= date.end for date in wholes)
    ]
    return dates + others
