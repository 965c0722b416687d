"""Finding the pages that hold a query's terms, and their scores by whole-page weights.

A term's weight on a page is passed about as a *level*: the low bits of a list element. There is
one for the page's own text, and one for the anchors that name it.
"""

import math

import numpy as np

from indexer.base.arrays import Array
from indexer.index.local.compiled import Record, array_at, compiled, kernel, trailing_zeros
from indexer.index.local.format import (
    DOC_SHIFT,
    F4,
    I4,
    NONE,
    STRONG,
    U2,
    WEIGHT_BITS,
    WEIGHT_LEVELS,
)
from indexer.search.kernels.postings import doc_list, gallop, segments_of
from indexer.search.kernels.records import EXCLUDED, I8, PIECE, REQUIRED

_PER_SQUARED_LEVEL = 1 / WEIGHT_LEVELS**2


@compiled
def weight_of(level: int) -> float:
    return (level >> 1) * (level >> 1) * _PER_SQUARED_LEVEL


@compiled
def _joined(level: int, element: int, scale: float) -> int:
    """Return a term's level, given one more of its patterns. The best of them counts."""
    other = element & WEIGHT_BITS
    if scale < 1:
        other = max(int((other >> 1) * scale), 1) << 1 | other & STRONG
    return max(level, other) | (level | other) & STRONG


@compiled
def _scatter(
    index: Record, term: Record, patterns: Array, steps: Array, places: Array, anchors_only: bool
) -> bool:
    """Write a term's levels to the scratch arrays and the bitmap. Return whether it has any."""
    segments, slot_of_row = segments_of(index), array_at(index.slot_of_row, I4)
    bitmap, has_any = array_at(index.bitmap, I8), False
    for n in range(len(segments)):
        segment = segments[n]
        if term.is_own_text_only if segment.holds_anchors else anchors_only:
            continue
        levels = array_at(index.named if segment.holds_anchors else index.own, U2)
        for number in range(term.first_pattern, term.end_pattern):
            pattern, place = patterns[number], places[number, n]
            if place.step == NONE:
                continue
            scale, has_any = math.sqrt(pattern.factor), True
            for element in doc_list(index, segment, pattern, steps, place, slot_of_row[:0]):
                slot = slot_of_row[segment.first_row + (element >> DOC_SHIFT)]
                if slot >= 0:
                    levels[slot] = _joined(levels[slot] + 0, element + 0, scale)
                    bitmap[slot >> 6] |= 1 << (slot & 63)
    return has_any


@compiled
def _gather(index: Record, slots: Array, own: Array, named: Array) -> int:
    """Clear the scratch arrays, listing as many of the term's pages as fit. Return how many."""
    own_by_slot, named_by_slot = array_at(index.own, U2), array_at(index.named, U2)
    bitmap, count = array_at(index.bitmap, I8), 0
    for n in range(index.size + 63 >> 6):
        while bitmap[n]:
            word = bitmap[n]
            slot, bitmap[n] = n << 6 | trailing_zeros(word), word & word - 1
            if count < len(slots) and (own_by_slot[slot] or named_by_slot[slot] & STRONG):
                slots[count], own[count], named[count] = (
                    slot,
                    own_by_slot[slot],
                    named_by_slot[slot],
                )
                count += 1
            own_by_slot[slot] = named_by_slot[slot] = 0
    return count


@compiled
def _list_term(
    index: Record, term: Record, patterns: Array, steps: Array, places: Array
) -> tuple[Array, Array, Array]:
    """Return the ascending slots of the pages that hold a term, and its two levels on each."""
    segments, slot_of_row = segments_of(index), array_at(index.slot_of_row, I4)
    most = min(term.cost, index.size) + 1
    slots, own = np.empty(most, np.int32), np.empty(most, np.uint16)
    named, number, count = np.zeros(most, np.uint16), term.first_pattern, 0
    is_plain = term.end_pattern - number == 1
    for n in range(len(segments)):
        is_plain &= not segments[n].holds_anchors or places[number, n].step == NONE
    if not is_plain:
        _scatter(index, term, patterns, steps, places, is_plain)
        count = _gather(index, slots, own, named)
    for n in range(len(segments) * is_plain):  # the lists are in order as they stand
        segment, place = segments[n], places[number, n]
        if place.step != NONE:
            own_slots = slot_of_row[segment.first_row :]
            for element in doc_list(index, segment, patterns[number], steps, place, slots[:0]):
                slots[count], own[count] = own_slots[element >> DOC_SHIFT], element & WEIGHT_BITS
                count += slots[count] >= 0
    return slots[:count], own[:count], named[:count]


@compiled
def _probe(
    index: Record, term: Record, patterns: Array, steps: Array, places: Array, slots: Array
) -> tuple[Array, Array]:
    """Return a term's two levels on each of these ascending slots."""
    segments, row_of_slot = segments_of(index), array_at(index.row_of_slot, I4)
    own, named = np.zeros(len(slots), np.uint16), np.zeros(len(slots), np.uint16)
    rows = np.empty(len(slots), np.int32)
    for at in range(len(slots)):
        rows[at] = row_of_slot[slots[at]]
    end = len(slots) * 0
    for n in range(len(segments)):
        segment, first = segments[n], end
        end = gallop(slots, first, segment.end_slot)
        for number in range(term.first_pattern, term.end_pattern if first < end else 0):
            pattern, place = patterns[number], places[number, n]
            if place.step == NONE:
                continue
            elements = doc_list(index, segment, pattern, steps, place, rows[first:end])
            scale, at = math.sqrt(pattern.factor), first * 0
            for candidate in range(first, end):
                doc = rows[candidate] - segment.first_row
                at = gallop(elements, at, doc << DOC_SHIFT)
                if at == len(elements):
                    break
                if elements[at] >> DOC_SHIFT == doc:
                    own[candidate] = _joined(own[candidate] + 0, elements[at] + 0, scale)
    if len(slots) and _scatter(index, term, patterns, steps, places, len(slots) > 0):
        named_by_slot = array_at(index.named, U2)
        for at in range(len(slots)):
            named[at] = named_by_slot[slots[at]]
        _gather(index, slots[:0], own, named)
    return own, named


