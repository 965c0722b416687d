"""Find where a term stands, by joining the positions of its character pairs and Latin units."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.analysis import keys
from indexer.analysis.fields import Field
from indexer.analysis.keys import KeyRange
from indexer.base.arrays import Array, locate, run_starts
from indexer.index.postings import slice_blocks
from indexer.index.segments import Segment, read_blocks
from indexer.search.query.ast import Pattern, Term
from indexer.search.query.steps import Step, steps_of
from indexer.search.reader.view import View

# An occurrence's mark is its format, plus how it fits the words of the page, plus SYNONYM.
ACROSS_WORDS, IN_WORD, WHOLE_WORD = 0x00, 0x20, 0x40
FIT_BITS = 0x60
SYNONYM = 0x80

_KEPT_COSTS = 10_000
_NARROW_SPAN = 1 << 24  # positions that fit in 32 bits with their marks, and so sort twice as fast


class Occurrences(NamedTuple):
    positions: Array  # ascending, in the snapshot's line of positions
    marks: Array


def _size(segments: Sequence[Segment], wanted: KeyRange) -> int:
    """Return the postings in the blocks that hold these keys: about right if there are many."""
    total = 0
    for segment in segments:
        blocks = segment.blocks_for(*wanted)
        total += segment.postings_before[blocks.stop] - segment.postings_before[blocks.start]
    return int(total)


def cost(view: View, term: Term) -> int:
    """Estimate the postings that finding a term reads."""
    if (known := view.costs.get(term)) is None:
        if len(view.costs) > _KEPT_COSTS:
            view.costs.clear()
        steps = (step for pattern in term.patterns + term.synonyms for step in steps_of(pattern))
        known = view.costs[term] = sum(_size(view.snapshot.segments, step.keys) for step in steps)
    return known


Loaded = dict[KeyRange, Occurrences]
"""Postings over all segments, with the marks that the index stores."""


class Source(NamedTuple):
    """Segments in a row, and a connection that several threads may take turns on."""

    segments: Sequence[Segment]
    bases: Array
    conn: Connection
    turn: threading.Lock

    @classmethod
    def of(cls, view: View) -> "Source":
        return cls(view.snapshot.segments, view.snapshot.bases, view.conn(), threading.Lock())

    def parts(self) -> list["Source"]:
        """Cut it into stretches whose positions are quick to sort, where segments allow."""
        ends = [*self.bases[1:].tolist(), None]
        firsts = [0]
        for n, end in enumerate(ends):
            end = end or int(self.bases[n]) + int(self.segments[n].entries["span"].sum())
            if n > firsts[-1] and end - int(self.bases[firsts[-1]]) > _NARROW_SPAN:
                firsts.append(n)
        return [
            self._replace(segments=self.segments[a:b], bases=self.bases[a:b])
            for a, b in pairwise([*firsts, len(ends)])
        ]


def _load(source: Source, wanted: Iterable[KeyRange]) -> Loaded:
    segments, ranges = source.segments, list(dict.fromkeys(wanted))
    blocks = [(segment, segment.blocks_for(*one)) for one in ranges for segment in segments]
    with source.turn:
        found = iter(read_blocks(source.conn, blocks))
    loaded = {}
    for low, high in ranges:
        positions, marks, counts = slice_blocks(list(islice(found, len(segments))), low, high)
        positions = positions + source.bases.repeat(counts)
        is_one_key = high == low + 1
        loaded[low, high] = (
            Occurrences(positions, marks) if is_one_key else _sorted(positions, marks)
        )
    return loaded


def _sorted(positions: Array, marks: Array) -> Occurrences:
    if not len(positions):
        return Occurrences(positions, marks)
    first, last = positions.min(), positions.max()
    packed: Array = (positions - first).astype(
        np.uint32 if last - first < _NARROW_SPAN else np.int64, copy=False
    )
    packed <<= 8
    packed |= marks
    packed.sort()
    return Occurrences(
        (packed >> 8).astype(positions.dtype, copy=False) + first, packed.astype(np.uint8)
    )


_STEPS_AT_ONCE = 4
_PATTERNS_AT_ONCE = 80


def _rarest_first(source: Source, pattern: Pattern) -> Sequence[Step]:
    """A long pattern starts from its rarest steps, and stops reading once nothing is left."""
    steps = steps_of(pattern)
    return (
        sorted(steps, key=lambda step: _size(source.segments, step.keys))
        if len(steps) > 1
        else steps
    )


def _find_pattern(source: Source, pattern: Pattern, lists: Loaded) -> Occurrences:
    steps, order = steps_of(pattern), _rarest_first(source, pattern)
    starts = edges = None
    for n, step in enumerate(order):
        if step.keys not in lists:
            lists = _load(source, [later.keys for later in order[n : n + _STEPS_AT_ONCE]])
        positions, marks = lists[step.keys]
        if starts is None or edges is None:
            skipped = positions.searchsorted(positions.dtype.type(step.offset))
            starts, edges = (
                positions[skipped:] - step.offset,
                _edges(steps, step).take(marks[skipped:]),
            )
        else:
            at, is_found = locate(positions, starts + step.offset)
            kept = is_found.nonzero()[0]
            starts, edges = starts[kept], edges[kept] | _edges(steps, step).take(marks[at[kept]])
        if not len(starts):
            break
    assert starts is not None
    assert edges is not None
    return Occurrences(starts, _MARK_BY_EDGES.take(edges))


_STARTS_WORD, _ENDS_WORD, _HAS_INNER_EDGE = 0x20, 0x40, 0x80
_BYTES = np.arange(256, dtype=np.uint8)
_FITS = np.select(
    [_BYTES & (_STARTS_WORD | _ENDS_WORD) == _STARTS_WORD | _ENDS_WORD, _BYTES < _HAS_INNER_EDGE],
    [WHOLE_WORD, IN_WORD],
    ACROSS_WORDS,
)
_MARK_BY_EDGES = (_BYTES & keys.FORMAT_BITS | _FITS).astype(np.uint8)


def _edges(steps: tuple[Step, ...], step: Step) -> Array:
    is_latin = step.keys[0] >= keys.LATIN_KEYS
    return _edges_by_mark(step is steps[0], step is steps[-1], step.end_edge, is_latin)


@lru_cache
def _edges_by_mark(is_first: bool, is_last: bool, end_edge: int, is_latin: bool) -> Array:
    """Return what each posting's mark says of the format and edges of the whole pattern."""
    edges = np.zeros(256, np.uint8)
    if is_first:
        edges |= _BYTES & keys.FORMAT_BITS
        edges[_BYTES & keys.EDGE_BEFORE != 0] |= _STARTS_WORD
    if is_last:
        edges[_BYTES & end_edge != 0] |= _ENDS_WORD
    if is_latin:  # the c of c++ is no part of that word's meaning
        edges |= _HAS_INNER_EDGE
    elif end_edge == keys.EDGE_AFTER_NEXT:
        edges[_BYTES & keys.EDGE_AFTER != 0] |= _HAS_INNER_EDGE
    return edges


