"""Write plainly what cannot be folded one character for one.

㎡ is two characters and ⑫ a number of its own, a Hangul syllable may come as its letters, and the
○ of 二○二五 is a zero only there. Pages and queries are spelt out first, and then folded.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import unicodedata2

from indexer.analysis.characters import ACCENT, CODE_POINTS, code_points, members, text_of
from indexer.base.arrays import Array, ranges, starts_of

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
    lengths: Array  # for each character as it was given, how many it became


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
    """Do the same for much text at once. Return None if it is plain already.

    A stretch's first character becomes all of its new text, and the others become nothing.
    """
    kinds = _rules().kinds.take(points)
    is_sign = kinds == _IRREGULAR
    is_sign[1:] |= (kinds[1:] == _ZERO) & (kinds[:-1] == _HAN_DIGIT)
    if not is_sign.any():
        return None
    lengths, firsts, texts = np.ones(len(points), np.intp), [], []
    for found in _stretches(text_of(points), is_sign.nonzero()[0]):
        firsts.append(found.start())
        texts.append(_plainly(found))
        lengths[found.start() : found.end()] = 0
    lengths[firsts] = [len(text) for text in texts]
    spelt = points.repeat(lengths)
    spelt[ranges(starts_of(lengths)[firsts], lengths[firsts])] = code_points("".join(texts))
    return SpeltOut(spelt, lengths)
