"""Sketches that let near-copies and copied paragraphs be found without comparing all pairs.

A shingle is four units in a row within one line of content, leaving out 的, 地 and 得. One hash of
each shingle picks a bin, and the MinHash keeps the least hash in each bin.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.analysis.analyzer import Analysis
from indexer.analysis.fields import Field
from indexer.analysis.keys import CHARACTER_BITS, LIKENESS_KEYS, PLACE_BITS
from indexer.base.arrays import Array, rank_in_run, run_lengths, run_starts, scramble, stable_order
from indexer.index.postings import Postings

SHINGLE = 4
BIN_BITS = 7
BINS = 1 << BIN_BITS
BANDS, BAND_ROWS = 10, 3
PAGE_KEYS = BANDS + 1
"""A sketch's keys start with the bands and the fingerprint; the rest are paragraphs."""

MIN_BINS = 36  # filled, which takes about 42 distinct shingles
MIN_PARAGRAPH_SHINGLES = 16
MAX_PARAGRAPHS = 64

_PARTICLES = [ord(particle) for particle in "的地得"]
_EMPTY = 0xFFFFFFFF


class Sketch(NamedTuple):
    minhash: bytes  # two bytes for each bin, 0 if empty; none at all for a short text
    keys: bytes


def _shingles(analysis: Analysis) -> tuple[Array, Array]:
    """Return each shingle's hash and line."""
    code_at = np.zeros(analysis.starts[-1], np.uint32)
    han, latin = analysis.han, analysis.latin
    characters = (han.keys >> CHARACTER_BITS).astype(np.uint32)
    for particle in _PARTICLES:
        characters[characters == particle] = 0
    for units, codes in ((han, characters), (latin, latin.keys.astype(np.uint32))):
        code_at[units.positions] = codes * (units.marks & PLACE_BITS <= Field.H3)
    positions = code_at.nonzero()[0]
    codes = code_at[positions]
    line_sizes = np.diff(positions.searchsorted(analysis.line_starts))
    lines = np.arange(len(line_sizes), dtype=np.int32).repeat(line_sizes)

    count = max(len(codes) - SHINGLE + 1, 0)
    hashes = np.zeros(count, np.uint32)
    for offset in range(SHINGLE):
        hashes += codes[offset : offset + count]
        hashes *= np.uint32(0x9E3779B1)
        hashes ^= hashes >> 15
    is_whole = lines[:count] == lines[len(lines) - count :]
    return hashes[is_whole], lines[:count][is_whole]


def _as_keys(values: Array) -> Array:
    keys: Array = (scramble(values) >> 4).astype(np.int64) | LIKENESS_KEYS
    return keys


def _band_keys(least: Array) -> Array:
    # Bands draw on bins four times as wide, of which even a short text leaves few empty.
    wide = least.reshape(len(least), -1, 4).min(axis=2)
    rows = wide[:, : BANDS * BAND_ROWS].reshape(len(least), BANDS, BAND_ROWS)
    return _as_keys(scramble(rows).sum(axis=2))


def sketch(analysis: Analysis, fingerprints: Sequence[str]) -> list[Sketch]:
    hashes, lines = _shingles(analysis)
    firsts = run_starts(lines)
    sizes = run_lengths(firsts, len(lines))
    line_texts = analysis.starts.searchsorted(analysis.line_starts[lines[firsts]], "right") - 1

    least = np.full((len(fingerprints), BINS), _EMPTY, np.uint32)
    cells = (line_texts << BIN_BITS).repeat(sizes) | hashes >> (32 - BIN_BITS)
    np.minimum.at(least.reshape(-1), cells, hashes)
    minhashes = np.where(least == _EMPTY, 0, least | 1).astype("<u2")
    prints = _as_keys(np.array([int(digest[:15], 16) for digest in fingerprints]))
    page_keys = np.column_stack([_band_keys(least), prints]).astype("<i8")
    is_long = np.count_nonzero(minhashes, axis=1) >= MIN_BINS

    chosen = (sizes >= MIN_PARAGRAPH_SHINGLES).nonzero()[0]
    chosen = chosen[stable_order(line_texts[chosen] << 16 | 0xFFFF - sizes[chosen].clip(0, 0xFFFF))]
    chosen = chosen[rank_in_run(line_texts[chosen]) < MAX_PARAGRAPHS]
    sums = np.add.reduceat(hashes, firsts, dtype=np.uint64)
    paragraph_keys = _as_keys(sums[chosen] ^ scramble(sizes[chosen])).astype("<i8")
    starts = line_texts[chosen].searchsorted(np.arange(len(fingerprints) + 1)).tolist()
    return [
        Sketch(minhashes[n].tobytes(), page_keys[n].tobytes() + paragraph_keys[a:b].tobytes())
        if is_long[n]
        else Sketch(b"", b"")
        for n, (a, b) in enumerate(pairwise(starts))
    ]


def likeness_postings(sketches: Sequence[Sketch], entry_ids: Array) -> Postings:
    keys = np.frombuffer(b"".join([one.keys for one in sketches]), "<i8")
    entries = entry_ids.repeat([len(one.keys) // 8 for one in sketches])
    order = keys.argsort()
    return Postings.of_sorted(keys[order], entries[order], np.zeros(len(keys), np.uint8))


def resemblance(first: Array, second: Array) -> Array:
    """Estimate the Jaccard similarity of the shingles behind each pair of MinHash rows."""
    is_used = (first | second) != 0
    shares: Array = ((first == second) & is_used).sum(axis=1) / is_used.sum(axis=1).clip(1)
    return shares
