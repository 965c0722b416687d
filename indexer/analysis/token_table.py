"""Numbers for the words met while indexing, so that the rest of the work is on arrays."""

from array import array
from collections import defaultdict
from functools import cache
from itertools import count, islice

import numpy as np

from indexer.analysis.keys import latin_key, word_key
from indexer.analysis.package_data import package_file
from indexer.analysis.tokenizer import (
    MAX_UNIT_LENGTH,
    NAME_ENDS,
    Segmenter,
    latin_term,
    latin_units,
)
from indexer.base.arrays import Array, locate

_RARITY_OF_UNLISTED = 9.0
NO_TERM = -1
SPACE = 0
"""The number of the token that parts Han runs."""


def _hashes(words: list[str]) -> Array:
    return np.fromiter(map(hash, words), np.int64, len(words))


@cache
def _jieba_idf() -> tuple[Array, Array]:
    """Return the words' ascending hashes, and their IDF. A dictionary would take 60 MB."""
    fields = package_file("jieba", "analyse/idf.txt").decode().split()
    hashes = _hashes(fields[::2])
    order = hashes.argsort()
    return hashes[order], np.array(fields[1::2], np.float32)[order]


def _rarities(terms: list[str]) -> Array:
    hashes, listed = _jieba_idf()
    at, is_listed = locate(hashes, _hashes(terms))
    is_slight = np.array([len(term) == 1 or term[0].isdigit() for term in terms], bool)
    rarities: Array = np.where(is_listed, listed[at], _RARITY_OF_UNLISTED)
    rarities[is_slight] /= 8
    return rarities


class TokenTable:
    """Numbers each token. Tokens with one stem share a term; stop words have none."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self._number_of_token = defaultdict(count(SPACE + 1).__next__, {" ": SPACE})
        # By token:
        self.lengths = array("i", [1])
        self.term_numbers = array("i", [NO_TERM])
        self.first_units = array("i", [0])
        self.unit_counts = array("i", [0])
        # By unit of a Latin token:
        self.unit_keys = array("q")
        self.unit_is_glued = array("b")  # to the next, as c is in c++
        # By term:
        self.terms: list[str] = []
        self.spellings: list[str] = []
        self.term_keys = array("q")
        self.rarities = array("f")
        self._number_of_term: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.lengths)

    def number_words(self, tokens: list[str]) -> Array:
        """Number Han words."""
        numbers, new = self._number_tokens(tokens)
        for column in (self.first_units, self.unit_counts):
            column.extend([0] * len(new))
        self._add_terms(new, [token[:MAX_UNIT_LENGTH] for token in new])
        return numbers

    def number_latin(self, tokens: list[str]) -> Array:
        numbers, new = self._number_tokens(tokens)
        terms = []
        for token in new:
            units = latin_units(token)
            self.first_units.append(len(self.unit_keys))
            self.unit_counts.append(len(units))
            self.unit_keys.extend(map(latin_key, units))
            self.unit_is_glued.extend(map(NAME_ENDS.__contains__, (*units[1:], "")))
            terms.append(latin_term(token))
        self._add_terms(new, terms)
        return numbers

    def _number_tokens(self, tokens: list[str]) -> tuple[Array, list[str]]:
        """Return their numbers, and those of them that are new."""
        known = self._number_of_token
        numbers = np.fromiter(map(known.__getitem__, tokens), np.intp, len(tokens))
        new = list(islice(reversed(known), len(known) - len(self)))[::-1]
        self.lengths.extend(map(len, new))
        return numbers, new

    def _add_terms(self, tokens: list[str], terms: list[str]) -> None:
        """A term is spelt as the shortest plain word among its tokens."""
        first, stop_words = len(self.terms), self.segmenter.stop_words
        for token, term in zip(tokens, terms, strict=True):
            if token in stop_words:
                self.term_numbers.append(NO_TERM)
                continue
            number = self._number_of_term.setdefault(term, len(self.terms))
            self.term_numbers.append(number)
            spelling = token if token.isalpha() and len(token) <= MAX_UNIT_LENGTH else term
            if number == len(self.terms):
                self.terms.append(term)
                self.spellings.append(spelling)
            elif len(spelling) < len(self.spellings[number]):
                self.spellings[number] = spelling
        new = self.terms[first:]
        self.term_keys.extend(map(word_key, new))
        self.rarities.extend(_rarities(new).tolist())
