"""Scoring a page by its passages, in one pass over its units."""

import numpy as np

from indexer.analysis.fields import ASIDE, NAMES_SITE, REPEATS_TITLE, SHOWN, Field
from indexer.base.arrays import Array
from indexer.index.local.compiled import (
    Record,
    array_at,
    compiled,
    inlined,
    kernel,
    prefetch,
    trailing_zeros,
    unsigned,
)
from indexer.index.local.format import CODE_SHIFT, DOC, F4, I4, NONE, PASSAGE, U1, U4
from indexer.index.local.passages import is_heading
from indexer.index.local.weights import NORM, WEIGHING, format_weight, frequency_at
from indexer.search.kernels.postings import segments_of, stands_at
from indexer.search.kernels.records import (
    FORMULA,
    PASSAGE_SCORE,
    PASSAGES_SHOWN,
    PIECE,
    RUNNER_UP,
    SECTIONS_SHOWN,
)

TABLE_SLOTS = 4096
PASSAGES_COUNTED = 4
_SHORTEST_MANUAL = 12  # passages, below which one section is enough to show
_TERM_UNITS = 30  # scoring a term in a passage takes as long as reading so many units
_LEAST_PAGES = 10
_ALL = 0.999  # of the words, but for rounding
_UNITS_AHEAD = 384
_TITLE, _H3 = int(Field.TITLE), int(Field.H3)
_PASSAGE_BYTES, _DOC_BYTES, _NORM_BYTES = PASSAGE.itemsize, DOC.itemsize, NORM.itemsize

_TALLY = np.dtype(
    [
        ("frequency", "<f4"),  # in the passage at hand, as are the next two
        ("last", "<i4"),  # position
        ("nearness", "<f4"),  # to the next word
        ("pair_share", "<f4"),  # of that nearness
        ("above", "<f4", _H3 + 1),  # its frequency in the title, and in each level of heading
        ("context", "<f4"),  # their sum
        ("context_weight", "<f4"),
    ]
)
_SCORED = np.dtype(
    [
        ("total", "<f4"),
        ("words", "<f4"),
        ("pieces", "<f4"),
        ("nearness", "<f4"),
        ("together", "<f4"),
        ("passage", "<i4"),
    ]
)


@compiled
def pattern_table(terms: Array, patterns: Array, steps: Array, last_role: int) -> Array:
    """Return, for the low bits of each code, 1 more than the first pattern that starts with it.

    After those slots, each pattern has one that leads on to the next in the same way.
    """
    table = np.zeros(TABLE_SLOTS + len(patterns), np.uint16)
    for number in range(len(patterns) - 1, -1, -1):
        term = terms[patterns[number].term]
        if term.role <= last_role:
            slot = steps[patterns[number].first_step].bits >> CODE_SHIFT & TABLE_SLOTS - 1
            table[TABLE_SLOTS + number], table[slot] = table[slot], number + 1
    return table


@compiled
def segment_of(index: Record, slot: int) -> Record:
    segments, n = segments_of(index), 0
    while segments[n].end_slot <= slot:
        n += 1
    return segments[n]


@compiled
def doc_of(index: Record, segment: Record, slot: int) -> int:
    doc: int = array_at(index.row_of_slot, I4)[slot] - segment.first_row
    return doc


@inlined
def _note_nearness(tallies: Array, terms: Array, first: int, start: int, near_units: float) -> None:
    """Note how near a word and the next now stand, if both have been seen since `start`."""
    left, right = tallies[first], tallies[first + 1]
    if left.last >= start and right.last >= start:
        gap = abs(right.last - left.last - terms[first + 1].offset + terms[first].offset)
        left.nearness = max(left.nearness, near_units / (near_units + gap))


@inlined
def _possible_starts(units: Array, start: int, end: int, table: Array) -> int:
    """Return a bit for each of up to 64 units at which a pattern may start. It never branches."""
    for line in range(4):
        prefetch(units.ctypes.data + 4 * (start + _UNITS_AHEAD) + 64 * line)
    bits = start * 0
    for position in range(end - 1, start - 1, -1):
        link = table[units[np.uint32(position)] >> CODE_SHIFT & TABLE_SLOTS - 1]
        bits += bits + (link != 0)
    return bits


