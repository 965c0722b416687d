"""Finding the pages that hold a query's terms, and their scores by whole-page weights.

A term's weight on a page is passed about as a *level*: the low bits of a list element. There is
one for the page's own text, and one for the anchors that name it. A *candidate* is a page's row,
doubled, plus 1 if it is strong for any term so far. Candidates ascend, and may be dead.
"""

import math

import numpy as np

from indexer.base.arrays import Array
from indexer.index.local.compiled import (
    Record,
    array_at,
    bit_count,
    compiled,
    inlined,
    kernel,
    prefetch,
    trailing_zeros,
    unsigned,
)
from indexer.index.local.format import (
    DOC_SHIFT,
    F4,
    I4,
    NONE,
    STRONG,
    U2,
    U4,
    WEIGHT_BITS,
    WEIGHT_LEVELS,
)
from indexer.search.kernels.postings import doc_list, gallop, segments_of
from indexer.search.kernels.records import EXCLUDED, I8, PIECE, REQUIRED

_PER_SQUARED_LEVEL = np.float32(1 / WEIGHT_LEVELS**2)
_GALLOPING_RATIO = 10  # a list this many times longer than the candidates is not read through
_AHEAD = 16
_STAMPS = 1 << 32 - DOC_SHIFT


@compiled
def weight_of(level: int) -> np.float32:
    root = np.float32(np.int32(level) >> np.int32(1))
    return root * root * _PER_SQUARED_LEVEL


@inlined
def _slot_of(page_bits: Array, candidate: int) -> int:
    """Return NONE if it is dead. Unlike `slot_of_row`, these bits stay in the processor's cache."""
    row = unsigned(candidate >> 1)
    word, bit = page_bits[row >> 5], 1 << (row & 31)
    slot: int = (word >> 32) + bit_count(word & bit - 1) if word & bit else NONE
    return slot


@compiled
def _joined(level: int, element: int, scale: float) -> int:
    """Return a term's level, given one more of its patterns. The best of them counts."""
    other = element & WEIGHT_BITS
    if scale < 1 and other:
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
def _gather(index: Record, candidates: Array, scores: Array, by_own: float, by_named: float) -> int:
    """Clear the scratch arrays, listing as many of the term's pages as fit. Return how many."""
    own_by_slot, named_by_slot = array_at(index.own, U2), array_at(index.named, U2)
    bitmap, row_of_slot, count = array_at(index.bitmap, I8), array_at(index.row_of_slot, I4), 0
    for n in range(index.size + 63 >> 6):
        while bitmap[n]:
            word = bitmap[n]
            slot, bitmap[n] = n << 6 | trailing_zeros(word), word & word - 1
            own, named = own_by_slot[slot] + 0, named_by_slot[slot] + 0
            own_by_slot[slot] = named_by_slot[slot] = 0
            if count < len(candidates) and (own or named & STRONG):
                candidates[count] = row_of_slot[slot] << 1 | (own | named) & STRONG
                scores[count] = by_own * weight_of(own) + by_named * weight_of(named)
                count += 1
    return count


@compiled
def _list_term(
    index: Record,
    term: Record,
    patterns: Array,
    steps: Array,
    places: Array,
    by_own: float,
    by_named: float,
) -> tuple[Array, Array]:
    """Return the candidates that hold a term, and what it adds to each one's score."""
    segments, number, count = segments_of(index), term.first_pattern, 0
    candidates, scores = (
        np.empty(term.docs_at_most, np.int32),
        np.empty(term.docs_at_most, np.float32),
    )
    is_plain = term.end_pattern - number == 1
    for n in range(len(segments)):
        is_plain &= not segments[n].holds_anchors or places[number, n].step == NONE
    if not is_plain:
        _scatter(index, term, patterns, steps, places, is_plain)
        count = _gather(index, candidates, scores, by_own, by_named)
    for n in range(len(segments) * is_plain):  # the lists are in order as they stand
        segment, place = segments[n], places[number, n]
        if place.step != NONE:
            elements = doc_list(index, segment, patterns[number], steps, place, candidates[:0])
            own, own_scores, factor = candidates[count:], scores[count:], np.float32(by_own)
            first = np.int32(segment.first_row << 1)
            for at in range(len(elements)):
                element = elements[at]
                own[at] = first + np.int32(element >> DOC_SHIFT << 1 | element & STRONG)
                own_scores[at] = factor * weight_of(element & WEIGHT_BITS)
            count += len(elements)
    return candidates[:count], scores[:count]


