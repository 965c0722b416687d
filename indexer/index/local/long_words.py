"""Lists for a segment's common long words, which would otherwise be found position by position.

They only save time: a word without a list is found from its pairs, with the same weights.
"""

import numpy as np

from indexer.analysis.keys import CHARACTER_BITS, EDGE_AFTER, EDGE_BEFORE, WORD_KEYS
from indexer.base.arrays import Array
from indexer.index.local.compiled import background_kernel, compiled
from indexer.index.local.format import CODE_BITS, CODE_SHIFT, JOINED

SHORTEST, LONGEST = 3, 8
LEAST_OCCURRENCES = 100

_SEEN = np.dtype([("key", "<i8"), ("count", "<i4"), ("start", "<i4"), ("width", "<i4")], align=True)
_SLOTS = 1 << 17


def extended_key(key: int, code: int) -> int:
    """Return the key of a word, given that of all but its last character, or 0."""
    return WORD_KEYS | (key ^ key >> 29 ^ code) * 0x2545F4914F6CDD1D & (1 << 60) - 1


_extended_key = compiled(extended_key)


@background_kernel
def _count_words(units: Array, seen: Array) -> None:
    """A word that finds its slot taken takes a vote from the holder, so common words win."""
    key = width = 0
    for position in range(len(units)):
        unit = units[position]
        if unit & EDGE_BEFORE or not units[position - 1] & JOINED:
            key = width = 0
        key, width = _extended_key(key, unit >> CODE_SHIFT), width + 1
        if SHORTEST <= width <= LONGEST and unit & EDGE_AFTER:
            slot = seen[key >> 30 & _SLOTS - 1]
            if not slot.count:
                slot.key, slot.start, slot.width = key, position + 1 - width, width
            slot.count += 1 if slot.key == key else -1


def common_words(units: Array) -> Array:
    """Return each one's `key`, its `width`, and a position at which it `start`s."""
    seen = np.zeros(_SLOTS, _SEEN)
    _count_words(units, seen)
    common: Array = seen[seen["count"] >= LEAST_OCCURRENCES]
    return common


def occurrences(
    word: Array, sorted_keys: Array, keys: Array, positions: Array, units: Array
) -> Array:
    """Return where a word starts, given its units, and the segment's keys and their records."""
    codes = (word >> CODE_SHIFT).astype(np.int64)
    pairs = keys[sorted_keys.searchsorted(codes[:-1] << CHARACTER_BITS | codes[1:])]
    offset = int(pairs["positions"].argmin())
    first, count = pairs["first_position"][offset], pairs["positions"][offset]
    return _matching(positions[first : first + count], offset, word, units)


@background_kernel
def _matching(positions: Array, offset: int, word: Array, units: Array) -> Array:
    starts, count = np.empty(len(positions), np.int32), 0
    for position in positions:
        start, n = position - offset, 0
        while start >= 0 and n < len(word):
            if (units[start + n] ^ word[n]) & (CODE_BITS | JOINED * (n + 1 < len(word))):
                break
            n += 1
        starts[count] = start
        count += n == len(word)
    return starts[:count]
