"""Writing what a hit shows, as UTF-8: its fields, title, snippet, sections and their links."""

import numpy as np

from indexer.analysis.fields import ASIDE, REPEATS_TITLE, SHOWN, STARTS_PASSAGE, Field
from indexer.base.arrays import Array
from indexer.index.local.compiled import Record, array_at, compiled, kernel
from indexer.index.local.format import CODE_SHIFT, DOC, NONE, PASSAGE, U1, U4
from indexer.index.local.passages import (
    CLAUSE,
    ENOUGH_CHARACTERS,
    LEAST_CHARACTERS,
    MAX_CHARACTERS,
    SPACE,
    break_before,
    character_at,
    first_piece,
    is_heading,
)
from indexer.search.kernels.passage_scores import TABLE_SLOTS, doc_of, pattern_table, segment_of
from indexer.search.kernels.postings import stands_at
from indexer.search.kernels.records import OPTIONAL, RUNNER_UP, SECTIONS_SHOWN

VALUES = 7
"""Each hit has this many values, each followed by a NUL: stored fields, title, marked title,
snippet, section, what follows the URL in its link, and the last two for further sections."""

_HIT_BYTES = 1 << 15  # is more than all but the stored fields can take
_TITLE_CHARACTERS = 400
_LONGEST_MARK = 64  # units before a passage at which a mark in it may start
_FIRST_SCREEN = 300  # characters that need no link to bring them into view
_NEAR_FRAGMENT = 600
_SHORTEST_QUOTE, _LONGEST_QUOTE = 8, 60
_GAP_CHARACTERS = 3
_STARTS, _CONTINUES = 1, 2
_TITLE, _NEWLINE, _SEPARATOR, _FULL_STOP = int(Field.TITLE), 0x0A, 0x1F, 0x2E


def _bytes(text: str) -> Array:
    return np.frombuffer(text.encode(), np.uint8)


_OPEN, _CLOSE, _BETWEEN, _GAP, _QUOTE, _HEX = map(
    _bytes, ("<mark>", "</mark>", " › ", " … ", ":~:text=", "0123456789ABCDEF")
)
_SPECIAL, _ESCAPES = _bytes("&<>\"'"), _bytes("&amp;&lt;&gt;&quot;&#x27;")
_ESCAPE_STARTS = np.array([0, 5, 9, 13, 19, 25])


@compiled
def _marked_characters(
    units: Array, start: int, widths: Array, table: Array, patterns: Array, steps: Array
) -> Array:
    """Return whether each character, of those from position `start` on, is in a word's mark."""
    end = start
    for width in widths:
        end += width >> 1
    first = max(start - _LONGEST_MARK, 0)
    hits = np.zeros(end - first + 1, np.uint8)
    for position in range(first, end):
        link = table[units[position] >> CODE_SHIFT & TABLE_SLOTS - 1]
        while link:
            pattern, link = patterns[link - 1], table[TABLE_SLOTS + link - 1]
            if stands_at(units, position, pattern, steps):
                hits[position - first] |= _STARTS
                for later in range(position + 1, min(position + pattern.width, end)):
                    hits[later - first] |= _CONTINUES
    marked, at, is_marked = np.zeros(len(widths), np.bool_), start - first, False
    for n in range(len(widths)):
        if not widths[n] & 1:  # punctuation is marked inside a phrase
            is_marked &= hits[at] & _CONTINUES != 0 and not widths[n]
        elif widths[n] >> 1:
            is_marked = False
            for unit in range(widths[n] >> 1):
                is_marked |= hits[at + unit] != 0
        marked[n], at = is_marked, at + (widths[n] >> 1)
    return marked


@kernel
def mark_text(units: Array, widths: Array, terms: Array, patterns: Array, steps: Array) -> Array:
    """Return whether each character of a text that is not in the index is in a word's mark."""
    table = pattern_table(terms, patterns, steps, OPTIONAL)
    return _marked_characters(units, len(units) * 0, widths, table, patterns, steps)


@compiled
def _put(out: Array, at: int, data: Array) -> int:
    for n in range(len(data)):
        out[at + n] = data[n]
    return at + len(data)


@compiled
def _put_marked(out: Array, at: int, text: Array, marked: Array) -> int:
    """Write as many characters as `marked` has, as HTML."""
    byte, is_open = 0, False
    for is_marked in marked:
        if is_marked != is_open:
            at, is_open = _put(out, at, _OPEN) if is_marked else _put(out, at, _CLOSE), is_marked
        point, size = character_at(text, byte)
        for n in range(len(_SPECIAL) * (point < 0x40)):
            if point == _SPECIAL[n]:
                at = _put(out, at, _ESCAPES[_ESCAPE_STARTS[n] : _ESCAPE_STARTS[n + 1]])
                byte, size = byte + 1, 0
        for _ in range(size):
            out[at], at, byte = text[byte], at + 1, byte + 1
    return _put(out, at, _CLOSE) if is_open else at


