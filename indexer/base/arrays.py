"""Operations on runs: stretches of equal or related elements in a flat NumPy array."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def run_starts(values: Array) -> Array:
    """Return the index of the first element of each run of equal values."""
    is_first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return is_first.nonzero()[0]


def run_lengths(starts: Array, total: int) -> Array:
    lengths = np.empty_like(starts)
    lengths[:-1] = starts[1:]
    lengths[-1:] = total
    lengths -= starts
    return lengths


def starts_of(lengths: Array) -> Array:
    """Return where each run starts when runs of these lengths are laid end to end."""
    starts: Array = lengths.cumsum() - lengths
    return starts


def with_zero(ends: Array) -> Array:
    """Return 0 and then the ends of runs, which makes their boundaries."""
    return np.concatenate([np.zeros(1, np.int64), ends], dtype=np.int64, casting="unsafe")


def ranges(starts: Array, lengths: Array) -> Array:
    """Return range(start, start + length) for each pair, laid end to end."""
    indexes: Array = (starts - starts_of(lengths)).repeat(lengths)
    indexes += np.arange(len(indexes))
    return indexes


def rank_in_run(values: Array) -> Array:
    """Return 0, 1, 2… afresh for each run of equal values."""
    starts = run_starts(values)
    return ranges(np.zeros_like(starts), run_lengths(starts, len(values)))


def locate(haystack: Array, needles: Array) -> tuple[Array, Array]:
    """Return, for each needle, an index into the sorted haystack and whether it is found there."""
    if not len(haystack):
        return np.zeros(len(needles), np.intp), np.zeros(len(needles), bool)
    needles = needles.astype(haystack.dtype, copy=False)  # or NumPy would convert the haystack
    at = haystack.searchsorted(needles)
    np.minimum(at, len(haystack) - 1, out=at)
    return at, haystack[at] == needles


def spread(values: Array, indexes: Array, size: int) -> Array:
    """Return an array with the values at these indexes, and 0 elsewhere."""
    array = np.zeros(size, values.dtype)
    array[indexes] = values
    return array


INDEX_BITS = 28


def stable_order(values: Array) -> Array:
    """Return the indexes that sort values of up to 36 bits, ties in their first order.

    Sorting each value with its index in its low bits is several times faster than argsort.
    """
    packed = values.astype(np.uint64)
    packed <<= INDEX_BITS
    packed |= np.arange(len(values), dtype=np.uint32)
    packed.sort()
    packed &= (1 << INDEX_BITS) - 1
    return packed.view(np.int64)


def scramble(values: Array) -> Array:
    """Return a well-mixed 64-bit hash of each integer (the SplitMix64 finaliser)."""
    mixed = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> shift
        mixed *= np.uint64(factor)
    mixed ^= mixed >> 31
    return mixed


def unpack_hashes(packed: Iterable[memoryview | bytes]) -> tuple[Array, Array]:
    """Return all the hashes end to end, and how many came from each string of bytes."""
    pieces = list(packed)
    counts = np.array([len(piece) // 8 for piece in pieces], np.int64)
    return np.frombuffer(b"".join(pieces), "<i8"), counts
