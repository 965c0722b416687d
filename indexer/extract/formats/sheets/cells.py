"""Writes a cell's number as its format shows it, in Excel for simplified Chinese."""

import calendar
import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from indexer.analysis import numerals
from indexer.extract.formats.numbering import han_digits, han_number

# ECMA-376, 18.8.30. A file names these by number alone.
_BUILT_IN = {
    "0": [1],
    "0.00": [2],
    "#,##0": [3, 5, 6, 37, 38, 41, 42],
    "#,##0.00": [4, 7, 8, 39, 40, 43, 44],
    "0%": [9],
    "0.00%": [10],
    "yyyy/m/d": [14],
    "d-mmm-yy": [15],
    "d-mmm": [16],
    "mmm-yy": [17],
    "h:mm AM/PM": [18],
    "h:mm:ss AM/PM": [19],
    "h:mm": [20],
    "h:mm:ss": [21],
    "yyyy/m/d h:mm": [22],
    "yyyy年m月": [27, 36, 50, 52, 57],
    "m月d日": [28, 29, 51, 53, 54, 58],
    "m-d-yy": [30],
    "yyyy年m月d日": [31],
    "h时mm分": [32],
    "h时mm分ss秒": [33],
    "上午/下午h时mm分": [34, 55],
    "上午/下午h时mm分ss秒": [35, 56],
    "mm:ss": [45, 47],
    "[h]:mm:ss": [46],
}
BUILT_IN_FORMATS = {number: code for code, numbers in _BUILT_IN.items() for number in numbers}

_SYSTEM_FORMATS = {
    "[$-f800]": "yyyy年m月d日",
    "[$-x-sysdate]": "yyyy年m月d日",
    "[$-f400]": "h:mm:ss",
}
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|g/通用格式|am/pm|上午/下午|y+|m+|d+|h+|s+|a{3,4}'
    r"|[#0?,.]*[#0?][#0?,.]*|.",
    re.IGNORECASE | re.DOTALL,
)
_OF_TIME = re.compile(r"y+|m+|d+|h+|s+|a{3,4}|\[h+\]|am/pm|上午/下午")
_DIGITS = re.compile(r"[#0?,.]*[#0?][#0?,.]*")
_GENERAL = ("general", "g/通用格式", "@")
_CURRENCY = re.compile(r"\[\$([^-\]]*)")
_EPOCHS = datetime(1899, 12, 30), datetime(1904, 1, 1)  # noqa: DTZ001
_LAST_DAY = 2_950_000
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_FORMAT_CHARS = 255


def shown_number(value: float, code: str, from_1904: bool = False) -> str:
    """A fraction, an exponent or a date out of range is written as a plain number."""
    if not math.isfinite(value):
        return ""
    sections = _sections(code[:_FORMAT_CHARS])
    own = 1 if value < 0 else 2 if value == 0 else 0  # each may have a section of its own
    tokens = sections[own if own < len(sections) else 0]
    keys = [token.lower() for token in tokens]
    if any(map(_OF_TIME.fullmatch, keys)):
        is_in_range = 0 <= value < _LAST_DAY
        return _moment(value, tokens, keys, from_1904) if is_in_range else _general(value)
    patterns = list(filter(_DIGITS.fullmatch, tokens))
    if len(patterns) > 1:
        return _general(value)
    sign = "-" * (value < 0 and len(sections) == 1)
    size = abs(value) * 100 ** min(keys.count("%"), 1)
    return sign + "".join(
        _in_numerals(_general(size), keys)
        if key in _GENERAL
        else _fixed(size, key)
        if patterns == [key]
        else _literal(token)
        for token, key in zip(tokens, keys, strict=True)
    )


@lru_cache(256)
def _sections(code: str) -> list[list[str]]:
    code = next((ours for mark, ours in _SYSTEM_FORMATS.items() if mark in code.lower()), code)
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # A last section with "@" is for text, and one with a condition is not chosen by sign.
    if len(sections) > 1 and "@" in sections[-1]:
        sections.pop()
    return sections[-1:] if re.search(r"\[[<>=]", code) else sections


def _general(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() and abs(value) < 1e20 else f"{value:.11g}"


def _in_numerals(number: str, keys: list[str]) -> str:
    """[DBNum1] asks for 一百零五, and [DBNum2] for 壹佰零伍."""
    if {"[dbnum1]", "[dbnum2]"}.isdisjoint(keys) or not re.fullmatch(r"\d{1,12}(\.\d+)?", number):
        return number
    write = numerals.in_capitals if "[dbnum2]" in keys else lambda n: numerals.by_value(n)[0]
    whole, dot, fraction = number.partition(".")
    return write(int(whole)) + dot + "".join(write(int(digit)) for digit in fraction)


def _fixed(value: float, pattern: str) -> str:
    digits = pattern.rstrip(",")  # each comma at the end divides by a thousand
    whole, _, fraction = digits.partition(".")
    exact = Decimal(f"{value:.15g}").scaleb(-3 * (len(pattern) - len(digits)))
    if not exact.is_finite():
        return ""
    rounded = exact.quantize(Decimal(1).scaleb(-min(len(fraction), 30)), context=_ROUNDING)
    before, _, after = format(rounded, ",f" if "," in whole else "f").partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + f".{after}" * bool(after)


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if currency := _CURRENCY.match(token):
        return currency[1]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], "")


def _moment(value: float, tokens: list[str], keys: list[str], from_1904: bool) -> str:
    moment = _EPOCHS[from_1904] + timedelta(seconds=round(value * 86_400))
    is_han = "[dbnum1]" in keys
    fields = [n for n, key in enumerate(keys) if _OF_TIME.fullmatch(key)]
    letters = "".join(keys[n].lstrip("[")[0] for n in fields)
    is_twelve_hour = "am/pm" in keys or "上午/下午" in keys
    numbers = {
        "d": moment.day,
        "m": moment.month,
        "h": (moment.hour - 1) % 12 + 1 if is_twelve_hour else moment.hour,
        "s": moment.second,
        "[": int(value * 24),
    }
    weekday = "一二三四五六日"[moment.weekday()]
    write_year: Callable[[int], str] = han_digits if is_han else str
    names = {
        "am/pm": "AM" if moment.hour < 12 else "PM",
        "上午/下午": "上午" if moment.hour < 12 else "下午",
        "aaa": weekday,
        "aaaa": f"星期{weekday}",
        "ddd": calendar.day_abbr[moment.weekday()],
        "dddd": calendar.day_name[moment.weekday()],
        "mmm": calendar.month_abbr[moment.month],
        "mmmm": calendar.month_name[moment.month],
    }
    parts = list(map(_literal, tokens))
    for place, n in enumerate(fields):
        key = keys[n]
        if key in names:
            parts[n] = names[key]
        elif key[0] == "y":
            parts[n] = write_year(moment.year)[-2 if len(key) < 3 else 0 :]
        else:
            beside = f" {letters} "[place : place + 3]
            is_minute = beside.startswith("hm") or beside.endswith("ms")
            number = moment.minute if is_minute else numbers[key[0]]
            width = min(len(key.strip("[]")), 2)
            parts[n] = han_number(number) if is_han else f"{number:0{width}}"
    return "".join(parts)
