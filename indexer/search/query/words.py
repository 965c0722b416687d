"""Cut plain text into the words that a page must hold."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from indexer.analysis.characters import expression
from indexer.analysis.folding import fold_for_matching
from indexer.analysis.tokenizer import MAX_UNIT_LENGTH, Segmenter, latin_term, latin_units
from indexer.search.query.ast import HAN_OR_LATIN, Pattern, pattern_of
from indexer.search.query.variants import Stretch

_JOINERS = ("-", "_")
_KNOWN_TO_JIEBA = re.compile("[一-鿿]+")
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


def _cut_han(segmenter: Segmenter, run: str) -> list[str]:
    """Cut as pages are cut, but leave kana, Thai and the like whole, as jieba knows none of their
    words, and part a question word from its verb, as in 怎么用."""
    if not _KNOWN_TO_JIEBA.fullmatch(run):
        runs = _SCRIPT_RUN.finditer(run)
        words = [word for one in runs for word in (segmenter.cut(one[0]) if one[1] else [one[0]])]
    else:
        words = segmenter.cut(run)
    if "么" not in run:
        return words
    stop_words = segmenter.stop_words
    return [
        part
        for word in words
        for part in (
            (word[:2], word[2])
            if len(word) == 3
            and word[1] == "么"
            and word[:2] in stop_words
            and word not in stop_words
            else (word,)
        )
    ]


def cut_words(segmenter: Segmenter, folded: str, typed: str, has_han: bool) -> list[Word]:
    """`has_han` tells of the whole query, of which this text may be a part."""
    words, stop_words = [], segmenter.stop_words
    for match in HAN_OR_LATIN.finditer(folded):
        start, end = match.span()
        text = match[0]
        if match.lastindex == 1:
            for word in _cut_han(segmenter, text):
                pattern, listed = (fold_for_matching(word),), word[:MAX_UNIT_LENGTH]
                words.append(Word(start, word, pattern, listed, word in stop_words))
                start += len(word)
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