def find(source: Source, terms: Sequence[Term]) -> Iterator[Occurrences]:
    """Yield each term's occurrences, in live entries and dead ones alike."""
    patterns = [pattern for term in terms for pattern in term.patterns + term.synonyms]
    firsts = (
        _rarest_first(source, pattern)[:_STEPS_AT_ONCE] for pattern in patterns[:_PATTERNS_AT_ONCE]
    )
    lists = _load(source, [step.keys for steps in firsts for step in steps])
    return (_find_term(source, term, lists) for term in terms)


def _find_term(source: Source, term: Term, lists: Loaded) -> Occurrences:
    found = []
    for pattern in term.patterns + term.synonyms:
        positions, marks = _find_pattern(source, pattern, lists)
        if pattern in term.in_title or term.own_text:
            places = marks & keys.PLACE_BITS
            is_kept = (
                places == Field.TITLE if pattern in term.in_title else places < Field.WEAK_ANCHOR
            )
            positions, marks = positions[is_kept], marks[is_kept]
        found.append(Occurrences(positions, marks if pattern in term.patterns else marks | SYNONYM))
    if len(found) == 1:
        return found[0]
    positions, marks = _sorted(*(np.concatenate(part) for part in zip(*found, strict=True)))
    firsts = run_starts(positions)
    return Occurrences(positions[firsts], marks[firsts])
