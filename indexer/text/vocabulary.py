"""Numbers for the words met while indexing, so that the rest of the work is on arrays."""

from array import array
from functools import cache

import numpy as np

from indexer.arrays import Array
from indexer.text.keys import latin_key, word_key
from indexer.text.package_data import package_file
from indexer.text.words import HAN_RUN, MAX_UNIT_LENGTH, NAME_ENDS, Cutter, latin_term, latin_units

_RARITY_OF_UNLISTED = 9.0
NO_TERM = -1


@cache
def _jieba_idf() -> dict[str, str]:
    fields = package_file("jieba", "analyse/idf.txt").decode().split()
    return dict(zip(fields[::2], fields[1::2], strict=True))


class Vocabulary(dict[str, int]):
    """Maps each token to its number. Tokens with one stem share a term; stop words have none."""

    def __init__(self, cutter: Cutter) -> None:
        super().__init__()
        self.cutter = cutter
        # By token:
        self.lengths = array("i")
        self.term_numbers = array("i")
        self.first_units = array("i")
        self.unit_counts = array("i")
        # By unit of a Latin token:
        self.unit_keys = array("q")
        self.unit_is_glued = array("b")  # to the next, as c is in c++
        # By term:
        self.terms: list[str] = []
        self.spellings: list[str] = []
        self.term_keys = array("q")
        self.rarities = array("f")
        self._number_of_term: dict[str, int] = {}

    def __missing__(self, token: str) -> int:
        is_latin = token != " " and not HAN_RUN.match(token)
        units = latin_units(token) if is_latin else ()
        self.lengths.append(len(token))
        self.first_units.append(len(self.unit_keys))
        self.unit_counts.append(len(units))
        if is_latin:
            self.unit_keys.extend(map(latin_key, units))
            self.unit_is_glued.extend(unit in NAME_ENDS for unit in (*units[1:], ""))
        if token == " " or token in self.cutter.stop_words:
            self.term_numbers.append(NO_TERM)
        else:
            term = latin_term(token) if is_latin else token[:MAX_UNIT_LENGTH]
            self.term_numbers.append(self._number(term, token))
        self[token] = number = len(self)
        return number

    def _number(self, term: str, token: str) -> int:
        """Return a term's number. It is spelt as the shortest plain word among its tokens."""
        number = self._number_of_term.setdefault(term, len(self.terms))
        spelling = token if token.isalpha() and len(token) <= MAX_UNIT_LENGTH else term
        if number < len(self.terms):
            self.spellings[number] = min(self.spellings[number], spelling, key=len)
            return number
        self.terms.append(term)
        self.spellings.append(spelling)
        self.term_keys.append(word_key(term))
        is_slight = len(term) == 1 or term[0].isdigit()
        rarity = float(_jieba_idf().get(term, _RARITY_OF_UNLISTED))
        self.rarities.append(rarity / 8 if is_slight else rarity)
        return number

    def number_all(self, tokens: list[str]) -> Array:
        return np.fromiter(map(self.__getitem__, tokens), np.intp, len(tokens))