@compiled
def _next_term(terms: Array, is_done: Array) -> int:
    """Return the cheapest required term that is left, or else any other but a piece."""
    best, least = NONE, 1 << 62
    for number in range(len(terms)):
        term = terms[number]
        order = term.cost + (1 << 50) * (term.role != REQUIRED)
        if not is_done[number] and term.role != PIECE and order < least:
            best, least = number, order
    return best


@kernel
def match(
    indexes: Array,
    terms: Array,
    patterns: Array,
    steps: Array,
    places: Array,
    candidates: Array,
    allowed: Array,
    own_factor: float,
    named_factor: float,
) -> tuple[Array, Array]:
    """Return the ascending slots of the pages that match, and their scores.

    They are sought among the ascending `candidates`, if no term is required. `allowed` is by slot,
    or empty. Pages that hold their terms only aside are left out if there are others, unless they
    are candidates.
    """
    index, is_done = indexes[0], np.zeros(len(terms), np.bool_)
    number = _next_term(terms, is_done)
    is_listed = number != NONE and terms[number].role == REQUIRED
    if is_listed:
        slots, own, named = _list_term(index, terms[number], patterns, steps, places)
    else:
        slots = candidates.copy()
        own = named = np.zeros(0, np.uint16)
    scores, strengths = np.zeros(len(slots), np.float32), np.zeros(len(slots), np.uint16)
    count, strong_count, is_first = len(slots), 0, True
    while number != NONE and count:
        term, is_done[number] = terms[number], True
        if not (is_first and is_listed):
            own, named = _probe(index, term, patterns, steps, places, slots[:count])
        is_wanted, is_either = term.role != EXCLUDED, term.role not in (REQUIRED, EXCLUDED)
        by_own, by_named = term.word_share * own_factor, term.word_share * named_factor
        is_masked, kept, strong_count = is_first and len(allowed) > 0, 0, 0
        for at in range(count):
            slot, level, named_level = slots[at], own[at] + 0, named[at] + 0
            is_held = (level != 0) | (named_level & STRONG != 0)
            if (is_either or is_held == is_wanted) and (not is_masked or allowed[slot]):
                gain = by_own * weight_of(level) + by_named * weight_of(named_level)
                strength = strengths[at] | (level | named_level) & STRONG
                slots[kept], scores[kept], strengths[kept] = slot, scores[at] + gain, strength
                kept, strong_count = kept + 1, strong_count + strength
        count, is_first, number = kept, False, _next_term(terms, is_done)
    if is_listed and 0 < strong_count < count:
        for slot in candidates:
            at = gallop(slots[:count], count * 0, slot + 0)
            if at < count and slots[at] == slot:
                strengths[at] = STRONG
        kept = 0
        for at in range(count):
            slots[kept], scores[kept] = slots[at], scores[at]
            kept += strengths[at]
        count = kept
    return slots[:count], scores[:count]


@kernel
def word_weights(
    indexes: Array, terms: Array, patterns: Array, steps: Array, places: Array, slots: Array
) -> Array:
    """Return, by term and ascending slot: its own weight, that in anchors, and if it is met."""
    weights = np.zeros((len(terms), len(slots), 3), np.float32)
    for number in range(len(terms)):
        if terms[number].role != PIECE:
            own, named = _probe(indexes[0], terms[number], patterns, steps, places, slots)
            for at in range(len(slots)):
                weights[number, at, 0] = weight_of(own[at] + 0)
                weights[number, at, 1] = weight_of(named[at] + 0)
                weights[number, at, 2] = own[at] != 0 or named[at] & STRONG != 0
    return weights


@kernel
def sum_terms(
    indexes: Array,
    terms: Array,
    patterns: Array,
    steps: Array,
    places: Array,
    chosen: Array,
    allowed: Array,
    left_out: Array,
) -> tuple[Array, Array]:
    """Return the pages that hold any of the chosen terms, in no order, and their summed weights."""
    index, most = indexes[0], 1
    for number in chosen:
        most += terms[number].cost
    sums, found = array_at(index.sums, F4), np.empty(min(most, index.size + 1), np.int32)
    count = 0
    for number in chosen:
        share = max(terms[number].share, 1e-6)
        slots, own, named = _list_term(index, terms[number], patterns, steps, places)
        for at in range(len(slots)):
            found[count] = slot = slots[at]
            count += sums[slot] == 0
            sums[slot] += share * weight_of(max(own[at], named[at]) + 0)
    for slot in left_out:
        sums[slot] = 0
    scores, kept = np.empty(count, np.float32), 0
    for slot in found[:count]:
        found[kept], scores[kept] = slot, sums[slot]
        kept += sums[slot] > 0 and (not len(allowed) or allowed[slot])
        sums[slot] = 0
    return found[:kept], scores[:kept]
