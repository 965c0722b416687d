"""What a word is: Han runs are cut by jieba, and Latin words are split into stemmed units.

A unit is the smallest thing that has a position: one Han character, a run of letters, a run of
digits, or a symbol that belongs to a name (the dot of `.net`, the `++` of `c++`, the
`__` of `__init__`).
"""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import rjieba
import Stemmer

from indexer.analysis.folding import HAN, SILENT, fold

MAX_UNIT_LENGTH = 64
"""Longer runs of letters or digits, and longer words, are known by their start."""

_LETTER = "a-z\xdf-\xf6\xf8-\u1fff\u2170-\u217f\ufb00-\ufb06"
_RUN = f"[0-9{_LETTER}][0-9{_LETTER}{SILENT}]*"
_NAME_END = rf"(?:(?<=[a-z])(?:\+\+|(?:#|__)(?![{_LETTER}])))?"
LATIN_WORD = re.compile(rf"((?:(?:\.|__)(?=[a-z]))?{_RUN}(?:\.{_RUN})*{_NAME_END})")
PLAIN_RUN = re.compile(f"[0-9{_LETTER}]+")
"""It is one whole Latin word, unless it touches one of the `JOINING` characters."""
JOINING = f"._+#{SILENT}"
HAN_RUN = re.compile(f"[{HAN}]+")
NAME_ENDS = ("++", "#", "__")
_UNIT = re.compile(r"[^\W\d_]+|\d+|\.|\+\+|#|__")
_MARKS = re.compile(f"[{SILENT}\u0300-\u036f]")

_local = threading.local()


def stem(letters: str) -> str:
    if not hasattr(_local, "stemmer"):  # a stemmer is not thread-safe
        _local.stemmer = Stemmer.Stemmer("english", 0)
    stemmed: str = _local.stemmer.stemWord(letters[:MAX_UNIT_LENGTH])
    return stemmed


@lru_cache(1 << 14)
def latin_units(word: str) -> tuple[str, ...]:
    """Return the units of a folded match of LATIN_WORD."""
    plain = word if word.isascii() else unicodedata.normalize("NFKC", _MARKS.sub("", word))
    return tuple(map(stem, _UNIT.findall(plain.casefold()))) or (word[:MAX_UNIT_LENGTH],)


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