@compiled
def _put_plain(out: Array, at: int, text: Array, characters: int) -> int:
    size = characters * 0
    for _ in range(characters):
        size += character_at(text, size)[1]
    for n in range(size):
        out[at + n] = 0x20 if text[n] == _NEWLINE else text[n]
    return at + size


@compiled
def _put_section(out: Array, at: int, text: Array, passages: Array, number: int) -> int:
    """Write the headings above a passage, the outermost first."""
    innermost = number if is_heading(passages[number].field) else passages[number].heading
    first, written = at, NONE
    while written != innermost:
        heading = innermost
        while passages[heading].heading != written:
            heading = passages[heading].heading
        passage, written = passages[heading], heading
        if not passage.flags & REPEATS_TITLE:
            at = _put(out, at, _BETWEEN) if at > first else at
            at = _put_plain(out, at, text[passage.first_byte :], passage.characters - 1)
    return at


@compiled
def _has_mark(marked: Array) -> bool:
    count = 0
    for is_marked in marked:
        count += is_marked
    return count > 0


@compiled
def _quote(text: Array, marked: Array) -> Array:
    """Return the clauses that hold the first mark, within one line, for a browser to find."""
    first = byte = characters = pending = previous = space = len(text) * 0
    has_mark = not _has_mark(marked)
    for is_marked in marked:
        point, size = character_at(text, byte)
        strength, pending = break_before(point, previous, pending)
        if has_mark and (
            point == _NEWLINE or (strength >= CLAUSE and characters >= _SHORTEST_QUOTE)
        ):
            break
        if not has_mark and (strength >= CLAUSE or (strength and characters > _LONGEST_QUOTE // 2)):
            first, characters = byte, 0
        space = byte if strength == SPACE else space
        if has_mark and characters >= _LONGEST_QUOTE and space > first:
            byte = space
            break
        has_mark |= is_marked
        previous, byte, characters = point, byte + size, characters + 1
    while byte > first and text[byte - 1] <= 0x20:
        byte -= 1
    return text[first:byte]


@compiled
def _put_link(out: Array, at: int, fields: Array, passage: Record, quote: Array) -> int:
    """Write a fragment that opens the page at a passage: an element's id, its text, or both."""
    has_id = passage.fragment != NONE
    is_near = has_id and passage.past_fragment < _NEAR_FRAGMENT
    out[at], at = 0x23, at + 1
    byte = passage.fragment + 0
    while has_id and fields[byte]:
        out[at], at, byte = fields[byte], at + 1, byte + 1
    if not is_near and len(quote):
        at = _put(out, at, _QUOTE)
        for code in quote:
            if 0x61 <= code | 0x20 <= 0x7A or 0x30 <= code <= 0x39:
                out[at], at = code, at + 1
            else:
                out[at], out[at + 1], out[at + 2] = 0x25, _HEX[code >> 4], _HEX[code & 15]
                at += 3
    return at


@compiled
def _trimmed_piece(text: Array, available: int, held: int, enough: int) -> tuple[int, int]:
    characters, size = first_piece(text, held * 0, available, held, enough)
    while characters and text[size - 1] <= 0x20:
        characters, size = characters - 1, size - 1
    return characters, size


@compiled
def _snippet_length(doc: Record, text: Array, passages: Array, number: int) -> int:
    """Return the characters of a passage, and of whole clauses after it if it is short."""
    passage, end = passages[number], doc.first_passage + doc.passages
    available = passage.characters + 0
    for later in passages[number + 1 : end]:
        is_new = later.flags & STARTS_PASSAGE and not is_heading(passage.field)
        if available > MAX_CHARACTERS or is_new or is_heading(later.field) or ~later.flags & SHOWN:
            break
        available += later.characters
    held = MAX_CHARACTERS - doc.snippet_characters
    enough = held + max(passage.characters, ENOUGH_CHARACTERS)
    return _trimmed_piece(text[passage.first_byte :], available, held, enough)[0]


@compiled
def _whole_clauses(text: Array, passage: Record, room: int) -> int:
    """Return the characters of a passage's first clauses that fit, if there is room to speak of."""
    own, held = text[passage.first_byte :], MAX_CHARACTERS - room
    if room < LEAST_CHARACTERS:
        return 0
    characters, size = _trimmed_piece(own, passage.characters + 0, held, held + room)
    while size and own[size - 1] & 0xC0 == 0x80:
        size -= 1
    last = character_at(own, max(size - 1, 0))[0]
    is_whole = passage.characters <= room or break_before(last, 0 * last, 0 * last)[1] >= CLAUSE
    return characters * (is_whole or last == _FULL_STOP)


@compiled
def _lead_in(doc: Record, text: Array, passages: Array, number: int, room: int) -> tuple[int, int]:
    """Return the characters and bytes of its section's whole lines that fit before a passage."""
    passage, first = passages[number], number
    while (
        first > doc.first_passage
        and passage.first_character - passages[first].first_character < room
    ):
        earlier = passages[first - 1]
        if earlier.field != passage.field or earlier.flags & (ASIDE | REPEATS_TITLE):
            break
        first -= 1
    byte, left = (
        passages[first].first_byte + 0,
        passage.first_character - passages[first].first_character,
    )
    while left > room or (left and text[byte - 1] != _NEWLINE):
        byte, left = byte + character_at(text, byte)[1], left - 1
    return left, passage.first_byte - byte


@kernel
def write_hits(
    indexes: Array, terms: Array, patterns: Array, steps: Array, slots: Array, chosen: Array
) -> Array:
    """Return VALUES values for each page. `chosen` has the passages that each is to show."""
    index, table = indexes[0], pattern_table(terms, patterns, steps, OPTIONAL)
    size = 0
    for slot in slots:
        segment = segment_of(index, slot)
        number = doc_of(index, segment, slot)
        size += _HIT_BYTES + array_at(segment.docs, DOC)[number].field_bytes
    out, at = np.empty(size, np.uint8), size * 0
    for hit in range(len(slots)):
        segment = segment_of(index, slots[hit])
        number = doc_of(index, segment, slots[hit])
        doc, stored = array_at(segment.docs, DOC)[number], array_at(segment.stored, U1)
        units, passages = array_at(segment.units, U4), array_at(segment.passages, PASSAGE)
        fields, text, widths = (
            stored[doc.fields_at :],
            stored[doc.text_at :],
            stored[doc.widths_at :],
        )
        at = _put(out, at, fields[: doc.field_bytes])

        characters = start = 0
        for passage in passages[doc.first_passage : doc.first_passage + doc.passages]:
            if passage.field != _TITLE:
                break
            characters, start = characters + passage.characters, passages[doc.first_passage].start
        characters = min(max(characters - 1, 0), _TITLE_CHARACTERS)
        marked = _marked_characters(units, start, widths[:characters], table, patterns, steps)
        out[at] = 0
        at = _put_plain(out, at + 1, text, characters)
        out[at] = 0
        at = _put_marked(out, at + 1, text, marked)

        for n in range(SECTIONS_SHOWN):
            number = chosen[hit, n] if doc.snippet_characters else NONE
            if n < 2:
                out[at], at = 0, at + 1
            if number == NONE:
                for _ in range(2 * (n == 0)):
                    out[at], at = 0, at + 1
                continue
            passage = passages[number]
            own, first = text[passage.first_byte :], passage.first_character
            length = _snippet_length(doc, text, passages, number)
            room = (doc.snippet_characters - length) * (n == 0 and not is_heading(passage.field))
            second, more = passages[max(chosen[hit, RUNNER_UP], 0)], marked[:0]
            if chosen[hit, RUNNER_UP] != NONE and not 0 < second.first_character - first < length:
                size = _whole_clauses(text, second, room - _GAP_CHARACTERS)
                own_widths = widths[second.first_character :][:size]
                more = _marked_characters(
                    units, second.start + 0, own_widths, table, patterns, steps
                )
            goes_on = _has_mark(more)
            lead, lead_bytes = _lead_in(doc, text, passages, number, room * (not goes_on))
            start = passage.start + 0
            for width in widths[first - lead : first]:
                start -= width >> 1
            with_lead = _marked_characters(
                units, start, widths[first - lead : first + length], table, patterns, steps
            )
            marked = with_lead[lead:]
            if n == 0 and _has_mark(with_lead[:lead]):
                at = _put_marked(out, at, text[passage.first_byte - lead_bytes :], with_lead)
            elif n == 0:
                at = _put_marked(out, at, own, marked)
            if goes_on:
                at = _put_marked(out, _put(out, at, _GAP), text[second.first_byte :], more)
            out[at], section = _SEPARATOR * (n > 0), at + 1
            at = _put_section(out, section, text, passages, number)
            out[at], at = _SEPARATOR * (n > 0), at + 1
            if at > section + 1 or first > _FIRST_SCREEN or passage.fragment > doc.field_bytes + 1:
                at = _put_link(out, at, fields, passage, _quote(own, marked))
        out[at], at = 0, at + 1
    return out[:at]
