"""The 62-bit keys of the inverted index, and the byte that marks each posting.

    bits 61-60  bits 59-0                            a posting is
    0           a Han character, then the next or 0  a position
    1           hash of a Latin unit                 a position
    2           MD5 of a word                        an entry; its mark is the word's count
    3           hash of a band or a paragraph        an entry

    mark of a position:   7           6          5           4     3-0
                          edge after  edge after edge before bold  place
                          next unit   this unit  this unit

An edge is a boundary between words. Pairs sort by their first character, so the positions of a
single character are a range of keys.
"""

from hashlib import md5
from typing import TypeVar

from indexer.base.arrays import Array
from indexer.base.hashing import hash_text

CHARACTER_BITS = 18
LATIN_KEYS = 1 << 60
WORD_KEYS = 2 << 60
LIKENESS_KEYS = 3 << 60
END_OF_KEYS = 4 << 60

NUMERAL_STARTS, NUMERAL_ENDS = GUARD_KEYS = LATIN_KEYS, LATIN_KEYS + 1
"""Keys that share a position with a unit. They keep 三十八 from being found in 一百三十八."""

PLACE_BITS = 0x0F
FORMAT_BITS = 0x1F
EDGE_BEFORE = 0x20
EDGE_AFTER = 0x40
EDGE_AFTER_NEXT = 0x80

Points = TypeVar("Points", int, Array)


def pair_key(first: Points, second: Points) -> Points:
    key: Points = first << CHARACTER_BITS | second
    return key


def latin_key(unit: str) -> int:
    return LATIN_KEYS | hash_text(unit) >> 3


def word_key(term: str) -> int:
    """Return what the SQL function of this name returns."""
    return WORD_KEYS | int.from_bytes(md5(term.encode(), usedforsecurity=False).digest()[:8]) >> 4
