"""Merge segments in tiers, and clear out dead entries."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.analysis.analyzer import ALIGNMENT_BITS
from indexer.analysis.keys import END_OF_KEYS, WORD_KEYS
from indexer.base.arrays import Array, locate, starts_of
from indexer.index.local.format import MAX_DOCS
from indexer.index.postings import Postings, interleave
from indexer.index.segments import (
    Outdated,
    Segment,
    SegmentWriter,
    load_segments,
    load_urls,
    next_generation,
    read_range,
)
from indexer.store.copy import read_columns
from indexer.store.locks import lock_merges, lock_writers
from indexer.store.sql import numbers, run

FAN_IN = 12
"""This many segments of like size become one."""
MAX_DEAD_SHARE = 0.3
MAX_POSTINGS = 400_000_000
"""Larger segments are not merged further, which keeps positions within 32 bits."""

_MOST_MERGED = MAX_DOCS // (2 * FAN_IN)
_SMALLEST_TIER = 60_000
_POSTINGS_AT_ONCE = 700_000


class Merger:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._segments: dict[int, Segment] = {}

    def merge_due(self, *, wait: bool = False, purge: bool = False) -> None:
        """Merge until nothing is due. With `purge`, no dead entry is left."""
        while True:
            with self._engine.begin() as conn:
                if not lock_merges(conn, wait=wait):
                    return
                ids = [id_ for (id_,) in run(conn, "SELECT id FROM segments ORDER BY id")]
                known = self._segments | load_segments(conn, set(ids) - self._segments.keys())
                self._segments = {id_: known[id_] for id_ in ids}
                [dead] = read_columns(conn, "SELECT entry FROM dead_entries ORDER BY 1", "i4")
                chosen = _choose(self._segments.values(), dead, 0 if purge else MAX_DEAD_SHARE)
                if not chosen:
                    return
                try:
                    _merge(conn, chosen, dead)
                except Outdated:  # damaged; it goes unread once a reindex has replaced its entries
                    conn.rollback()
                    return


def _is_dead(segment: Segment, dead: Array) -> Array:
    return locate(dead, segment.entries["entry"])[1]


def _choose(segments: Collection[Segment], dead: Array, max_dead_share: float) -> list[Segment]:
    if empty := [segment for segment in segments if _is_dead(segment, dead).all()]:
        return empty
    tiers: dict[tuple[int, bool], list[Segment]] = {}
    for segment in segments:
        if segment.posting_count < MAX_POSTINGS / FAN_IN and len(segment.entries) < _MOST_MERGED:
            size = max(segment.posting_count / _SMALLEST_TIER, 1)
            tier = math.ceil(math.log(size, FAN_IN))
            tiers.setdefault((tier, segment.holds_anchors), []).append(segment)
    for _, members in sorted(tiers.items()):
        if len(members) >= FAN_IN:
            return members[: 2 * FAN_IN]
    for segment in segments:
        weights = segment.entries["span"] + 1
        if weights[_is_dead(segment, dead)].sum() > max_dead_share * weights.sum():
            return [segment]
    return []


def key_ranges(segments: Sequence[Segment]) -> Iterator[tuple[int, int]]:
    """Cut the keys into ranges that fit in memory, with positions and entries apart."""
    first_keys = np.concatenate([np.array(segment.first_keys, np.int64) for segment in segments])
    sizes = np.concatenate([np.diff(segment.postings_before) for segment in segments])
    order = first_keys.argsort()
    cuts = np.diff(sizes[order].cumsum() // _POSTINGS_AT_ONCE, prepend=0).nonzero()[0]
    return pairwise(sorted({0, WORD_KEYS, END_OF_KEYS, *first_keys[order[cuts]].tolist()}))


class _Source:
    """A segment being merged, which knows where its live entries go."""

    def __init__(self, segment: Segment, dead: Array, base: int) -> None:
        self.segment = segment
        self.is_live = ~_is_dead(segment, dead)
        self.dead: Array = np.sort(segment.entries["entry"][~self.is_live])
        spans = segment.entries["span"].astype(np.int64)
        self.end = base + int(spans[self.is_live].sum())
        shifts = base + starts_of(spans * self.is_live) - starts_of(spans)
        stretches = spans >> ALIGNMENT_BITS
        self._shift_by_stretch = shifts.astype(np.uint32).repeat(stretches)  # wraps, as it should
        self._is_live_by_stretch = self.is_live.repeat(stretches)

    def moved(self, postings: Postings, *, holds_positions: bool) -> Postings:
        if not holds_positions:
            return postings.where(~locate(self.dead, postings.values)[1])
        stretches = (postings.values >> ALIGNMENT_BITS).astype(np.intp)
        shifted = postings._replace(values=postings.values + self._shift_by_stretch[stretches])
        return shifted.where(self._is_live_by_stretch[stretches]) if len(self.dead) else shifted


def _merge(conn: Connection, segments: Sequence[Segment], dead: Array) -> None:
    sources: list[_Source] = []
    for segment in segments:
        sources.append(_Source(segment, dead, sources[-1].end if sources else 0))
    if living := [source for source in sources if source.is_live.any()]:
        writer = SegmentWriter(conn)
        for low, high in key_ranges([source.segment for source in living]):
            parts = read_range(conn, [source.segment for source in living], low, high)
            moved = [
                source.moved(part, holds_positions=low < WORD_KEYS)
                for source, part in zip(living, parts, strict=True)
            ]
            writer.add(interleave(moved))
        entries = np.concatenate([one.segment.entries.records(one.is_live) for one in living])
        urls = [
            url
            for source in living
            for url, is_live in zip(
                load_urls(conn, source.segment).decode().split("\n"), source.is_live, strict=True
            )
            if is_live
        ]
        writer.finish(entries, urls)

    # A reader that still wants these rows finds them missing, and starts again.
    ids = numbers(segment.id for segment in segments)
    run(conn, "DELETE FROM segment_blocks WHERE segment_id = ANY(%(ids)s)", ids=ids)
    run(conn, "DELETE FROM segments WHERE id = ANY(%(ids)s)", ids=ids)
    cleared = numbers(np.concatenate([source.dead for source in sources]).tolist())
    run(conn, "DELETE FROM dead_entries WHERE entry = ANY(%(ids)s)", ids=cleared)
    lock_writers(conn)
    next_generation(conn)
