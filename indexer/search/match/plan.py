"""A query in the kernels' records: terms, their patterns, and those patterns' steps."""

import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.analysis.keys import (
    GUARD_KEYS,
    NUMERAL_ENDS,
    NUMERAL_STARTS,
    latin_key,
    pair_key,
)
from indexer.base.arrays import Array
from indexer.index.local.format import ANY_CHARACTER, CODE_BITS, CODE_SHIFT, unit_bits
from indexer.index.local.long_words import LONGEST, extended_key
from indexer.search import formula
from indexer.search.kernels.postings import look_up
from indexer.search.kernels.records import EXCLUDED, PATTERN, PIECE, REQUIRED, STEP, TERM
from indexer.search.query.ast import (
    GUARDS,
    NUMERAL_END,
    Pattern,
    Query,
    Term,
    Wanted,
    is_han,
    unit_count,
)
from indexer.search.query.intent import ASPECTS
from indexer.search.reader.view import View
from indexer.search.types import BadQuery

MAX_PIECES = 120
MAX_POSTINGS = 200_000_000
"""A query whose words would take more reading than this, about half a second's, is refused."""

_LONGEST_TOPIC = 4  # words; a longer query is a sentence
_pack_step = struct.Struct("<qiIII").pack
_pack_pattern = struct.Struct("<qiiiifi").pack
_pack_term = struct.Struct(f"<iiiiif{TERM.itemsize - 24}x").pack


class Clause(NamedTuple):
    term: Term
    role: int = REQUIRED
    offset: int = 0
    factor: float = 1.0


def _step(key: int, offset: int, second: int = 0) -> bytes:
    bits = unit_bits(key)
    if key in GUARD_KEYS:
        return _pack_step(0, offset, bits, bits, 0)
    return _pack_step(key, offset, CODE_BITS | bits, bits, second << CODE_SHIFT)


@lru_cache(1 << 12)
def _packed_steps(pattern: Pattern) -> tuple[bytes, int, int, int]:
    """Return a pattern's STEP records, their number, its width, and the key of its list."""
    steps, guards, offset = [], [], 0  # guards come last, when their units are known to be there
    for piece in pattern:
        if piece in GUARDS:
            is_end = piece == NUMERAL_END
            guards.append(_step(NUMERAL_ENDS if is_end else NUMERAL_STARTS, offset - is_end))
        elif not is_han(piece):
            steps.append(_step(latin_key(piece), offset))
            offset += 1
        else:
            pairs = pairwise(map(ord, piece)) if len(piece) > 1 else [(ord(piece), 0)]
            for at, (first, second) in enumerate(pairs, offset):
                steps.append(_step(pair_key(first, second or ANY_CHARACTER), at, second))
            offset += len(piece)
    key = 0
    if len(steps) == 1 and not guards:
        key = int.from_bytes(steps[0][:8], "little")
    elif len(pattern) == 1 and offset <= LONGEST:
        key = reduce(extended_key, map(ord, pattern[0]), 0)
    return b"".join(steps + guards), len(steps) + len(guards), offset, key


def packed_clauses(clauses: Sequence[Clause]) -> tuple[Array, Array, Array]:
    """Return the TERM, PATTERN and STEP records of some clauses."""
    terms, patterns, steps, step_count = bytearray(), bytearray(), bytearray(), 0
    pattern_count = 0
    for number, (term, role, offset, factor) in enumerate(clauses):
        first = pattern_count
        kinds = (
            (term.patterns, 1.0),
            (term.variants, formula.VARIANT),
            (term.synonyms, formula.SYNONYM),
        )
        for some, weight in kinds:
            for pattern in some:
                packed, count, width, key = _packed_steps(pattern)
                in_title = pattern in term.in_title
                end = step_count + count
                patterns += _pack_pattern(
                    0 if in_title else key, number, step_count, end, width, weight, in_title
                )
                steps += packed
                step_count, pattern_count = end, pattern_count + 1
        terms += _pack_term(first, pattern_count, role, offset, term.own_text, factor)
    return np.frombuffer(terms, TERM), np.frombuffer(patterns, PATTERN), np.frombuffer(steps, STEP)


class Plan:
    def __init__(self, view: View, clauses: Sequence[Clause]) -> None:
        """The words come first, in the query's order."""
        self.clauses = clauses
        is_english = all("".join(clause.term.patterns[0]).isascii() for clause in clauses)
        share = formula.ENGLISH_PASSAGE_SHARE if is_english else formula.PASSAGE_SHARE
        self.passage_share = formula.TEXT_SHARE * share
        self.terms, patterns, steps = packed_clauses(clauses)
        self.query = view.mapped.record, self.terms, patterns, steps
        """The arguments with which the kernels that read passages start."""
        places, cost = look_up(*self.query)
        self.located = *self.query, places
        """The same for those that read postings."""
        if cost > MAX_POSTINGS:
            raise BadQuery("the query has too many very common words; leave some out")


def distinct_words(query: Query) -> list[Wanted]:
    by_term: dict[Term, Wanted] = {}
    for wanted in query.wanted:
        by_term.setdefault(wanted.term, wanted)
    return list(by_term.values())


def clauses_of(query: Query, words: Sequence[Wanted], *, with_pieces: bool = False) -> list[Clause]:
    clauses = [Clause(word.term, REQUIRED, word.offset, _factor(word, words)) for word in words]
    if query.hints:
        clauses += [Clause(hint.term, PIECE, 0, formula.HINT) for hint in query.hints]
    if with_pieces:
        pieces = dict(_pieces(words))
        clauses += [_piece(text, pieces[text]) for text in list(pieces)[:MAX_PIECES]]
    if query.excluded:
        clauses += [Clause(one.term, EXCLUDED) for one in query.excluded]
    return clauses


def _factor(word: Wanted, words: Sequence[Wanted]) -> float:
    is_aspect = word is words[-1] and word.is_word and word.text in ASPECTS
    return formula.ASPECT if is_aspect and 1 < len(words) <= _LONGEST_TOPIC else 1.0


@lru_cache(1 << 12)
def _piece(text: str, factor: float) -> Clause:
    return Clause(Term(((text,),), own_text=True), PIECE, 0, factor)


def _pieces(words: Sequence[Wanted]) -> Iterator[tuple[str, float]]:
    """Yield the words' characters and pairs, the pairs where two words meet, and their units."""
    last, end = "", -1
    for word in words:
        if word.binds:
            continue
        pattern, factor = word.term.patterns[0], _factor(word, words)
        if word.offset == end and is_han(last) and is_han(pattern[0]):
            yield last[-1] + pattern[0][0], formula.PAIR
        for part in pattern:
            if is_han(part):
                yield from ((character, factor * formula.CHARACTER) for character in part)
                if len(part) > 2:
                    yield from ((first + second, formula.PAIR) for first, second in pairwise(part))
            elif len(pattern) > 1 and part not in GUARDS:
                yield part, formula.LATIN_UNIT
        last, end = pattern[-1], word.offset + unit_count(pattern)
