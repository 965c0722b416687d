"""Cut plain text into the words that a page must hold."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from indexer.analysis.characters import expression
from indexer.analysis.folding import fold_for_matching
from indexer.analysis.tokenizer import MAX_UNIT_LENGTH, Segmenter, latin_term, latin_units
from indexer.search.query.ast import HAN_OR_LATIN, Pattern, pattern_of
from indexer.search.query.synonyms import Finder
from indexer.search.query.variants import Stretch

_JOINERS = ("-", "_")
_ORDINARY = re.compile("[ 0-9a-z一-鿿]*")
_ORDINARY_RUN = re.compile("([一-鿿]+)|[0-9a-z]+")
"""It finds in ordinary text what HAN_OR_LATIN does, in a third of the time."""
_SCRIPT_RUN = expression(r"([\p{Han}\p{Private_Use}]+)|[^\p{Han}\p{Private_Use}]+")


class Word(NamedTuple):
    start: int
    text: str
    pattern: Pattern
    listed: str  # as the index lists it
    is_stop: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Cutter:
    def __init__(self, segmenter: Segmenter, unknown_words: Finder) -> None:
        self._cut, self._stop_words = segmenter.cut, segmenter.stop_words
        self._unknown_words = unknown_words

    def words(self, folded: str, typed: str, has_han: bool) -> list[Word]:
        """`has_han` tells of the whole query, of which this text may be a part."""
        words, stop_words = [], self._stop_words
        is_ordinary = _ORDINARY.fullmatch(folded)
        matched = fold_for_matching(folded)
        for match in (_ORDINARY_RUN if is_ordinary else HAN_OR_LATIN).finditer(folded):
            start, end = match.span()
            text = match[0]
            if match.lastindex == 1:
                for word in self._cut_han(text) if is_ordinary else self._cut_scripts(text):
                    end = start + len(word)
                    pattern, listed = (matched[start:end],), word[:MAX_UNIT_LENGTH]
                    words.append(Word(start, word, pattern, listed, word in stop_words))
                    start = end
                continue
            # IT部门, vitamin A and PD1728_A_1 hold no stop word.
            is_stop = text in stop_words and not (
                has_han
                or folded[start - 1 : start] in _JOINERS
                or folded[end : end + 1] in _JOINERS
                or (typed[start:end].isupper() and text != "i")
            )
            words.append(Word(start, text, latin_units(text), latin_term(text), is_stop))
        return words

    def _cut_scripts(self, run: str) -> list[str]:
        """Leave kana, Thai and the like whole, as jieba knows none of their words."""
        runs = _SCRIPT_RUN.finditer(run)
        return [word for one in runs for word in (self._cut_han(one[0]) if one[1] else [one[0]])]

    def _cut_han(self, run: str) -> list[str]:
        """Cut as pages are cut, but keep whole the words that have synonyms, and part a question
        word from its verb, as in 怎么用."""
        if self._unknown_words.may_find(run):
            edges = {0, *accumulate(map(len, self._cut(run, False)))}
            for at, word in self._unknown_words.find(run):
                if {at, end := at + len(word)} <= edges:  # 重大创新 holds no 大创
                    return [*self._cut_han(run[:at]), word, *self._cut_han(run[end:])]
        words: list[str] = self._cut(run)
        return [part for word in words for part in self._parts(word)] if "么" in run else words

    def _parts(self, word: str) -> Sequence[str]:
        is_question = len(word) == 3 and word[1] == "么" and word[:2] in self._stop_words
        return (word[:2], word[2]) if is_question and word not in self._stop_words else (word,)


def overlapping(words: Sequence[Word], start: int, end: int) -> range:
    """Return the indexes of the words that have any of these characters."""
    found = [n for n, word in enumerate(words) if word.start < end and start < word.end]
    return range(found[0], found[-1] + 1) if found else range(0)


def join_words(words: list[Word], folded: str, stretches: Sequence[Stretch]) -> None:
    """Make one word of each stretch that is one term, such as 第38条."""
    for stretch in stretches:
        if stretch.is_one_term and len(row := overlapping(words, stretch.start, stretch.end)) > 1:
            start = words[row[0]].start
            text = folded[start : words[row[-1]].end]
            listed = text.replace(" ", "")[:MAX_UNIT_LENGTH]
            words[row.start : row.stop] = [Word(start, text, pattern_of(text), listed, False)]
