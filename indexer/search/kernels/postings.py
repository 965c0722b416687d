"""Finding a pattern's docs in one segment."""

import math

import numpy as np

from indexer.analysis.fields import Field
from indexer.analysis.keys import LATIN_KEYS, PLACE_BITS
from indexer.base.arrays import Array
from indexer.index.local.compiled import (
    Record,
    array_at,
    compiled,
    inlined,
    kernel,
    prefetch,
    unsigned,
)
from indexer.index.local.format import ANY_CHARACTER, CODE_BITS, I4, KEY, NONE, U4, first_slot
from indexer.index.local.weights import NORM, WEIGHING, weigh_docs
from indexer.search.kernels.records import EXCLUDED, FORMULA, LIST_PLACE, LISTED, PIECE, SEGMENT

_TITLE = int(Field.TITLE)
_AHEAD = 16
_KEY_BYTES = KEY.itemsize
_VERIFYING_COST = 8  # of a position, against an element of a list
_SHELL_GAPS = (100_003, 20_011, 4071, 1750, 701, 301, 132, 57, 23, 10, 4, 1)
_first_slot = compiled(first_slot)


@compiled
def segments_of(index: Record) -> Array:
    return array_at(index.segments, SEGMENT)[: index.segment_count]


@compiled
def gallop(values: Array, at: int, target: int) -> int:
    """Return the first index from `at` on whose value is the target or more."""
    step, end = 1, at
    while end < len(values) and values[end] < target:
        at, end, step = end + 1, end + step, 2 * step
    end = min(end, len(values))
    while at < end:
        middle = at + end >> 1
        if values[middle] < target:
            at = middle + 1
        else:
            end = middle
    return at


@compiled
def _key_slot(segment: Record, key: int) -> int:
    table, slot = array_at(segment.keys, KEY), _first_slot(key, segment.key_slots)
    while table[slot].key != key:
        if not table[slot].key:
            return NONE
        slot = slot + 1 & segment.key_slots - 1
    return slot


@compiled
def _positions(segment: Record, key_slot: int) -> Array:
    key = array_at(segment.keys, KEY)[key_slot]
    return array_at(segment.positions, I4)[key.first_position : key.first_position + key.positions]


@compiled
def _is_character(key: int) -> bool:
    """A single character's positions are those of its pairs, one after another: not in order."""
    return key < LATIN_KEYS and key & ANY_CHARACTER == ANY_CHARACTER


@kernel
def look_up(indexes: Array, terms: Array, patterns: Array, steps: Array) -> tuple[Array, int]:
    """Fill in each term's counts and shares. Return a LIST_PLACE by pattern and segment, and the
    cost of all but the pieces."""
    index = indexes[0]
    segments = segments_of(index)
    places = np.empty((len(patterns), len(segments)), LIST_PLACE)
    for step in steps:  # the tables are seldom in the processor's cache
        for segment in segments:
            prefetch(segment.keys + _KEY_BYTES * _first_slot(step.key, segment.key_slots))
    for number in range(len(patterns)):
        pattern = patterns[number]
        term = terms[pattern.term]
        for n in range(len(segments)):
            segment, place = segments[n], places[number, n]
            least = fewest = rarest = 1 << 62
            for step_number in range(pattern.first_step, pattern.end_step):
                key = steps[step_number].key
                if not key:
                    continue
                key_slot = _key_slot(segment, key)
                if key_slot == NONE:
                    place.step, fewest, least, rarest = NONE, 0, 0, 0
                    break
                found = array_at(segment.keys, KEY)[key_slot]
                fewest, rarest = min(fewest, found.docs), min(rarest, found.positions)
                size = found.positions * (1 + 7 * _is_character(key))  # whose starts need sorting
                if size < least:
                    place.key_slot, place.step, least = key_slot, step_number, size
            key_slot = _key_slot(segment, pattern.key) if fewest and pattern.key else NONE
            if key_slot != NONE:
                place.key_slot, place.step = key_slot, LISTED
            term.cost += fewest if key_slot != NONE else _VERIFYING_COST * least
            term.docs_at_most += fewest
            term.occurrences += rarest * (not segment.holds_anchors)
            term.docs += min(fewest, 1) * (term.docs == 0) if segment.holds_anchors else fewest
    total = words = squares = 0.0
    formula, cost = array_at(index.formula, FORMULA)[0], 0
    for term in terms:
        cost += term.cost * (term.role != PIECE)
        by_page = math.log((index.size + 1) / (min(term.docs, index.size) + 0.5))
        by_passage = math.log(1 + (formula.passages + 1) / (term.occurrences + 0.5))
        term.rarity = by_page + formula.passage_rarity * (by_passage - by_page)
        is_counted = term.role < PIECE or (term.role != EXCLUDED and term.docs > 0)
        term.share = term.factor * term.rarity * is_counted
        term.word_share = term.share * (term.role < PIECE)
        total, words = total + term.share, words + term.word_share
        squares += term.word_share * term.word_share
    norm = math.sqrt(squares) if array_at(index.weighing, WEIGHING)[0].is_cosine else words
    for term in terms:
        term.word_share /= max(norm, 1e-9)
        term.share /= max(total, 1e-9)
    return places, cost


