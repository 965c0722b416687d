"""Write plainly what cannot be folded one character for one.

㎡ is two characters and ⑫ a number of its own, a Hangul syllable may come as its letters, and the
○ of 二○二五 is a zero only there. Pages and queries are spelt out first, and then folded.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import unicodedata2

from indexer.analysis.characters import ACCENT, CODE_POINTS, code_points, members, text_of
from indexer.base.arrays import Array, with_zero

_APART = "·"
"""Punctuation, which keeps ①2026 from reading as 12026 and Hitman™ as one word."""
_HAN_DIGITS, _ZEROS = "一二三四五六七八九", "○◯OoＯｏΟ0０"
_RAISED = r"[\p{No}&&\p{Decomposition_Type=Super}]"
_LOWERED = r"[\p{No}&&\p{Decomposition_Type=Sub}]"
_IRREGULAR, _HAN_DIGIT, _ZERO = 1, 2, 3

_compatible = partial(unicodedata2.normalize, "NFKC")


class _Rules(NamedTuple):
    stretch: re.Pattern[str]
    sign: re.Pattern[str]  # a text without it has no such stretch
    kinds: Array  # by code point


@cache
def _rules() -> _Rules:
    def is_spelt_out(character: str) -> bool:
        plain, category = _compatible(character), unicodedata2.category(character)
        is_regular = len(plain) == 1 and category not in ("No", "Nl", "So")
        return not is_regular and any(map(str.isalnum, plain))

    compatible = members(r"[\p{NFKC_QC=No}--\p{Radical}]")
    raised, lowered = members(_RAISED), members(_LOWERED)
    single = "".join(filter(is_spelt_out, compatible))
    tails = members(rf"[\p{{NFC_QC=Maybe}}--{ACCENT}]")
    tails += "".join(one for one in compatible if _compatible(one)[0] in tails)
    kinds = np.zeros(CODE_POINTS, np.uint8)
    for kind, some in ((_IRREGULAR, single + tails), (_HAN_DIGIT, _HAN_DIGITS), (_ZERO, _ZEROS)):
        kinds[code_points(some)] = kind
    stretch = re.compile(
        rf"""(?P<zeros>(?<=[{_HAN_DIGITS}])[{_ZEROS}]{{1,3}}(?=[{_HAN_DIGITS}年]))
            |(?P<index>[{raised}]+|[{lowered}]+)
            |(?P<syllable>\w?[{tails}]{{1,8}})
            |[{single}]""",
        re.VERBOSE,
    )
    # One range stands for all that lie beyond the first plane, as `re` tries those one by one.
    early = "".join(one for one in single + tails if one <= "\uffff")
    sign = re.compile(f"[{early}{_HAN_DIGITS}\U00010000-\U0010ffff]")
    return _Rules(stretch, sign, kinds)


def _plainly(found: re.Match[str]) -> str:
    plain: str = _compatible(found[0])
    if found["zeros"]:
        return "〇" * len(plain)
    if found["index"]:  # H₂O is H2O, but 10² is not 102
        start, end = found.span()
        before, after = found.string[start - 1 : start], found.string[end : end + 1]
        return _APART * before.isdigit() + plain + _APART * after.isdecimal()
    if found["syllable"] or unicodedata2.category(found[0])[0] in "LM":
        return plain
    return _APART + plain + _APART


def spell_out(text: str) -> str:
    rules = _rules()
    return rules.stretch.sub(_plainly, text) if rules.sign.search(text) else text


class SpeltOut(NamedTuple):
    points: Array
    given: Array  # a row for each stretch: where it started and ended
    spelt: Array  # and where it starts and ends now

    def moved(self, offsets: Array) -> Array:
        """Return where these offsets in the given text are now."""
        passed = self.given[:, 1].searchsorted(offsets, "right")
        shifts = with_zero(self.spelt[:, 1] - self.given[:, 1])
        limits = np.append(self.spelt[:, 1], len(self.points))
        moved: Array = np.minimum(offsets + shifts[passed], limits[passed])
        return moved

    def as_given(self, values: Array, of_stretch: Callable[[int, int, int], Any]) -> Array:
        """Turn a value for each character into one for each that was given. `of_stretch` gives
        those of a stretch, from where it starts and ends now and how long it was."""
        pieces: list[Array] = []
        done = 0
        lengths = np.diff(self.given).ravel().tolist()
        for (start, end), length in zip(self.spelt.tolist(), lengths, strict=True):
            pieces += (values[done:start], np.array(of_stretch(start, end, length), values.dtype))
            done = end
        return np.concatenate([*pieces, values[done:]])


def _stretches(text: str, offsets: Array) -> Iterator[re.Match[str]]:
    """Yield the stretches that take in these offsets, without reading the text between them."""
    match, end = _rules().stretch.match, 0
    for offset in offsets.tolist():
        if offset > end and (found := match(text, offset - 1)):
            end = found.end()
            yield found
        if offset >= end and (found := match(text, offset)):
            end = found.end()
            yield found


def spell_out_points(points: Array) -> SpeltOut | None:
    """Do the same for much text at once. Return None if it is plain already."""
    kinds = _rules().kinds.take(points)
    signs = kinds.nonzero()[0]
    is_zero = (kinds[signs] == _ZERO) & (kinds[signs - 1] == _HAN_DIGIT)
    signs = signs[is_zero | (kinds[signs] == _IRREGULAR)]
    if not (stretches := [*_stretches(text_of(points), signs)] if len(signs) else []):
        return None
    pieces: list[Array] = []
    done = 0
    for found in stretches:
        pieces += (points[done : found.start()], code_points(_plainly(found)))
        done = found.end()
    spelt = np.cumsum([len(piece) for piece in pieces]).reshape(-1, 2)
    given = np.array([found.span() for found in stretches])
    return SpeltOut(np.concatenate([*pieces, points[done:]]), given, spelt)
