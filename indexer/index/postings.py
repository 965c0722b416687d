"""Posting lists in memory, and their layout in blocks.

A block is one row of `segment_blocks`. It holds the whole lists of a run of keys:

    keys      | k0 | k1 | k2 |                   8 bytes each, ascending
    ends      |  2 |  3 |  6 |                   4 bytes each
    postings  | p  p | p | p  p  p |             4 bytes each; positions ascend within a key
    marks     | m  m | m | m  m  m |             1 byte each

Numbers are big-endian, as SQL reads them. `indexer.analysis.keys` says what keys and marks mean.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from indexer.base.arrays import Array, ranges, run_lengths, run_starts, starts_of

BLOCK_BYTES = 4000
"""Blocks are cut near this size, so that most fit in one PostgreSQL page."""


class PostingsBlock(NamedTuple):
    first_key: int
    keys: bytes
    ends: bytes
    postings: bytes
    marks: bytes


class Postings(NamedTuple):
    keys: Array  # one for each list, ascending
    counts: Array  # postings in each list
    values: Array  # positions or entries
    marks: Array

    @classmethod
    def of_sorted(cls, keys: Array, values: Array, marks: Array) -> Self:
        """Group postings, one key to each, that are sorted by key and then by value."""
        starts = run_starts(keys)
        return cls(keys[starts], run_lengths(starts, len(keys)), values.astype(np.uint32), marks)

    @classmethod
    def from_blocks(cls, blocks: Sequence[Sequence[memoryview | bytes]]) -> Self:
        """Read blocks, each given as its keys, ends, postings and marks."""
        keys, ends, values, marks = (b"".join([block[n] for block in blocks]) for n in range(4))
        sizes = np.array([(len(block[0]) // 8, len(block[3])) for block in blocks], np.int64)
        key_counts, posting_counts = sizes.reshape(-1, 2).T
        all_ends = np.frombuffer(ends, ">u4") + starts_of(posting_counts).repeat(key_counts)
        return cls(
            np.frombuffer(keys, ">i8").astype(np.int64),
            np.diff(all_ends, prepend=0),
            np.frombuffer(values, ">u4").astype(np.uint32),
            np.frombuffer(marks, np.uint8),
        )

    def blocks(self) -> Iterator[PostingsBlock]:
        sizes = 12 + 5 * self.counts
        is_long = sizes > BLOCK_BYTES  # such a list has a block to itself
        firsts = run_starts(starts_of(sizes) // BLOCK_BYTES + is_long.cumsum())
        key_counts = run_lengths(firsts, len(self.keys))
        starts = starts_of(self.counts)
        keys = self.keys.astype(">i8").tobytes()
        ends = (starts + self.counts - starts[firsts].repeat(key_counts)).astype(">u4").tobytes()
        values, marks = self.values.astype(">u4").tobytes(), self.marks.tobytes()
        key_at = [*firsts.tolist(), len(self.keys)]
        posting_at = [*starts[firsts].tolist(), len(self.values)]
        for n, first_key in enumerate(self.keys[firsts].tolist()):
            (a, b), (c, d) = key_at[n : n + 2], posting_at[n : n + 2]
            yield PostingsBlock(
                first_key,
                keys[8 * a : 8 * b],
                ends[4 * a : 4 * b],
                values[4 * c : 4 * d],
                marks[c:d],
            )

    def take(self, lists: Array) -> "Postings":
        """Return the lists with these indexes, in this order."""
        counts = self.counts[lists]
        at = ranges(starts_of(self.counts)[lists], counts)
        return Postings(self.keys[lists], counts, self.values[at], self.marks[at])

    def between(self, low: int, high: int) -> "Postings":
        first, last = self.keys.searchsorted((low, high))
        start = self.counts[:first].sum()
        part = slice(start, start + self.counts[first:last].sum())
        return Postings(
            self.keys[first:last], self.counts[first:last], self.values[part], self.marks[part]
        )

    def where(self, is_kept: Array) -> "Postings":
        """Return the kept postings, without the lists that this empties."""
        if is_kept.all():
            return self
        counts = np.add.reduceat(is_kept, starts_of(self.counts), dtype=np.int64)
        is_left = counts > 0
        return Postings(
            self.keys[is_left], counts[is_left], self.values[is_kept], self.marks[is_kept]
        )


def concatenate(parts: Sequence[Postings]) -> Postings:
    return Postings(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def interleave(parts: Sequence[Postings]) -> Postings:
    """Join the lists of equal keys, each part's postings after those of the part before."""
    joined = concatenate(parts)
    ordered = joined.take(joined.keys.argsort(kind="stable"))
    firsts = run_starts(ordered.keys)
    counts = np.add.reduceat(ordered.counts, firsts)
    return ordered._replace(keys=ordered.keys[firsts], counts=counts)
