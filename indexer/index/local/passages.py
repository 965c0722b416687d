"""Cutting a page into passages.

A heading is a passage by itself. Other passages have about 100 to 200 characters, and end at a
paragraph, a clause of a law or a row of a table; within a long paragraph, at a sentence.
"""

from indexer.analysis.fields import (
    ASIDE,
    CONTINUES_ROW,
    HAS_FRAGMENT,
    NAMES_SITE,
    SHOWN,
    STARTS_PASSAGE,
    Field,
)
from indexer.base.arrays import Array
from indexer.index.local.compiled import Record, background_kernel, compiled
from indexer.index.local.format import NONE

ENOUGH_CHARACTERS = 100
MAX_CHARACTERS = 200
LEAST_CHARACTERS = 40
"""No passage is cut off a paragraph before it has this many."""

NO_BREAK, SPACE, CLAUSE, SENTENCE = range(4)
_SENTENCE_ENDS = tuple(map(ord, "。！？；!?;\n"))
_CLAUSE_ENDS = tuple(map(ord, "，、：,:"))
_TRAILING = tuple(map(ord, " ”’）)」』\u3000"))
_BODY, _H1, _H3 = int(Field.BODY), int(Field.H1), int(Field.H3)


@compiled
def character_at(text: Array, at: int) -> tuple[int, int]:
    """Return the code point that starts at a byte of UTF-8, and its number of bytes."""
    point = text[at] + 0
    if point < 0x80:
        return point, 1
    size = 2 + (point >= 0xE0) + (point >= 0xF0)
    point &= 0x7F >> size
    for n in range(1, size):
        point = point << 6 | text[at + n] & 0x3F
    return point, size


@compiled
def break_before(point: int, previous: int, pending: int) -> tuple[int, int]:
    """Return how good a place the start of this character is to cut, and the next `pending`."""
    if point in _SENTENCE_ENDS or (previous == 0x2E and point == 0x20):
        return NO_BREAK, SENTENCE
    if point in _CLAUSE_ENDS:
        return NO_BREAK, max(pending, CLAUSE)
    if point in _TRAILING:
        return NO_BREAK, max(pending, SPACE * (point == 0x20))
    return pending, NO_BREAK


@compiled
def first_piece(text: Array, at: int, characters: int, held: int, enough: int) -> tuple[int, int]:
    """Return the characters and bytes, of those from `at` on, that join a passage with `held`."""
    best, pending, previous, first = NO_BREAK, NO_BREAK, 0, at
    cut = (0, 0)
    for count in range(characters):
        point, size = character_at(text, at)
        strength, pending = break_before(point, previous, pending)
        if held + characters > MAX_CHARACTERS and held + count >= LEAST_CHARACTERS:
            if strength >= best:
                best, cut = strength, (count, at - first)
            if held + count >= MAX_CHARACTERS or (strength == SENTENCE and held + count >= enough):
                return cut
        previous, at = point, at + size
    return characters, at - first


@compiled
def is_heading(field: int) -> bool:
    return _H1 <= field <= _H3


@compiled
def _joins(passage: Record, blocks: Array, number: int) -> bool:
    """Tell whether a block, with the rest of its row, belongs to the passage before it."""
    block = blocks[number]
    differences = (block.flags ^ passage.flags) & (SHOWN | ASIDE | NAMES_SITE)
    is_alike = block.field == passage.field and not differences
    if not is_alike or block.flags & STARTS_PASSAGE or is_heading(block.field):
        return False
    if block.flags & CONTINUES_ROW:
        return bool(passage.characters + block.characters <= MAX_CHARACTERS)
    characters = passage.characters + block.characters
    for cell in blocks[number + 1 :]:
        if not cell.flags & CONTINUES_ROW or characters > MAX_CHARACTERS:
            break
        characters += cell.characters
    fits = characters <= MAX_CHARACTERS or passage.characters < LEAST_CHARACTERS
    return bool(fits and passage.characters < ENOUGH_CHARACTERS)


@compiled
def _after_nul(stored: Array, at: int) -> int:
    while stored[at]:
        at += 1
    return at + 1


@compiled
def _cut_page(
    doc: Record, start: int, end: int, blocks: Array, stored: Array, passages: Array, count: int
) -> int:
    byte = character = fragment_character = 0
    heading = fragment = NONE
    for number in range(len(blocks)):
        block = blocks[number]
        position, left = start + block.start, block.characters + 0
        if block.flags & HAS_FRAGMENT:
            fragment = _after_nul(stored, doc.fields_at + max(fragment, 0)) - doc.fields_at
            fragment_character = character
        while is_heading(block.field) and heading != NONE:
            if passages[heading].field < block.field:
                break
            heading = passages[heading].heading
        is_new = number == 0 or not _joins(passages[count - 1], blocks, number)
        while left:
            if is_new:
                if count > doc.first_passage:
                    passages[count - 1].end = position
                new = passages[count]
                new.start, new.end, new.characters = position, end, 0
                new.first_byte, new.first_character = byte, character
                new.field, new.flags = block.field, block.flags
                new.heading = heading if block.flags & SHOWN else NONE
                new.fragment = fragment
                new.past_fragment = min(character - fragment_character, 0x7FFF)
                count += 1
            passage, is_new = passages[count - 1], True
            if not block.flags & SHOWN:
                passage.characters = min(passage.characters + left, 0x7FFF)
                break
            at, held = doc.text_at + byte, passage.characters + 0
            taken, size = first_piece(stored, at, left, held, ENOUGH_CHARACTERS)
            for n in range(taken):
                position += stored[doc.widths_at + character + n] >> 1
            passage.characters += taken
            byte, character, left = byte + size, character + taken, left - taken
        if is_heading(block.field) and block.flags & SHOWN:
            heading = count - 1
    return count


@background_kernel
def cut_pages(
    docs: Array, norms: Array, blocks: Array, block_counts: Array, stored: Array, passages: Array
) -> int:
    """Fill `passages`, and return their number."""
    count = first_block = 0
    for number in range(len(docs)):
        doc, end_block = docs[number], first_block + block_counts[number]
        doc.first_passage = count
        own = blocks[first_block:end_block]
        count = _cut_page(doc, norms[number].start, norms[number].end, own, stored, passages, count)
        doc.passages, first_block = count - doc.first_passage, end_block
    return count
