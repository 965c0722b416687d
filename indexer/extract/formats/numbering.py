"""The automatic numbers of a word processor's lists, written as the page shows them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

HAN_DIGITS = "〇一二三四五六七八九"
_PLACEHOLDER = re.compile(r"%([1-9])")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def han_number(number: int) -> str:
    """Write a number below ten thousand as it is counted: 十一, 一百零五."""
    if not 0 < number < 10_000:
        return str(number)
    digits = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    text = "".join(
        HAN_DIGITS[int(digit)] + unit if digit != "0" else "零" for digit, unit in digits
    )
    return re.sub("^一十", "十", re.sub("零+", "零", text).strip("零"))


def han_digits(number: int) -> str:
    """Write a number digit by digit: 二〇二五."""
    return "".join(HAN_DIGITS[int(digit)] for digit in str(number))


def _roman(number: int) -> str:
    text = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text


def _from_series(series: str) -> Callable[[int], str]:
    return lambda number: series[number - 1] if 0 < number <= len(series) else str(number)


_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_CAPITAL_HAN = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
_MARKERS: dict[str, Callable[[int], str]] = {
    "lower_alpha": _from_series(_LETTERS),
    "upper_alpha": _from_series(_LETTERS.upper()),
    "lower_roman": lambda number: _roman(min(number, 3999)),
    "upper_roman": lambda number: _roman(min(number, 3999)).upper(),
}
# Each with its names in DOCX, and its codes in DOC (MSONFC, in [MS-OSHARED]).
_EAST_ASIAN: list[tuple[Callable[[int], str], str]] = [
    (han_number, "chineseCounting 37 chineseCountingThousand 39 japaneseCounting 11"),
    (han_number, "taiwaneseCounting 33 taiwaneseCountingThousand 35"),
    (han_digits, "ideographDigital 10 taiwaneseDigital 36 koreanDigital2 44"),
    (
        lambda number: han_number(number).translate(_CAPITAL_HAN),
        "chineseLegalSimplified 38 ideographLegalTraditional 34",
    ),
    (_from_series("甲乙丙丁戊己庚辛壬癸"), "ideographTraditional 30"),
    (_from_series("子丑寅卯辰巳午未申酉戌亥"), "ideographZodiac 31"),
    (_from_series("①②③④⑤⑥⑦⑧⑨⑩"), "decimalEnclosedCircle 18 decimalEnclosedCircleChinese 28"),
]
_NUMERALS = {name: write for write, names in _EAST_ASIAN for name in names.split()}


class Level(NamedTuple):
    """How a document numbers one level of one of its lists."""

    depth: int
    template: str  # such as "第%1条"
    numerals: str  # the name or code of its format


def plain_label(marker: str, number: int) -> str:
    return "" if marker == "bullet" else f"{_MARKERS.get(marker, str)(number)}."


class Numbering:
    """anydoc writes every East Asian number in Arabic digits. The document's levels undo that."""

    def __init__(self, levels: Iterable[Level] = ()) -> None:
        self._levels: dict[str, list[Level]] = defaultdict(list)
        for level in levels:
            if len(_PLACEHOLDER.findall(level.template)) == 1:
                self._levels[_PLACEHOLDER.sub("%", level.template).strip()].append(level)

    def as_shown(self, label: str, depth: int) -> str:
        """Where two lists of a document look alike but for their numerals, the digits stay."""
        if not (number := re.search("[0-9]{1,4}", label)):
            return label
        levels = self._levels.get(label.replace(number[0], "%", 1).strip(), [])
        levels = [level for level in levels if level.depth == depth] or levels
        numerals = {_NUMERALS.get(level.numerals, str)(int(number[0])) for level in levels}
        return label.replace(number[0], numerals.pop(), 1) if len(numerals) == 1 else label