@inlined
def _tally(
    units: Array,
    passage: Record,
    table: Array,
    terms: Array,
    patterns: Array,
    steps: Array,
    tallies: Array,
    seen: Array,
    weighing: Record,
    near_units: float,
) -> int:
    """Count the terms in a passage. List those that it has in `seen`, and return their number."""
    start, end, count = passage.start + 0, passage.end + 0, 0
    for first in range(start, end, 64):
        bits = _possible_starts(units, first, min(first + 64, end), table)
        while bits:
            position, bits = unsigned(first + trailing_zeros(bits)), bits & bits - 1
            link = table[units[position] >> CODE_SHIFT & TABLE_SLOTS - 1]
            while link:
                pattern, link = patterns[np.uint16(link - 1)], table[TABLE_SLOTS + link - 1]
                number = unsigned(pattern.term)
                tally = tallies[number]
                if tally.last == position or not stands_at(units, position, pattern, steps):
                    continue
                seen[np.uint32(count)] = number
                count, tally.last = count + (tally.last < start), position
                if terms[number].role == PIECE:  # which need not fit the page's words
                    frequency = format_weight(units[position] + 0, weighing)
                    tally.frequency += frequency * pattern.factor
                    continue
                frequency = frequency_at(units, position, pattern.width + 0, weighing)
                tally.frequency += frequency * pattern.factor
                if tally.pair_share:
                    _note_nearness(tallies, terms, number, start, near_units)
                if number and tallies[number - 1].pair_share:
                    _note_nearness(tallies, terms, number - 1, start, near_units)
    return count


@inlined
def _set_context(
    tallies: Array, terms: Array, level: int, factor: float, k1: float, context: Record
) -> None:
    """Make the passage at hand the heading of this level, and sum up what those below inherit."""
    context.words = context.pieces = context.together = 0
    for number in range(len(terms)):
        tally, term = tallies[number], terms[number]
        tally.context = 0
        for other in range(_H3 + 1):
            if other >= level:
                tally.above[other] = tally.frequency * factor * (other == level)
            tally.context += tally.above[other]
        tally.context_weight = term.share * tally.context / (tally.context + k1)
        context.words += tally.context_weight * (term.role < PIECE)
        context.pieces += tally.context_weight * (term.role == PIECE)
        context.together += term.word_share * (tally.context > 0)


@inlined
def _insert(best: Array, scored: Record) -> None:
    at = len(best)
    while at and best[at - 1].total < scored.total:
        at -= 1
        if at + 1 < len(best):
            best[at + 1] = best[at]
    if at < len(best):
        best[at] = scored


@inlined
def _site_name_of(doc: Record, passages: Array) -> int:
    """Return the passage that has the rest of a page's title, or NONE. It follows those shown."""
    number: int = doc.first_passage + doc.passages - 1
    while number > doc.first_passage and not passages[number].flags & (NAMES_SITE | SHOWN):
        number -= 1
    return number if passages[number].flags & NAMES_SITE else NONE


@compiled
def _lend_to_title(
    tallies: Array, of_site: Array, terms: Array, patterns: Array, seen: Array, count: int
) -> tuple[int, int]:
    """Count the words in a site's name as the title's, if that has another word: 图书馆 with
    开放时间. Return the terms that the title then has, and the units that it was lent."""
    frequency, units = np.float32(0), 0
    for n in seen[:count]:
        frequency = max(frequency, tallies[n].frequency * (terms[n].role < PIECE))
    for n in range(len(terms) * (frequency > 0)):
        if of_site[n].frequency and not tallies[n].frequency:
            tallies[n].frequency, seen[count], count = frequency, n, count + 1
            units += patterns[terms[n].first_pattern].width * (terms[n].role < PIECE)
    return count, units


