"""The index's common words and short titles, by spelling and by sound."""

import math
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from indexer.analysis.pinyin import blurred, syllables
from indexer.analysis.tokenizer import segmenter_for
from indexer.base.arrays import Array
from indexer.search.query.ast import is_han
from indexer.search.reader.view import View
from indexer.store.copy import read_bytes

_LETTERS_COMPARED = 24


class _Sorted:
    """Finds the numbers of the lines that have a key. Empty keys are left out."""

    def __init__(self, keys: list[str]) -> None:
        order = sorted([n for n, key in enumerate(keys) if key], key=keys.__getitem__)
        self._keys, self._numbers = [keys[n] for n in order], np.array(order, np.int32)

    def between(self, first: str, last: str) -> Array:
        return self._numbers[bisect_left(self._keys, first) : bisect_right(self._keys, last)]


def _letter_sets(words: list[str]) -> Array:
    """Return a bit for each letter that each of these ASCII words has."""
    letters = np.array(words, f"S{_LETTERS_COMPARED}").view(np.uint8).reshape(-1, _LETTERS_COMPARED)
    sets = np.ones(len(words), np.uint32)  # the bit of the padding
    for column in letters.T:
        sets |= np.uint32(1) << (column & 31)
    return sets


class WordList:
    """One section of the vocabulary. Lines are numbered from the most common."""

    def __init__(self, lines: str) -> None:
        fields = lines.replace("\n", "\t").split("\t") if lines else []
        self.spellings = fields[1::4]
        pairs = zip(fields[0::4], self.spellings, strict=True)
        self.terms = [spelling if term == spelling else term for term, spelling in pairs]
        self.page_counts = list(map(int, fields[2::4]))
        self._spaced_pinyin = "\n".join(fields[3::4])

    @cached_property
    def number_of_term(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    @cached_property
    def pinyin(self) -> list[str]:
        return self._spaced_pinyin.replace(" ", "").split("\n")

    @cached_property
    def _by_blurred(self) -> _Sorted:
        return _Sorted(blurred(self._spaced_pinyin.replace(" ", "")).split("\n"))

    @cached_property
    def _by_spelling(self) -> _Sorted:
        return _Sorted(self.spellings)

    @cached_property
    def _by_initials(self) -> _Sorted:
        letters = np.frombuffer(f"\n{self._spaced_pinyin}".encode(), np.uint8)
        is_kept = (letters[:-1] <= ord(" ")) | (letters[1:] == ord("\n"))
        return _Sorted(letters[1:][is_kept].tobytes().decode().split("\n"))

    @cached_property
    def _latin(self) -> tuple[Array, Array, Array]:
        """The numbers of the English words, and the letters of their spellings and stems."""
        numbers = [n for n, word in enumerate(self.spellings) if word.isascii() and word.isalpha()]
        spellings, stems = ([of[n] for n in numbers] for of in (self.spellings, self.terms))
        return np.array(numbers, np.int32), _letter_sets(spellings), _letter_sets(stems)

    def spelt(self, spelling: str) -> list[int]:
        numbers: list[int] = self._by_spelling.between(spelling, spelling).tolist()
        return numbers

    def homophones(self, pinyin: str) -> list[int]:
        """Return the lines that sound about so, the most common first."""
        sound = blurred(pinyin)
        numbers: list[int] = self._by_blurred.between(sound, sound).tolist()
        return numbers

    def like(self, word: str, stem: str, slips: int) -> list[int]:
        """Return the English words whose letters allow them to be so few slips away."""
        numbers, *known = self._latin
        is_near = np.zeros(len(numbers), bool)
        for theirs, ours in zip(known, _letter_sets([word, stem]), strict=True):
            differing = theirs ^ ours
            lacking, extra = np.bitwise_count(differing & ours), np.bitwise_count(differing & ~ours)
            is_near |= np.maximum(lacking, extra) <= slips
        near: list[int] = numbers[is_near].tolist()
        return near

    def completions(self, prefix: str, count: int) -> list[int]:
        """Return the most common lines that start so: first those that are just that."""
        exact, longer = [], []
        for index in (self._by_spelling, self._by_initials)[: 1 + prefix.isascii()]:
            exact += index.between(prefix, prefix)[:count].tolist()
            longer += np.sort(index.between(prefix, prefix + "\U0010ffff"))[:count].tolist()
        if prefix.isascii():
            sound = blurred(prefix)
            exact += [n for n in self.homophones(prefix) if self.pinyin[n] == prefix]
            alike = np.sort(self._by_blurred.between(sound, sound + "~")).tolist()
            longer += islice((n for n in alike if self.pinyin[n].startswith(prefix)), count)
        return list(dict.fromkeys([*sorted(exact)[: count // 2], *sorted(longer)]))[:count]


class Lists(NamedTuple):
    id: int | None  # of the row in `word_list`
    words: WordList
    characters: WordList  # and Han stop words
    titles: WordList  # a title's term lists the entries of its pages


def _read(view: View) -> Lists:
    rows = read_bytes(view.conn(), "SELECT words FROM word_list")
    sections = [*(str(rows[0][0], "utf-8") if rows else "").split("\f"), "", ""]
    # Stop words are not indexed, yet pinyin spells them too.
    stop_words = sorted(filter(is_han, segmenter_for(view.settings).stop_words))
    lines = [f"{w}\t{w}\t{view.snapshot.size + 1}\t{' '.join(syllables(w))}" for w in stop_words]
    sections[1] = "\n".join(lines + sections[1].splitlines())
    return Lists(view.word_list_id, *map(WordList, sections[:3]))


def _are_current(view: View) -> bool:
    return "words" in view.held and bool(view.held["words"].id == view.word_list_id)


def are_lists_overdue(view: View) -> bool:
    """Whether searches get older lists for now. What they cache must be told by this."""
    return view.is_refreshed and "words" in view.held and not _are_current(view)


def renew_lists(view: View) -> None:
    """Read the lists if they have changed, and index them before any search gets them."""
    if not _are_current(view):
        lists = _read(view)
        for one in (lists.words, lists.characters, lists.titles):
            one.completions("a", 1)
        lists.words.like("a", "a", 1)
        lists.words.number_of_term.get("a")
        view.held["words"] = lists


def lists_of(view: View) -> Lists:
    lists: Lists | None = view.held.get("words")
    if lists is None or (lists.id != view.word_list_id and not view.is_refreshed):
        lists = view.held["words"] = _read(view)
    return lists


def word_list(view: View) -> WordList:
    return lists_of(view).words


def rarity(pages: int, all_pages: int) -> float:
    return math.log(1 + (all_pages - pages + 0.5) / (pages + 0.5))