@inlined
def stands_at(units: Array, start: int, pattern: Record, steps: Array) -> bool:
    """Tell whether a pattern starts at this position, going by the hashes of Latin units."""
    for number in range(pattern.first_step, pattern.end_step):
        step = steps[np.uint32(number)]
        at = unsigned(start + step.offset)
        is_wrong = (step.next_code != 0) & (units[at + 1] & CODE_BITS != step.next_code)
        if is_wrong | (units[at] & step.mask != step.bits):
            return False
    return not pattern.is_title_only or bool(units[start] & PLACE_BITS == _TITLE)


@compiled
def _sort(values: Array) -> None:
    """Shell's sort, which compiles in a fraction of the time of Numba's own."""
    for gap in _SHELL_GAPS:
        for at in range(gap, len(values)):
            value = values[at]
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value


@compiled
def _keep_in_docs(segment: Record, positions: Array, candidates: Array, kept: Array) -> int:
    """Copy the positions that lie in these candidates' docs, and return their number."""
    norms = array_at(segment.norms, NORM)
    count = at = 0
    for candidate in candidates:
        doc = (candidate >> 1) - segment.first_row
        at = gallop(positions, at, norms[doc].start + 0)
        while at < len(positions) and positions[at] < norms[doc].end:
            kept[count] = positions[at]
            count, at = count + 1, at + 1
    return count


@compiled
def _starts(
    segment: Record, pattern: Record, steps: Array, place: Record, candidates: Array
) -> Array:
    """Return where a pattern starts, in order."""
    units, rarest = array_at(segment.units, U4), steps[place.step]
    positions = _positions(segment, place.key_slot + 0)
    starts = np.empty(len(positions), np.int32)
    if 0 < 4 * len(candidates) < len(positions) and not _is_character(rarest.key):
        positions = starts[: _keep_in_docs(segment, positions, candidates, starts)]
    count = 0
    for n in range(len(positions)):
        if n + _AHEAD < len(positions):
            prefetch(segment.units + 4 * positions[n + _AHEAD])
        start = positions[n] - rarest.offset
        if start >= 0 and stands_at(units, start, pattern, steps):
            starts[count] = start
            count += 1
    if _is_character(rarest.key):
        _sort(starts[:count])
    for number in range(pattern.first_step, pattern.end_step):  # a hash is not proof
        step = steps[number]
        if count and step.key >= LATIN_KEYS and number != place.step:
            positions = _positions(segment, _key_slot(segment, step.key))
            at = kept = 0
            for start in starts[:count]:
                at = gallop(positions, at, start + step.offset)
                starts[kept] = start
                kept += at < len(positions) and positions[at] == start + step.offset
            count = kept
    return starts[:count]


@compiled
def doc_list(
    index: Record, segment: Record, pattern: Record, steps: Array, place: Record, candidates: Array
) -> Array:
    """Return a pattern's list elements. Given candidates, it may leave out other docs."""
    if place.step == LISTED:
        key = array_at(segment.keys, KEY)[place.key_slot]
        return array_at(segment.lists, U4)[key.first_doc : key.first_doc + key.docs]
    starts = _starts(segment, pattern, steps, place, candidates)
    elements = np.empty(len(starts), np.uint32)
    count = weigh_docs(
        starts,
        pattern.width + 0,
        array_at(segment.units, U4),
        array_at(segment.doc_at, I4),
        array_at(segment.norms, NORM),
        array_at(index.weighing, WEIGHING)[0],
        elements,
    )
    return elements[:count]
