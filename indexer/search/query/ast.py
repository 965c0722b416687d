"""A parsed query: terms, exclusions and filters."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.analysis.characters import HAN, expression
from indexer.analysis.folding import INVISIBLE, fold, fold_for_matching
from indexer.analysis.tokenizer import HAN_RUN, LATIN_WORD, latin_units

Pattern = tuple[str, ...]
"""Han runs and Latin units that stand in a row, with at most punctuation between them."""

NUMERAL_START, NUMERAL_END = GUARDS = "^", "$"
"""Pieces of a pattern that take no position, and say that a number starts or ends there."""

HAN_OR_LATIN = expression(f"({HAN}+)|{LATIN_WORD.pattern}")
_IDLE_IN_PINS = re.compile(r"(?<=[一-鿿]) (?=[一-鿿])|[?!。 ]+$")


class Term(NamedTuple):
    """What a page must hold. It is met by any of its patterns, variants and synonyms."""

    patterns: tuple[Pattern, ...]
    synonyms: tuple[Pattern, ...] = ()
    in_title: tuple[Pattern, ...] = ()  # those of the patterns and variants that count only there
    own_text: bool = False  # anchors do not meet it
    variants: tuple[Pattern, ...] = ()  # other spellings of the same text
    synonym_texts: tuple[str, ...] = ()  # how to show each synonym
    stands_for: str = ""  # the typed words that they are synonyms of


class Wanted(NamedTuple):
    term: Term
    text: str  # as typed, folded
    word: str  # as the index lists it
    offset: int  # units before it in the query, stop words included
    is_word: bool = False  # and not a phrase or an operand
    binds: bool = False  # partial matches must hold it too


class Filter(NamedTuple):
    operator: str
    value: str  # a date is its ordinal
    negated: bool
    text: str


@dataclass
class Query:
    wanted: list[Wanted] = field(default_factory=list)
    excluded: list[Wanted] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    hints: list[Wanted] = field(default_factory=list)
    """What a passage need not hold and is better for, such as `for loop` with its stop word."""
    year: int | None = None
    """The year that it names or wishes for."""

    @property
    def units(self) -> int:
        """Its length, up to the end of its last word."""
        last = self.wanted[-1]
        return last.offset + unit_count(last.term.patterns[0])


def query_key(query: str) -> str:
    """Return the spelling under which a query is logged, clicked and pinned."""
    return " ".join(fold(INVISIBLE.sub("", query)).replace("\0", " ").split())


def pin_key(key: str) -> str:
    """A pin also holds whatever spaces part its Han words, and whatever mark ends it."""
    return _IDLE_IN_PINS.sub("", key)


def pattern_of(folded: str) -> Pattern:
    pieces: list[str] = []
    for han, latin in HAN_OR_LATIN.findall(folded):
        pieces += [fold_for_matching(han)] if han else latin_units(latin)
    return tuple(pieces)


def is_han(piece: str) -> bool:
    return "一" <= piece < "\ua000" or not (piece.isascii() or HAN_RUN.match(piece) is None)


def unit_count(pattern: Pattern) -> int:
    return sum([len(piece) if is_han(piece) else piece not in GUARDS for piece in pattern])
