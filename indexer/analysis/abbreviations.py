"""Find the abbreviations that a text defines, and those that people would make of titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from typing import NamedTuple

from indexer.analysis.folding import fold
from indexer.analysis.title_parts import title_parts
from indexer.analysis.tokenizer import Segmenter

_LONGEST_NAME = 30
_LONGEST_ROW = 4  # words
_NAMES = 2  # that one abbreviation may stand for
_BODIES = "院部处所室办局厅委会校馆系"
_DEFINITION = r"""(?P<says>[以下文中统統一并均]{,5}[简簡][称稱][为為]?|以?下[称稱])?
    [:：]?\ ?[“"《「]?(?P<short>[一-鿿]{2,7}|[A-Z]{2,8})[”"》」]?(?(says)[)）,，。]|[)）])"""
_IN_BRACKETS = re.compile(f"[(（]{_DEFINITION}", re.VERBOSE)
_AFTER_COMMA = re.compile(f"[,，](?=以?下?[简簡称稱]){_DEFINITION}", re.VERBOSE)
_NAME_BACKWARDS = re.compile(r"[”\"》」 ]?(?:([一-鿿]+)|((?:[a-z]+[ -])+[a-z]+))")
_HAN_RUN = re.compile("[一-鿿]{4,}")


class Abbreviation(NamedTuple):
    short: str
    full: str
    definition: str = ""  # the words that define it; none if it was made from a title

    @property
    def is_distinct(self) -> bool:
        """Whether it is unlikely to be anything else: 研工部 or 计院, but not 高建."""
        return len(self.short) > 2 or self.short[-1] == self.full[-1] in _BODIES


def _is_made_from(short: str, full: str) -> bool:
    characters = iter(full)
    return short[0] == full[0] and short not in full and all(one in characters for one in short)


def _full_name(short: str, before: str, is_declared: bool, segmenter: Segmenter) -> str | None:
    """Return the end of the text before a bracket that the abbreviation in it stands for."""
    if not (name := _NAME_BACKWARDS.match(before[::-1])):
        return None
    if name[2]:
        words = re.split("[ -]", name[2][::-1])
        rows = (words[n:] for n in reversed(range(len(words))))
        for row in rows:
            if short == "".join(word[0] for word in row if word not in segmenter.stop_words):
                return " ".join(row)
        return None
    words = segmenter.cut(han := name[1][::-1])
    ends = [han[-length:] for length in accumulate(map(len, reversed(words)))]
    if not short.isascii():
        return next((full for full in ends if _is_made_from(short, full)), None)
    # Nothing shows where the name starts, and one that is too long does no harm.
    stop = next((n for n, word in enumerate(reversed(words)) if word in segmenter.stop_words), None)
    return ends[:stop][:_LONGEST_ROW][-1] if is_declared and ends[:stop][1:] else None


def defined_in(text: str, segmenter: Segmenter) -> Iterator[Abbreviation]:
    """Yield each 研究生工作部（以下简称研工部）, 研究生工作部（研工部） and Common Room (CR)."""
    with_commas = _AFTER_COMMA.finditer(text) if "简称" in text or "簡稱" in text else ()
    for found in chain(_IN_BRACKETS.finditer(text), with_commas):
        short, says = fold(found["short"]), fold(found["says"] or "")
        before = fold(text[max(found.start() - 2 * _LONGEST_NAME, 0) : found.start()])
        full = _full_name(short, before, bool(says), segmenter)
        if full and (len(full) <= _LONGEST_NAME or full.isascii()):
            yield Abbreviation(short, full, " ".join(filter(None, (full, says, short))))


def _shortenings(words: list[str]) -> set[str]:
    """Each word gives its first character. The last may give its last, both, or itself."""
    heads, last = "".join(word[0] for word in words[:-1]), words[-1]
    tails = {last[0], last[0] + last[-1]} | ({last[-1]} & set(_BODIES))
    return {heads + tail for tail in tails | ({last} if len(words) > 2 else set())}


def made_from_titles(titles: Iterable[str], segmenter: Segmenter) -> Iterator[Abbreviation]:
    """Shorten each name that is a whole part of a folded title, or is in several titles."""
    counts: Counter[tuple[str, ...]] = Counter()
    for title in titles:
        parts = title_parts(title)
        for run in set(_HAN_RUN.findall(title)):
            words = segmenter.cut(run)
            for length in range(2, _LONGEST_ROW + 1):
                counts.update(zip(*(words[n:] for n in range(length)), strict=False))
            if run in parts and 1 < len(words) <= _LONGEST_ROW:
                counts[tuple(words)] += 1
    names: defaultdict[str, list[str]] = defaultdict(list)
    for row, count in counts.most_common():
        if count < 2:
            break
        if min(map(len, row[:-1])) > 1 and segmenter.stop_words.isdisjoint(row):
            for short in _shortenings(list(row)):
                names[short].append("".join(row))
    for short, fulls in names.items():
        if len(segmenter.cut(short, False)) > 1:  # or it is a word with a meaning of its own
            made = (Abbreviation(short, full) for full in fulls[:_NAMES] if short not in full)
            yield from made