@compiled
def _find_levels(
    index: Record, elements: Array, first_row: int, candidates: Array, scale: float, levels: Array
) -> None:
    """Join the levels that one list has for these candidates of its segment to `levels`."""
    if len(elements) > _GALLOPING_RATIO * len(candidates):
        at = first_row * 0
        for n in range(len(candidates)):
            doc = (candidates[n] >> 1) - first_row
            at = gallop(elements, at, doc << DOC_SHIFT)
            if at < len(elements) and elements[at] >> DOC_SHIFT == doc:
                levels[n] = _joined(levels[n] + 0, elements[at] + 0, scale)
        return
    # The list is spread out by doc, under a stamp that spares clearing it away.
    by_doc, index.stamp = array_at(index.by_doc, U4), index.stamp % (_STAMPS - 1) + 1
    for doc in range(index.most_docs * (index.stamp == 1)):
        by_doc[doc] = 0
    stamp = index.stamp << DOC_SHIFT
    for at in range(len(elements)):
        by_doc[np.uint32(elements[at] >> DOC_SHIFT)] = stamp | elements[at] & WEIGHT_BITS
    for n in range(len(candidates)):
        level = by_doc[np.uint32((candidates[n] >> 1) - first_row)] ^ stamp
        level *= level <= WEIGHT_BITS
        levels[n] = _joined(levels[n] + 0, level, scale)


@compiled
def _probe(
    index: Record, term: Record, patterns: Array, steps: Array, places: Array, candidates: Array
) -> tuple[Array, Array]:
    """Return a term's two levels on each candidate. Those of anchors are none if all are 0."""
    segments, own = segments_of(index), np.zeros(len(candidates), np.uint16)
    end = len(candidates) * 0
    for n in range(len(segments)):
        segment, first = segments[n], end
        is_last = n + 1 == len(segments)
        end = (
            len(candidates) if is_last else gallop(candidates, first, 2 * segments[n + 1].first_row)
        )
        for number in range(term.first_pattern, term.end_pattern if first < end else 0):
            pattern, place, some = patterns[number], places[number, n], candidates[first:end]
            if place.step != NONE:
                elements = doc_list(index, segment, pattern, steps, place, some)
                scale = math.sqrt(pattern.factor)
                _find_levels(index, elements, segment.first_row, some, scale, own[first:end])
    if not len(candidates) or not _scatter(index, term, patterns, steps, places, len(own) > 0):
        return own, own[:0]
    named, slot_of_row = np.zeros(len(candidates), np.uint16), array_at(index.slot_of_row, I4)
    for at in range(len(candidates)):
        slot = slot_of_row[candidates[at] >> 1]
        named[at] = array_at(index.named, U2)[slot] if slot >= 0 else 0
    _gather(index, candidates[:0], np.zeros(0, np.float32), 0.0 * end, 0.0 * end)
    return own, named


@compiled
def _as_candidates(index: Record, slots: Array) -> Array:
    candidates, row_of_slot = np.empty(len(slots), np.int32), array_at(index.row_of_slot, I4)
    for at in range(len(slots)):
        candidates[at] = row_of_slot[slots[at]] << 1
    return candidates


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


@compiled
def _keep_allowed(
    found: Array, scores: Array, page_bits: Array, allowed: Array, least: int, slots: Array
) -> np.uint64:
    """List the slots of the live and allowed candidates, only strong ones if `least` is 1.

    Their scores move up to match, so none moves if none is kept.
    """
    kept, first_score = np.uint64(0), scores[0] if len(scores) else np.float32(0)
    for at in range(len(found)):
        slot = _slot_of(page_bits, found[at] + 0)
        is_kept = (slot >= 0) & (found[at] & STRONG >= least)
        if len(allowed):
            is_kept &= allowed[np.uint32(max(slot, 0))]
        slots[kept], scores[kept] = slot, scores[at]
        kept += np.uint64(is_kept)
    if len(scores) and not kept:
        scores[0] = first_score
    return kept


