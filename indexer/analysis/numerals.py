"""Han numerals: their values, their spellings, and where they start and end in a text."""

import re
from functools import cache

import numpy as np

from indexer.analysis.characters import CODE_POINTS, code_points
from indexer.base.arrays import Array

DIGITS = "零一二三四五六七八九"
NUMERALS = DIGITS + "十百千万亿〇两廿卅壹贰叁肆伍陆柒捌玖拾佰仟"
ORDINAL = "第"
_SHORT_COUNTERS = (
    "个位名人次届期号级年月日天周岁季条款项章节编篇册卷页版批轮类等楼层栋幢室区门路线元倍折组班队"
    "份张套件种本家所台星孩胎寸米教中院舍小"
)
COUNTERS = ("食堂", "学分", "学年", "学期", "分钟", "点钟", "公里", "单元", *_SHORT_COUNTERS)
"""A lone numeral is a number only before one of these, or in an ordinal: 一般 is none."""
BEFORE_ONE_IN_WORDS = "统唯惟同单专划之万逐不"
"""After these, 一 ends a word and counts nothing."""
LIMIT = 10**12

_POWERS = {"亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
_PLAIN = str.maketrans(
    dict(zip("〇两壹贰叁肆伍陆柒捌玖拾佰仟", "零二一二三四五六七八九十百千", strict=True))
    | {"廿": "二十", "卅": "三十"}
)
_FINANCIAL = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
_TO_DIGITS = str.maketrans(DIGITS, "0123456789")
_FROM_DIGITS = str.maketrans("0123456789", DIGITS)
_PAIRS = [re.compile(f"(?<![十零])二(?=[{powers}])") for powers in ("千万亿", "百千万亿")]


def _in_full(value: int) -> str:
    for name, power in _POWERS.items():
        if value >= power:
            count, rest = divmod(value, power)
            zero = "零" * (rest * 10 < power)
            return _in_full(count) + name + (zero + _in_full(rest) if rest else "")
    return DIGITS[value]


def _sum_of(numeral: str) -> int:
    for name, power in _POWERS.items():
        count, found, rest = numeral.partition(name)
        if found:
            return (_sum_of(count) or 1) * power + _sum_of(rest)
    return DIGITS.index(numeral[-1]) if numeral else 0


def digits_of(numeral: str) -> str | None:
    """Return 38 for 三十八 and 2025 for 二〇二五, but None for 三四, 千万 or 十四五."""
    plain = numeral.translate(_PLAIN)
    if (digits := plain.translate(_TO_DIGITS)).isascii():
        return digits if len(digits) != 2 and "两" not in numeral[len(digits) == 1 :] else None
    value = _sum_of(plain)
    is_right = value < LIMIT and _in_full(value) in (plain, "一" * plain.startswith("十") + plain)
    return str(value) if is_right else None


def by_value(value: int) -> list[str]:
    """Return the usual ways to write a number below LIMIT with 十, 百 and so on."""
    full = _in_full(value)
    usual = full[1:] if full.startswith("一十") else full
    with_pairs = [pair.sub("两", usual) for pair in _PAIRS]
    return list(dict.fromkeys([usual, *with_pairs, usual.replace("零", "〇")]))


def in_capitals(value: int) -> str:
    """Return a sum of money as contracts write it."""
    return _in_full(value).translate(_FINANCIAL)


def by_digits(digits: str) -> list[str]:
    """Return the ways to write a year."""
    written = digits.translate(_FROM_DIGITS)
    return list(dict.fromkeys([written.replace("零", "〇"), written]))


_NUMERAL, _COUNTER, _ORDINAL, _ENDS_IN_ONE = 1, 2, 4, 8


@cache
def _roles() -> Array:
    roles = np.zeros(CODE_POINTS, np.uint8)
    roles[code_points(NUMERALS)] |= _NUMERAL
    roles[code_points("".join(counter[0] for counter in COUNTERS))] |= _COUNTER
    roles[ord(ORDINAL)] |= _ORDINAL
    roles[code_points(BEFORE_ONE_IN_WORDS)] |= _ENDS_IN_ONE
    return roles


def han_numeral_edges(points: Array, is_joined: Array) -> tuple[Array, Array]:
    """Return which of these Han characters start a numeral, and which end one.

    Lone numerals are common, so they are given only the edges that a query can ask for.
    """
    roles = _roles().take(points)
    at = (roles & _NUMERAL).nonzero()[
        0
    ]  # the last character joins none, so -1 and the end are safe
    before = roles[at - 1] * is_joined[at - 1]
    after = roles.take(at + 1, mode="clip") * is_joined[at]
    is_in_word = (before & _ENDS_IN_ONE != 0) & (points[at] == ord("一")) & (after & _NUMERAL == 0)
    is_first = (before & _NUMERAL == 0) & (after & (_NUMERAL | _COUNTER) != 0) & ~is_in_word
    is_last = (after & _NUMERAL == 0) & (before & (_NUMERAL | _ORDINAL) != 0)
    return at[is_first], at[is_last]


def digit_group_edges(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Return which of these words start a number such as 1,234,567 or 1.5万, and which end one."""

    def is_digit(offsets: Array) -> Array:
        found: Array = points.take(offsets, mode="clip") - np.uint32(ord("0")) < 10
        return found

    numbers = is_digit(starts).nonzero()[0]
    ends = ends[numbers]
    following = points[ends]
    goes_on = (following == ord(",")) & ~is_digit(ends + 4)
    goes_on &= is_digit(ends + 1) & is_digit(ends + 2) & is_digit(ends + 3)
    is_later_group = np.roll(goes_on, 1)
    is_scaled = (following == ord("万")) | (following == ord("亿"))
    return numbers[(goes_on | is_scaled) & ~is_later_group], numbers[is_later_group & ~goes_on]
