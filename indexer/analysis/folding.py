"""Fold case, width, accents and script, one character for one, so that offsets never move."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import chain

import numpy as np

from indexer.base.arrays import Array

HAN_RANGES = (
    (0x3005, 0x3007),  # 々〆〇
    (0x3041, 0x30FA),  # kana and Hangul have no spaces either, so they are matched as Han is
    (0x30FC, 0x312F),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xAC00, 0xD7A3),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)
HAN = "".join(f"{chr(low)}-{chr(high)}" for low, high in HAN_RANGES)
"""The same, for a character class."""

SILENT = "\xad"
"""What every invisible character folds to. It parts nothing."""
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff" + "".join(
    map(chr, chain(range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0)))  # variation selectors
)
INVISIBLE = re.compile(f"[{SILENT}{_INVISIBLE}]")

# Each is a variant of its partner in some words only (乾燥, but 乾坤). Folding them would spoil
# the words in which they are right, so they stay, and are merely matched as their partners.
_ALIKE = {"乾": "干", "著": "着", "覆": "复", "瞭": "了", "藉": "借", "徵": "征", "夥": "伙"}

_ALPHABETS = (
    range(0x2600),
    range(0x3000, 0x3040),
    range(0xFE10, 0xFE70),
    range(0xFF00, 0xFFF0),
    range(0x1D400, 0x1D800),
)
_RADICALS = range(0x2E80, 0x2FD6)  # PDFs often give these in place of the characters
_FEW_CHARACTERS = 32
_REMEMBERED = 20_000
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ", "İ": "i"}


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(points: Array) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")


def _plain(character: str) -> str:
    if character.isspace():
        return "\n" if character == "\n" else " "
    if unicodedata.category(character) == "No":  # ①2026 is not 12026
        return character
    parts = unicodedata.normalize("NFKD", character)
    base = parts[0].lower()
    is_accented = all("\u0300" <= mark <= "\u036f" for mark in parts[1:])
    if is_accented and len(base) == 1 and base != " ":
        return _STROKED.get(base, base)
    return character.lower()[0]


@cache
def _folded_by_code_point() -> Array:
    from opencc import OpenCC

    table = np.arange(0x110000, dtype=np.uint32)
    others = "".join(map(chr, chain(*_ALPHABETS, _RADICALS, range(0xF900, 0xFB00))))
    table[code_points(others)] = code_points("".join(map(_plain, others)))
    table[code_points(_INVISIBLE)] = ord(SILENT)
    table[0xD800:0xE000] = 0xFFFD

    han = np.arange(0x3400, 0xA000, dtype=np.uint32)
    simplified = np.arange(0x110000, dtype=np.uint32)
    one_to_a_line = "\n".join(text_of(han))  # alone, so that no phrase sways a character
    kept = code_points("".join(_ALIKE) + "么")  # which Taiwan's table takes for 幺
    for table_name in ("t2s", "tw2s"):
        step = np.arange(0x110000, dtype=np.uint32)
        step[han] = code_points(OpenCC(table_name).convert(one_to_a_line))[::2]
        step[kept] = kept
        simplified = step[simplified]
    folded: Array = simplified[simplified[table]]
    return folded


@cache
def _alike_by_code_point() -> Array:
    table = np.arange(0x110000, dtype=np.uint32)
    table[code_points("".join(_ALIKE))] = code_points("".join(_ALIKE.values()))
    return table


def fold_points(points: Array) -> Array:
    return _folded_by_code_point().take(points)


def alike_points(folded: Array) -> Array:
    """Return folded code points as they are matched, with part-time variants made one."""
    return _alike_by_code_point().take(folded)


class _Translation(dict[int, int]):
    """The same tables for `str.translate`, which is quicker than arrays on a few characters."""

    def __init__(self, *steps: Callable[[Array], Array]) -> None:
        self._steps = steps

    def __missing__(self, point: int) -> int:
        if len(self) > _REMEMBERED:
            self.clear()
        self[point] = translated = int(self._of_points(np.array([point]))[0])
        return translated

    def _of_points(self, points: Array) -> Array:
        for step in self._steps:
            points = step(points)
        return points

    def __call__(self, text: str) -> str:
        if len(text) <= _FEW_CHARACTERS:
            return text.translate(self)
        return text_of(self._of_points(code_points(text)))


fold: Callable[[str], str] = _Translation(fold_points)
fold_for_matching: Callable[[str], str] = _Translation(fold_points, alike_points)
