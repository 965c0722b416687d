"""Find each page's original, and the share of its paragraphs that is its own.

Pages that share a key of their sketches form a group, and each is compared only with the earliest
page of each of its groups. Earlier means by publication date, then by order of discovery.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.base.arrays import Array, locate, ranges, run_starts, starts_of, unpack_hashes
from indexer.index.reader import NO_SLOT, IndexReader
from indexer.index.segments import next_generation
from indexer.indexing.dedup.minhash import BINS, PAGE_KEYS, resemblance
from indexer.store.copy import read_bytes, read_columns, replace_rows
from indexer.store.locks import lock_writers
from indexer.store.schema.index import page_origins
from indexer.store.sql import numbers, run

MIN_RESEMBLANCE = 0.7
_PAGES_AT_ONCE = 50_000


class _Origin(NamedTuple):
    original_id: int
    originality: float
    sources: list[int]


class _Comparison:
    def __init__(self, conn: Connection) -> None:
        self._conn = conn
        self.index = index = IndexReader(conn)
        dates = np.where(index.published == 0, np.iinfo(np.int32).max, index.published)
        self._slot_by_age = np.lexsort((index.page_ids, dates))
        self._ages = self._slot_by_age.argsort()
        self.followers: set[int] = set()  # later pages that share a key with a compared one

    def _read(self, column: str, page_ids: Array) -> tuple[Array, list[memoryview]]:
        rows = read_bytes(
            self._conn,
            f"""SELECT url_id, {column} FROM page_words
                WHERE url_id = ANY(%(ids)s) AND minhash <> '' ORDER BY url_id""",
            ids=numbers(page_ids.tolist()),
        )
        return np.array([int.from_bytes(row[0]) for row in rows], np.int64), [r[1] for r in rows]

    def origins(self, page_ids: Array) -> Iterator[tuple[int, _Origin]]:
        """Yield those of the pages that repeat an earlier one."""
        index = self.index
        ids, packed = self._read("likeness_keys", page_ids)
        if not len(ids):
            return
        keys, counts = unpack_hashes(packed)
        distinct, groups = np.unique(keys, return_inverse=True)
        lists = index.pages_with(self._conn, distinct)
        oldest = np.minimum.reduceat(self._ages[lists.values], starts_of(lists.counts))
        eldest_ids = index.page_ids[self._slot_by_age[oldest]]
        leads = locate(ids, eldest_ids)[1].repeat(lists.counts)
        self.followers.update(np.unique(index.page_ids[lists.values[leads]]).tolist())

        # One element for each key of each page:
        pages = np.arange(len(ids)).repeat(counts)
        earliest = eldest_ids[locate(lists.keys, distinct)[0][groups]]
        is_repeat = earliest != ids[pages]
        is_paragraph = ranges(np.zeros_like(counts), counts) >= PAGE_KEYS
        copied = np.bincount(pages[is_repeat & is_paragraph], minlength=len(ids))
        originalities = 1 - copied / (counts - PAGE_KEYS).clip(1)

        # One element for each page and earlier page that it shares a key with:
        pairs = np.unique(pages[is_repeat] << 32 | earliest[is_repeat])
        later, earlier = pairs >> 32, pairs & 0xFFFFFFFF
        shares = self._resemblances(ids[later], earlier)
        firsts = run_starts(later)
        unlike = np.where(shares >= MIN_RESEMBLANCE, 0, index.size)
        best = np.minimum.reduceat(self._ages[index.slots_of_pages(earlier)] + unlike, firsts)
        closest = np.maximum.reduceat(shares, firsts)
        for n, sources in enumerate(np.split(earlier, firsts[1:]) if len(firsts) else ()):
            page_id, originality = int(ids[later[firsts[n]]]), originalities[later[firsts[n]]]
            if best[n] < index.size:
                original = int(index.page_ids[self._slot_by_age[best[n]]])
                yield page_id, _Origin(original, min(originality, 1 - closest[n]), sources.tolist())
            elif originality < 1:
                yield page_id, _Origin(page_id, originality, sources.tolist())

    def _resemblances(self, first_ids: Array, second_ids: Array) -> Array:
        ids, packed = self._read("minhash", np.union1d(first_ids, second_ids))
        minhashes = np.frombuffer(b"".join(packed), "<u2").reshape(-1, BINS)
        firsts, seconds = ids.searchsorted(first_ids), ids.searchsorted(second_ids)
        shares = np.zeros(len(firsts))
        for start in range(0, len(firsts), _PAGES_AT_ONCE):
            some = slice(start, start + _PAGES_AT_ONCE)
            shares[some] = resemblance(minhashes[firsts[some]], minhashes[seconds[some]])
        return shares


def update_origins(engine: Engine, conn: Connection) -> None:
    """Compare the pages that have changed, as `conn` sees them at REPEATABLE READ."""
    [due] = read_columns(
        conn,
        """SELECT url_id FROM page_entries WHERE generation > (SELECT compared_to FROM index_state)
           UNION SELECT url_id FROM page_origins WHERE generation = 0 ORDER BY 1""",
        "i4",
    )
    if not len(due):
        return
    comparison = _Comparison(conn)
    _compare(engine, comparison, due)
    _compare(engine, comparison, np.setdiff1d(list(comparison.followers), due).astype(np.int64))
    with engine.begin() as writing:
        lock_writers(writing)
        statement = "UPDATE index_state SET compared_to = %(generation)s"
        run(writing, statement, generation=comparison.index.generation)


def _compare(engine: Engine, comparison: _Comparison, page_ids: Array) -> None:
    for start in range(0, len(page_ids), _PAGES_AT_ONCE):
        some = page_ids[start : start + _PAGES_AT_ONCE]
        found = dict(comparison.origins(some[comparison.index.slots_of_pages(some) != NO_SLOT]))
        with engine.begin() as conn:
            lock_writers(conn)
            query = "SELECT url_id FROM page_origins WHERE url_id = ANY(%(ids)s)"
            listed = run(conn, query, ids=numbers(some.tolist()))
            origins = {url_id: _Origin(url_id, 1.0, []) for (url_id,) in listed} | found
            if origins:
                generation = next_generation(conn)
                rows = [(url_id, generation, *origin) for url_id, origin in origins.items()]
                replace_rows(conn, page_origins, rows)