@compiled
def _choose_shown(shown: Array, passages: Array, close: float, chosen: Array) -> None:
    """Take the best passage, and those nearly as good that have a heading of their own."""
    chosen[0], count = shown[0].passage, 1
    headings = np.full(SECTIONS_SHOWN, NONE)
    for n in range(len(shown)):
        number = shown[n].passage
        if number == NONE or shown[n].total < close * shown[0].total:
            break
        heading = number if is_heading(passages[number].field) else passages[number].heading
        is_new = n > 0 and heading != NONE and count < SECTIONS_SHOWN
        for other in range(count):
            is_new &= headings[other] != heading
        if is_new and not passages[heading].flags & REPEATS_TITLE:
            chosen[count], count = number, count + 1
        if is_new or n == 0:
            headings[count - 1] = heading


@compiled
def _prefetch_page(index: Record, slot: int, lines: int) -> None:
    """Ask for a page's first passages, and for so many of the cache's lines of its units."""
    segment = segment_of(index, slot)
    number = doc_of(index, segment, slot)
    first = array_at(segment.docs, DOC)[number].first_passage
    norm = array_at(segment.norms, NORM)[number]
    for line in range(min(lines, (norm.end - norm.start) // 16)):
        prefetch(segment.units + 4 * norm.start + 64 * line)
        if line % 4 == 0:
            prefetch(segment.passages + _PASSAGE_BYTES * first + 16 * line)


@kernel
def score_passages(
    indexes: Array,
    terms: Array,
    patterns: Array,
    steps: Array,
    slots: Array,
    budget: int,
    query_units: int,
    term_weight: float,
    passage_share: float,
) -> Array:
    """Return a PASSAGE_SCORE for each page, until the work equals reading `budget` units."""
    index = indexes[0]
    formula, weighing = array_at(index.formula, FORMULA)[0], array_at(index.weighing, WEIGHING)[0]
    table, k1 = pattern_table(terms, patterns, steps, PIECE), formula.passage_k1 + 0.0
    tallies: Array = np.zeros(len(terms), _TALLY)
    of_site: Array = np.zeros(len(terms), _TALLY)
    seen = np.empty(2 * len(terms) + 1, np.uint32)
    pairs = 0.0
    for n in range(len(terms) - 1):
        if terms[n + 1].role < PIECE:
            tallies[n].pair_share = min(terms[n].word_share, terms[n + 1].word_share)
            pairs += tallies[n].pair_share
    all_passages = (1 - formula.next_passage**PASSAGES_COUNTED) / (1 - formula.next_passage)
    near_share = formula.passage_nearness * (pairs > 0)

    # Each page is far from the last in memory, so all are asked for before any is needed.
    for slot in slots:
        segment = segment_of(index, slot)
        number = doc_of(index, segment, slot)
        prefetch(segment.docs + _DOC_BYTES * number)
        prefetch(segment.norms + _NORM_BYTES * number)
    for slot in slots:
        _prefetch_page(index, slot + 0, len(slots) * 0 + 2)

    results: Array = np.zeros(len(slots), PASSAGE_SCORE)
    work: Array = np.zeros(2 + 2 * PASSAGES_COUNTED, _SCORED)
    scored, context = work[0], work[1]
    best, shown = work[2 : 2 + PASSAGES_COUNTED], work[2 + PASSAGES_COUNTED :]
    for at in range(len(slots)):
        if budget <= 0 and at >= _LEAST_PAGES:
            return results[:at]
        segment = segment_of(index, slots[at])
        number = doc_of(index, segment, slots[at])
        doc, result = array_at(segment.docs, DOC)[number], results[at]
        units, passages = array_at(segment.units, U4), array_at(segment.passages, PASSAGE)
        if at + 1 < len(slots):
            _prefetch_page(index, slots[at + 1] + 0, at * 0 + _UNITS_AHEAD // 16)
        for one in work:
            one.total, one.passage = 0, NONE
        for tally in tallies:
            tally.last = NONE
        _set_context(tallies, terms, at * 0, k1 * 0, k1, context)
        opening, in_title, title_units, lent_units = NONE, 0.0, 0, 0
        for number in range(doc.first_passage, doc.first_passage + doc.passages):
            passage = passages[number]
            prefetch(segment.passages + _PASSAGE_BYTES * (number + 6))
            size, is_title = passage.end - passage.start, passage.field == _TITLE
            budget -= size
            is_quotable = passage.flags & (SHOWN | REPEATS_TITLE) == SHOWN and not is_title
            if is_quotable and (
                opening == NONE or passages[opening].flags & ~passage.flags & ASIDE
            ):
                opening = number
            level = passage.field * is_heading(passage.field)
            if level or (not passage.flags & SHOWN and passages[number - 1].flags & SHOWN):
                _set_context(tallies, terms, max(level, 1), k1 * 0, k1, context)
            count = _tally(
                units, passage, table, terms, patterns, steps, tallies, seen, weighing,
                formula.near_units + 0.0,
            )  # fmt: skip
            if is_title:
                title_units += size
                site = _site_name_of(doc, passages) if count and pairs else NONE
                if site != NONE:
                    for tally in of_site:
                        tally.last, tally.frequency = NONE, 0
                    _tally(
                        units, passages[site], table, terms, patterns, steps, of_site,
                        seen[count:], weighing, formula.near_units + 0.0,
                    )  # fmt: skip
                    count, lent_units = _lend_to_title(
                        tallies, of_site, terms, patterns, seen, count
                    )
            if not count:
                continue
            budget -= _TERM_UNITS * count

            b = formula.passage_b * (not is_title and not level)
            norm = 1 / (1 - b + b * size / formula.mean_passage_units)
            words, pieces, nearness = context.words + 0.0, context.pieces + 0.0, 0.0
            scored.together = context.together
            for n in seen[:count]:
                tally, term = tallies[n], terms[n]
                frequency = tally.context + tally.frequency * norm
                gain = term.share * frequency / (frequency + k1) - tally.context_weight
                words += gain * (term.role < PIECE)
                pieces += gain * (term.role == PIECE)
                nearness += tally.pair_share * tally.nearness
                scored.together += term.word_share * (tally.context == 0)
            scored.words, scored.pieces = words * (1 - near_share), pieces * (1 - near_share)
            scored.nearness = near_share * nearness / max(pairs, 1e-9)
            scored.total, scored.passage = scored.words + scored.pieces + scored.nearness, number
            if not passage.flags & REPEATS_TITLE:
                _insert(best, scored)
            if is_quotable:
                _insert(shown, scored)
            if is_title:
                in_title = scored.together
                _set_context(tallies, terms, level + 0, formula.title_context + 0.0, k1, context)
            elif level and not passage.flags & REPEATS_TITLE:
                _set_context(tallies, terms, level + 0, formula.heading_context + 0.0, k1, context)
            for n in seen[:count]:
                tallies[n].frequency = tallies[n].nearness = 0

        scale = term_weight * array_at(index.fullness, F4)[slots[at]]
        weight = scale * passage_share / all_passages
        for one in best:
            if one.passage != NONE:
                result.passages += weight * one.words
                result.characters += weight * one.pieces
                result.nearness += weight * one.nearness
                result.together = max(result.together, one.together)
            weight *= formula.next_passage
        named = term_weight * in_title * in_title
        exactness = min((query_units - lent_units) / max(title_units, 1), 1)
        result.title = formula.title_share * named * exactness * exactness
        result.home = formula.home_share * named * array_at(index.is_home, U1)[slots[at]]
        result.total = result.passages + result.characters + result.nearness
        result.total += result.title + result.home
        for n in range(PASSAGES_SHOWN):
            result.best[n] = NONE
        close = formula.close_section if doc.passages >= _SHORTEST_MANUAL else 2.0
        _choose_shown(shown, passages, close, result.best)
        if shown[0].together < _ALL and shown[1].total >= formula.close_runner_up * shown[0].total:
            result.best[RUNNER_UP] = shown[1].passage
        if result.best[0] == NONE:
            result.best[0] = opening
    return results
