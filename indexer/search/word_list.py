"""The index's common words, by spelling and by sound."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from heapq import nsmallest

from indexer.search.view import View
from indexer.store.bulk import read_bytes

_BLURRED = re.compile(r"(?<=[zcs])h|(?<=n)g\b")


def blurred(pinyin: str) -> str:
    """Make one of the sounds that many speakers do not tell apart: zh and z, ing and in."""
    return _BLURRED.sub("", pinyin)


class WordList:
    """Words are numbered from the most common."""

    def __init__(self, lines: str) -> None:
        fields = lines.replace("\n", "\t").split("\t") if lines else []
        self._terms, self.spellings, self._pinyin = fields[0::4], fields[1::4], fields[3::4]
        self.page_counts = list(map(int, fields[2::4]))

    @cached_property
    def number_of_term(self) -> dict[str, int]:
        return {term: n for n, term in enumerate(self._terms)}

    @cached_property
    def by_sound(self) -> dict[str, str]:
        """The most common word for each blurred pinyin, written without spaces."""
        sounds = blurred("\n".join(self._pinyin)).replace(" ", "").split("\n")
        return dict(zip(reversed(sounds), reversed(self.spellings), strict=False))

    @cached_property
    def latin(self) -> list[str]:
        return [word for word in self.spellings if word.isascii() and word.isalpha()]

    @cached_property
    def _prefixes(self) -> list[tuple[list[str], list[int]]]:
        """Sorted spellings, full pinyin and initials, each with its words' numbers."""
        pinyin = "\n".join(self._pinyin)
        initials = re.sub(r"(?<=[a-z])[a-z]+| ", "", pinyin)
        indexes = []
        for keys in (self.spellings, pinyin.replace(" ", "").split("\n"), initials.split("\n")):
            order = sorted(range(len(self.spellings)), key=keys.__getitem__)
            indexes.append(([keys[n] for n in order], order))
        return indexes

    def completions(self, prefix: str, count: int) -> Iterator[str]:
        """Yield the most common words that start so: first those whose pinyin is just that."""
        exact, longer = [], []
        for keys, numbers in self._prefixes:
            first, end = bisect_left(keys, prefix), bisect_left(keys, prefix + "\U0010ffff")
            exact += numbers[first : bisect_left(keys, prefix + "\0")]
            longer += nsmallest(count, numbers[first:end])
        chosen = dict.fromkeys([*nsmallest(count // 2, exact), *sorted(longer)])
        return (self.spellings[n] for n in list(chosen)[:count])


def word_list(view: View) -> WordList:
    held: tuple[int, WordList] | None = view.held.get("words")
    if held is None or held[0] != view.vocabulary_id:
        rows = read_bytes(view.conn(), "SELECT words FROM vocabulary")
        held = view.held["words"] = (
            view.vocabulary_id,
            WordList(str(rows[0][0], "utf-8") if rows else ""),
        )
    return held[1]
