"""The model of what the site says: its words and short titles, by spelling and by sound."""

import math
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import islice

import numpy as np

from indexer.analysis.pinyin import blurred, syllables
from indexer.analysis.tokenizer import segmenter_for
from indexer.base.arrays import Array
from indexer.search.query.ast import is_han
from indexer.search.reader.view import View
from indexer.search.suggest.abbreviations import Abbreviations
from indexer.store.sql import scalar

_LETTERS_COMPARED = 24


class _Sorted:
    """Finds the numbers of the lines that have a key. Empty keys are left out."""

    def __init__(self, keys: list[str]) -> None:
        # `sorted` would keep the GIL throughout, and so stall searches while a new list is read.
        order = np.array(keys, np.dtypes.StringDType()).argsort(kind="stable")
        self._numbers = order[keys.count("") :].astype(np.int32)
        self._keys = [keys[n] for n in self._numbers.tolist()]

    def equal(self, key: str) -> list[int]:
        first = bisect_left(self._keys, key)
        if self._keys[first : first + 1] != [key]:
            return []
        numbers: list[int] = self._numbers[first : bisect_right(self._keys, key, first)].tolist()
        return numbers

    def starting(self, prefix: str) -> Array:
        first, end = (bisect_left(self._keys, key) for key in (prefix, prefix + "\U0010ffff"))
        return np.sort(self._numbers[first:end])


def _letter_sets(words: list[str]) -> Array:
    """Return a bit for each letter that each of these ASCII words has."""
    letters = np.array(words, f"S{_LETTERS_COMPARED}").view(np.uint8).reshape(-1, _LETTERS_COMPARED)
    sets = np.ones(len(words), np.uint32)  # the bit of the padding
    for column in letters.T:
        sets |= np.uint32(1) << (column & 31)
    return sets


class WordList:
    """Its lines are numbered from the heaviest. `indexing.dictionary` says what they hold."""

    def __init__(self, id_: int | None, lines: str, abbreviations: str) -> None:
        self.id = id_  # of the row in `word_list`
        fields = lines.replace("\n", "\t").split("\t") if lines else []
        self.spellings = fields[1::5]
        pairs = zip(fields[0::5], self.spellings, strict=True)
        self.terms = [spelling if term == spelling else term for term, spelling in pairs]
        self.number_of_term = {term: n for n, term in enumerate(self.terms) if term}
        self.page_counts = list(map(int, fields[2::5]))
        self._weights = np.array(fields[3::5], np.float32)
        self._total_weight = float(self._weights.sum())

        self._spaced_pinyin = "\n".join(fields[4::5])
        self.abbreviations = Abbreviations(abbreviations)

    @cached_property
    def pinyin(self) -> list[str]:
        return self._spaced_pinyin.replace(" ", "").split("\n")

    @cached_property
    def _by_sound(self) -> _Sorted:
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
    def _english(self) -> tuple[Array, Array, Array]:
        """The numbers of the English words, and the letters of their spellings and stems."""
        pairs = enumerate(zip(self.terms, self.spellings, strict=True))
        numbers = [n for n, (term, word) in pairs if term and word.isascii() and word.isalpha()]
        spellings, stems = ([of[n] for n in numbers] for of in (self.spellings, self.terms))
        return np.array(numbers, np.int32), _letter_sets(spellings), _letter_sets(stems)

    def cost(self, number: int) -> float:
        """Return how surprising a line is: minus the logarithm of its share of what is said."""
        return math.log(self._total_weight / self._weights.item(number))

    def spelt(self, spelling: str) -> list[int]:
        return self._by_spelling.equal(spelling)

    def homophones(self, pinyin: str) -> list[int]:
        """Return the lines that sound about so."""
        return self._by_sound.equal(blurred(pinyin))

    def with_initials(self, initials: str) -> list[int]:
        return self._by_initials.equal(initials)

    def like(self, word: str, stem: str, slips: int) -> list[int]:
        """Return the English words whose letters allow them to be so few slips away."""
        numbers, *known = self._english
        is_near = np.zeros(len(numbers), bool)
        for theirs, ours in zip(known, _letter_sets([word, stem]), strict=True):
            differing = theirs ^ ours
            lacking, extra = np.bitwise_count(differing & ours), np.bitwise_count(differing & ~ours)
            is_near |= np.maximum(lacking, extra) <= slips
        near: list[int] = numbers[is_near].tolist()
        return near

    def sounding(self, start: str, count: int) -> list[int]:
        """Return the heaviest lines whose pinyin starts so."""
        alike = self._by_sound.starting(blurred(start)).tolist()
        return [*islice((n for n in alike if self.pinyin[n].startswith(start)), count)]

    def completions(self, prefix: str, count: int) -> list[str]:
        """Return the heaviest lines that start so, in characters, pinyin or initials. Those that
        are just that come first."""
        exact, longer = self.spelt(prefix), self._by_spelling.starting(prefix)[:count].tolist()
        if (letters := prefix.replace(" ", "").replace("'", "")).isascii() and letters:
            exact += [n for n in self.homophones(letters) if self.pinyin[n] == letters]
            exact += self.with_initials(letters)
            longer += self.sounding(letters, 2 * count)
            longer += self._by_initials.starting(letters)[: 2 * count].tolist()
        exact = [n for n in sorted(exact) if len(self.spellings[n]) > 1][: count // 2]
        found = dict.fromkeys([self.spellings[n] for n in (*exact, *sorted(longer))])
        return [text for text in found if len(text) > 1][:count]


def _read(view: View) -> WordList:
    text = scalar(view.conn(), "SELECT words FROM word_list") or ""
    lines, _, abbreviations = text.partition("\f")
    # Stop words are not indexed, yet pinyin spells them too.
    stop_words = sorted(filter(is_han, segmenter_for(view.settings).stop_words))
    weight = lines.split("\t", 4)[3] if lines else 1
    first = [f"\t{word}\t0\t{weight}\t{' '.join(syllables(word))}" for word in stop_words]
    return WordList(view.word_list_id, "\n".join([*first, lines]).strip("\n"), abbreviations)


def _is_current(view: View) -> bool:
    return "words" in view.held and bool(view.held["words"].id == view.word_list_id)


def are_lists_overdue(view: View) -> bool:
    """Whether searches get an older list for now. What they cache must be told by this."""
    return view.is_refreshed and "words" in view.held and not _is_current(view)


def renew_lists(view: View) -> None:
    """Read the list if it has changed, and index it before any search gets it."""
    if not _is_current(view):
        words = _read(view)
        words.completions("a", 1)
        words.like("a", "a", 1)
        view.held["words"] = words


def word_list(view: View) -> WordList:
    words: WordList | None = view.held.get("words")
    if words is None or (words.id != view.word_list_id and not view.is_refreshed):
        words = view.held["words"] = _read(view)
    return words