@kernel
def match(
    indexes: Array,
    terms: Array,
    patterns: Array,
    steps: Array,
    places: Array,
    given: Array,
    allowed: Array,
    own_factor: float,
    named_factor: float,
) -> tuple[Array, Array]:
    """Return the ascending slots of the pages that match, and their scores.

    If no term is required, they are sought among the ascending slots that are `given`. `allowed`
    is by slot, or empty. Pages that hold their terms only aside are left out if there are others,
    unless they are given.
    """
    index, is_done = indexes[0], np.zeros(len(terms), np.bool_)
    number = _next_term(terms, is_done)
    is_listed = number != NONE and terms[number].role == REQUIRED
    if is_listed:
        term, is_done[number] = terms[number], True
        by_own, by_named = term.word_share * own_factor, term.word_share * named_factor
        found, scores = _list_term(index, term, patterns, steps, places, by_own, by_named)
        number = _next_term(terms, is_done)
    else:
        found, scores = _as_candidates(index, given), np.zeros(len(given), np.float32)
    while number != NONE and len(found):
        term, is_done[number] = terms[number], True
        own, named = _probe(index, term, patterns, steps, places, found)
        own_gain = np.float32(term.word_share * own_factor)
        named_gain = np.float32(term.word_share * named_factor)
        is_wanted, is_either = term.role != EXCLUDED, term.role not in (REQUIRED, EXCLUDED)
        kept = np.uint64(0)
        for at in range(len(found)):
            level, named_level = own[at] + 0, named[at] + 0 if len(named) else 0
            found[kept] = found[at] | (level | named_level) & STRONG
            scores[kept] = scores[at] + own_gain * weight_of(level)
            if named_level:
                scores[kept] += named_gain * weight_of(named_level)
            is_held = (level != 0) | (named_level & STRONG != 0)
            kept += np.uint64(is_either | (is_held == is_wanted))
        found, scores, number = found[:kept], scores[:kept], _next_term(terms, is_done)

    page_bits, slots = array_at(index.page_bits, I8), np.empty(len(found), np.int32)
    for least in range(STRONG if is_listed else 0, -1, -1):
        for slot in given[: len(given) * least]:
            at = gallop(found, least * 0, array_at(index.row_of_slot, I4)[slot] << 1)
            if at < len(found) and _slot_of(page_bits, found[at] + 0) == slot:
                found[at] |= STRONG
        kept = _keep_allowed(found, scores, page_bits, allowed, least, slots)
        if kept:
            break
    return slots[:kept], scores[:kept]


@kernel
def word_weights(
    indexes: Array, terms: Array, patterns: Array, steps: Array, places: Array, slots: Array
) -> Array:
    """Return, by term and ascending slot: its own weight, that in anchors, and if it is met."""
    weights = np.zeros((len(terms), len(slots), 3), np.float32)
    candidates = _as_candidates(indexes[0], slots)
    for number in range(len(terms)):
        if terms[number].role != PIECE:
            own, named = _probe(indexes[0], terms[number], patterns, steps, places, candidates)
            for at in range(len(slots)):
                level, named_level = own[at] + 0, named[at] + 0 if len(named) else 0
                weights[number, at, 0] = weight_of(level)
                weights[number, at, 1] = weight_of(named_level)
                weights[number, at, 2] = level != 0 or named_level & STRONG != 0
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
        most += terms[number].docs_at_most
    sums, found = array_at(index.sums, F4), np.empty(min(most, index.size + 1), np.int32)
    page_bits, count = array_at(index.page_bits, I8), 0
    for number in chosen:
        share = max(terms[number].share, 1e-6)
        candidates, gains = _list_term(index, terms[number], patterns, steps, places, share, share)
        for at in range(len(candidates)):
            candidates[at] = _slot_of(page_bits, candidates[at] + 0)
        for at in range(len(candidates)):
            if at + _AHEAD < len(candidates):
                prefetch(index.sums + 4 * candidates[at + _AHEAD])
            found[count] = slot = candidates[at]
            if slot >= 0:
                count += sums[slot] == 0
                sums[slot] += gains[at]
    for slot in left_out:
        sums[slot] = 0
    scores, kept = np.empty(count, np.float32), 0
    for slot in found[:count]:
        found[kept], scores[kept] = slot, sums[slot]
        kept += sums[slot] > 0 and (not len(allowed) or allowed[slot])
        sums[slot] = 0
    return found[:kept], scores[:kept]
