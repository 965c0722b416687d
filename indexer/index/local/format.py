"""The bytes of a local copy.

A doc is an entry's number within its segment. The sections are:

    units      what stands at each position: the text, as far as matching cares
    positions  each key's positions, ascending
    doc_at     the doc of each stretch of 16 positions
    norms      a NORM for each doc; see `weights`
    stored     for each doc: its fields, its fragments, its title and text, and their widths
    passages   a PASSAGE for each passage, in order of position
    docs       a DOC for each doc
    lists      each key's docs, ascending, with its weight in each
    keys       a hash table of KEY: for pairs, Latin units, characters and common long words

The file ends with a FOOTER and a checksum of all before it.

    unit           | 31-11 code | 10-9 guards | 8 aside | 7 joined | 6-0 as in a posting's mark |
    list element   | 31-10 doc  | 9-1 weight  | 0 strong |

A code is a Han character, or a hash of a Latin unit; where no unit stands, all bits are 0. A unit
is joined if no punctuation parts it from the next. A doc is strong for a key unless all its
occurrences are aside. In anchors, it is strong unless all are in the words around a link.
"""

import numpy as np

from indexer.analysis.keys import CHARACTER_BITS, GUARD_KEYS, LATIN_KEYS

SECTIONS = ("units", "positions", "doc_at", "norms", "stored", "passages", "docs", "lists", "keys")
_SUMS = [("key_slots", "<i8"), ("body_units", "<i8"), ("body_passages", "<i8")]
FOOTER = np.dtype([*((name, "<i8") for name in SECTIONS), *_SUMS])
"""Each section's offset. In memory, the same record holds their addresses."""
CHECKSUM_BYTES = 8

KEY = np.dtype(
    [
        ("key", "<i8"),  # 0 for an empty slot
        ("first_position", "<i4"),
        ("positions", "<i4"),
        ("first_doc", "<i4"),
        ("docs", "<i4"),
    ],
    align=True,
)
DOC = np.dtype(
    [
        ("fields_at", "<i8"),  # in `stored`, as are the next two
        ("text_at", "<i8"),
        ("widths_at", "<i8"),
        ("first_passage", "<i4"),
        ("passages", "<i4"),  # none if it is not a page, or was dead when the copy was made
        ("field_bytes", "<i4"),
        ("snippet_characters", "<i4"),  # as many as its publisher allows
    ],
    align=True,
)
PASSAGE = np.dtype(
    [
        ("start", "<i4"),  # positions
        ("end", "<i4"),
        ("first_byte", "<i4"),  # in the doc's text
        ("first_character", "<i4"),
        ("heading", "<i4"),  # the passage that is the nearest heading above it, or NONE
        ("fragment", "<i4"),  # the last one at or before it, as bytes after `fields_at`, or NONE
        ("characters", "<i2"),
        ("past_fragment", "<i2"),  # characters from that fragment to its start, at most 32,767
        ("field", "u1"),
        ("flags", "u1"),  # those of its first block
    ],
    align=True,
)
NONE = -1

MARK_BITS = 0x7F
JOINED = 1 << 7
UNIT_ASIDE = 1 << 8
FIRST_GUARD = 1 << 9
CODE_SHIFT = 11
CODE_BITS = 0xFFFFFFFF >> CODE_SHIFT << CODE_SHIFT
ANY_CHARACTER = (1 << CHARACTER_BITS) - 1
"""In place of a pair's second character, it makes the key of a single character."""
_LATIN_CODES = (1 << 32 - CODE_SHIFT) - ANY_CHARACTER - 1

DOC_SHIFT = 10
MAX_DOCS = 1 << 32 - DOC_SHIFT
STRONG = 1
WEIGHT_LEVELS = (1 << DOC_SHIFT - 1) - 1
"""A weight from 0 to 1 is stored as its square root, in this many steps."""
WEIGHT_BITS = (1 << DOC_SHIFT) - 1

U1, U2, I4, U4, F4 = map(np.dtype, ("u1", "<u2", "<i4", "<u4", "<f4"))


def unit_bits(key: int) -> int:
    """Return the bits that a posting of this key sets in the unit at its position."""
    if key >= LATIN_KEYS:
        for number in range(len(GUARD_KEYS)):
            if key == GUARD_KEYS[number]:
                return FIRST_GUARD << number
        return (ANY_CHARACTER + 1 + key % _LATIN_CODES) << CODE_SHIFT
    is_joined = 0 < key & ANY_CHARACTER < ANY_CHARACTER
    return key >> CHARACTER_BITS << CODE_SHIFT | JOINED * is_joined


def first_slot(key: int, slots: int) -> int:
    """Return where the hash table's search for a key starts."""
    mixed = (key ^ key >> 31) * 0x2545F4914F6CDD1D
    return mixed >> 32 & slots - 1
