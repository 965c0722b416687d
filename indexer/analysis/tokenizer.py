"""What a word is: Han runs are cut by jieba, and Latin words are split into stemmed units.

A unit is the smallest thing that has a position: one Han character, a run of letters, a run of
digits, or a symbol that belongs to a name (the dot of `.net`, the `++` of `c++`, the
`__` of `__init__`). The parts of 20260501 and of 02155507788 are units too, as they are when
dashes part them. "Han" takes in every script that has no spaces, and "Latin" every other.
"""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache

import rjieba
import Stemmer
import unicodedata2

from indexer.analysis.characters import HAN, LETTER, expression
from indexer.analysis.folding import SILENT, fold

MAX_UNIT_LENGTH = 64
"""Longer runs of letters or digits, and longer words, are known by their start."""

_RUN = f"[0-9{LETTER}][0-9{LETTER}{SILENT}]*"
_NAME_END = rf"(?:(?<=[a-z])(?:\+\+|(?:#|__)(?!{LETTER})))?"
LATIN_WORD = expression(rf"((?:(?:\.|__)(?=[a-z]))?{_RUN}(?:\.{_RUN})*{_NAME_END})")
JOINING = f"._+#{SILENT}"
"""A run of letters and digits is one whole Latin word, unless it touches one of these."""
HAN_RUN = expression(f"{HAN}+")
NAME_ENDS = ("++", "#", "__")
COMPACT_DATE = r"((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
_UNIT = re.compile(r"[^0-9.+#_]+|[0-9]+|\.|\+\+|#|__")
_COMPOUND_NUMBER = re.compile(
    rf"{COMPACT_DATE}|(0(?:10|2\d|[3-9]\d\d))([2-9]\d{{6,7}})|(86)(1[3-9]\d{{9}})"
)
"""A date, or a phone number after its area or country code."""

_local = threading.local()


def stem(letters: str) -> str:
    if not hasattr(_local, "stemmer"):  # a stemmer is not thread-safe
        _local.stemmer = Stemmer.Stemmer("english", 0)
    stemmed: str = _local.stemmer.stemWord(letters[:MAX_UNIT_LENGTH])
    return stemmed


def _units(run: str) -> list[str]:
    if compound := _COMPOUND_NUMBER.fullmatch(run):
        return [unit for part in compound.groups() if part for unit in _units(part)]
    return [stem(run)]


@lru_cache(1 << 14)
def latin_units(word: str) -> tuple[str, ...]:
    """Return the units of a folded match of LATIN_WORD."""
    if not word.isascii():
        word = unicodedata2.normalize("NFC", word.replace(SILENT, "")).casefold()
    elif word.isalpha():
        return (stem(word),)
    return tuple(unit for run in _UNIT.findall(word) for unit in _units(run))


def latin_term(word: str) -> str:
    """Return the word as the index lists it: a plain word by its stem, a code as it stands."""
    units = latin_units(word)
    return units[0] if len(units) == 1 else word.replace(SILENT, "")[:MAX_UNIT_LENGTH]


class Segmenter:
    """Cuts folded Han text in jieba's precise mode, with the operator's dictionary."""

    def __init__(self, dictionary: Sequence[str] = (), stop_words: Sequence[str] = ()) -> None:
        self.stop_words = frozenset(map(fold, stop_words))
        if not dictionary:
            self.cut = rjieba.cut
            return
        tokenizer = rjieba.Jieba()
        for line in dictionary:
            word, _, frequency = fold(line).partition(" ")
            needed = tokenizer.suggest_freq(word)
            tokenizer.add_word(word, int(frequency) if frequency else needed, None)
        self.cut = tokenizer.cut


@lru_cache(1)
def _segmenter(dictionary: tuple[str, ...], stop_words: tuple[str, ...]) -> Segmenter:
    return Segmenter(dictionary, stop_words)


def segmenter_for(settings: dict[str, list[str]]) -> Segmenter:
    """Return the segmenter for these settings, which is built anew only when they change."""
    return _segmenter(tuple(settings["words.dictionary"]), tuple(settings["words.stop"]))
