"""The words that stand for other words: the operator's, and the vocabulary that ships.

A line is `a, b, c`, where each finds the others, or `a, b => c, d`, where a or b also finds c and
d. What the operator says of a word replaces all else that is known of it, so `a =>` says that it
has no synonyms.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from operator import add
from typing import NamedTuple

from indexer.analysis.folding import fold
from indexer.analysis.spelling_out import spell_out
from indexer.analysis.tokenizer import Segmenter
from indexer.search.query.ast import Pattern, is_han, pattern_of
from indexer.search.query.variants import Stretch

MAX_SYNONYMS = 32
"""Of one word. Later ones in its group are not searched for."""

Lookup = Callable[[str], Sequence[str] | None]
"""Gives the synonyms of the text that has this name."""

_SUBJECTS, _SPELLINGS = ("campus", "government", "law", "everyday"), "spellings"
_LONGEST_UNCUT = 3


@lru_cache(1 << 12)
def pattern_of_synonym(text: str) -> Pattern:
    return pattern_of(fold(spell_out(text)))


def name_of(text: str) -> str:
    """Return what a text is looked up by, which is the same however it is spaced or inflected."""
    return "".join(pattern_of(fold(spell_out(text))))


class Learnt(NamedTuple):
    """Synonyms that come from the site's pages."""

    starts: frozenset[str]  # the first two characters of each name
    of: Callable[[str], list[str]]


class Entry(NamedTuple):
    typed: list[str]
    found: list[str]


def _entry(line: str) -> Entry:
    sides = [[*filter(None, map(str.strip, side.split(",")))] for side in line.split("=>")]
    return Entry(sides[0], sides[-1])


def _lines(subject: str) -> list[str]:
    text = (files(__package__) / "vocabulary" / f"{subject}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def shipped_entries(holding: str = "") -> list[Entry]:
    lines = (line for subject in (*_SUBJECTS, _SPELLINGS) for line in _lines(subject))
    return [_entry(line) for line in lines if fold(holding) in fold(line)]


def _table(lines: Iterable[str]) -> dict[str, tuple[str, ...]]:
    table: dict[str, tuple[str, ...]] = {}
    for typed, found in map(_entry, lines):
        for name in filter(None, map(name_of, typed)):
            texts = dict.fromkeys([*table.get(name, ()), *found[: MAX_SYNONYMS + 1]])
            table[name] = tuple(texts)[: MAX_SYNONYMS + 1]  # one of them may be the word itself
    return table


@cache
def _shipped() -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    """Return the synonyms, and the spellings."""
    synonyms = (line for subject in _SUBJECTS for line in _lines(subject))
    return _table(synonyms), _table(_lines(_SPELLINGS))


class Finder:
    """Finds any of some Han words, each of two characters or more, in uncut text."""

    def __init__(self, words: Iterable[str]) -> None:
        self._by_start: dict[str, list[str]] = {}
        for word in sorted(words, key=len, reverse=True):
            self._by_start.setdefault(word[:2], []).append(word)
        self._starts = frozenset(self._by_start)

    def may_find(self, text: str) -> bool:
        return not self._starts.isdisjoint(map(add, text, text[1:]))

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        for at in range(len(text) - 1):
            for word in self._by_start.get(text[at : at + 2], ()):
                if text.startswith(word, at):
                    yield at, word
                    break


class Synonyms:
    def __init__(self, segmenter: Segmenter, lines: Iterable[str], with_vocabulary: bool) -> None:
        own = _table(lines)
        shipped, spellings = _shipped() if with_vocabulary else ({}, {})
        self.of: Lookup = (shipped | own).get
        self._own = own
        self._spellings = {word: group for word, group in spellings.items() if own.get(word) != ()}
        self._spelt_otherwise = Finder(self._spellings)

        def is_unknown_word(name: str) -> bool:
            is_short = is_han(name) and 1 < len(name) <= _LONGEST_UNCUT
            is_plain = is_short and segmenter.stop_words.isdisjoint(name)
            return is_plain and len(segmenter.cut(name, False)) == len(name)

        self.unknown_words = Finder(filter(is_unknown_word, shipped | own))
        """Those that jieba lacks, and so would cut at random: 保研, 挂科."""
        self._starts = frozenset(name[:2] for name in (*shipped, *own, *spellings))

    def may_apply(self, han: str, learnt: Learnt | None) -> bool:
        """Whether any part of this unspaced text may have a synonym or another spelling."""
        starts = [*han, *map(add, han, han[1:])]
        is_learnt = learnt is not None and not learnt.starts.isdisjoint(starts)
        return is_learnt or not self._starts.isdisjoint(starts)

    def with_learnt(self, learnt: Learnt) -> Lookup:
        def lookup(name: str) -> Sequence[str] | None:
            known = self.of(name)
            if name[:2] not in learnt.starts or name in self._own:
                return known
            return [*(known or ()), *learnt.of(name)] or None

        return lookup

    def spelling_stretches(self, folded: str) -> list[Stretch]:
        if not self._spelt_otherwise.may_find(folded):
            return []
        found = self._spelt_otherwise.find(folded)
        return [Stretch(at, at + len(word), self._spellings[word]) for at, word in found]
