"""One generation of the index as a reader sees it.

The segments' entries are laid end to end in rows, and each live page gets a slot: its index in
every per-page array. Rows and slots hold only within one reader.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array, locate, starts_of
from indexer.index.postings import Postings, interleave
from indexer.index.segments import ENTRY, EntryKind, Segment, load_segments, read_blocks
from indexer.store.copy import read_columns
from indexer.store.sql import run

NO_SLOT = -1
_ALL = slice(None)
_BLOCKS_AT_ONCE = 2000


class IndexReader:
    def __init__(self, conn: Connection, earlier: "IndexReader | None" = None) -> None:
        """Read the current generation. `conn` must be at REPEATABLE READ."""
        [(generation, ids)] = run(
            conn, "SELECT generation, ARRAY(SELECT id FROM segments ORDER BY id) FROM index_state"
        )
        self.generation: int = generation
        known = {segment.id: segment for segment in earlier.segments} if earlier else {}
        known |= load_segments(conn, set(ids) - known.keys())
        self.segments: list[Segment] = [known[id_] for id_ in ids]
        [dead] = read_columns(conn, "SELECT entry FROM dead_entries", "i4")

        # One element for each entry of each segment:
        kinds, url_ids = self.column("kind"), self.column("url_id")
        self.is_live: Array = ~np.isin(self.column("entry"), dead)
        self.is_page: Array = self.is_live & (kinds == EntryKind.PAGE)
        self.page_rows: Array = self.is_page.nonzero()[0].astype(np.int32)
        self.copy_rows: Array = (self.is_live & (kinds == EntryKind.COPY)).nonzero()[0]
        self.size = len(self.page_rows)
        self.page_ids: Array = url_ids[self.page_rows]
        self._slot_by_page = np.full(url_ids.max(initial=0) + 2, NO_SLOT, np.int32)
        self._slot_by_page[self.page_ids] = np.arange(self.size)
        self.slot_of_row: Array = np.where(self.is_live, self._slot_by_page[url_ids], NO_SLOT)
        """The page that each entry is, or that its anchors name."""
        self.first_rows: Array = starts_of(np.array([len(s.entries) for s in self.segments], int))

    def column(self, name: str) -> Array:
        """Return one field of every entry."""
        fields = [segment.entries[name] for segment in self.segments]
        return np.concatenate(fields) if fields else np.zeros(0, ENTRY[name])

    def by_slot(self, name: str, slots: Array | slice = _ALL) -> Array:
        """Return one field of every page's entry, or of some."""
        if isinstance(slots, slice):
            return self.column(name).take(self.page_rows[slots])
        rows = self.page_rows[slots]
        numbers = self.first_rows.searchsorted(rows, "right") - 1
        places = zip(numbers.tolist(), (rows - self.first_rows[numbers]).tolist(), strict=True)
        return np.array([self.segments[n].entries[name][doc] for n, doc in places], ENTRY[name])

    @cached_property
    def entry_ids(self) -> Array:
        return self.by_slot("entry")

    @cached_property
    def published(self) -> Array:
        return self.by_slot("published")

    @cached_property
    def norms(self) -> Array:
        return self.by_slot("norm").clip(1)

    @cached_property
    def _slots_by_entry(self) -> tuple[Array, Array]:
        order = self.entry_ids.argsort(kind="stable")
        return self.entry_ids[order], order

    def slots_of_pages(self, page_ids: Array | Sequence[int]) -> Array:
        return self._slot_by_page.take(np.asarray(page_ids, np.int64), mode="clip")

    def slots_of_entries(self, entry_ids: Array) -> Array:
        ascending, slots = self._slots_by_entry
        at, is_found = locate(ascending, entry_ids)
        return np.where(is_found, slots[at] if self.size else at, NO_SLOT)

    def pages_with(self, conn: Connection, keys: Array) -> Postings:
        """Return the lists of these ascending keys of words or likenesses, with slots as values."""
        parts = [Postings.from_blocks([])]
        wanted = []
        for segment in self.segments:
            holders = np.unique(np.searchsorted(segment.first_keys, keys, "right") - 1)
            blocks: list[int] = holders[holders >= 0].tolist()
            starts = range(0, len(blocks), _BLOCKS_AT_ONCE)
            wanted += [(segment, blocks[n : n + _BLOCKS_AT_ONCE]) for n in starts]
        is_small = sum(len(blocks) for _, blocks in wanted) <= _BLOCKS_AT_ONCE
        for some in [wanted] if is_small else [[one] for one in wanted]:
            found = Postings.from_blocks([b for blocks in read_blocks(conn, some) for b in blocks])
            found = found.take(locate(keys, found.keys)[1].nonzero()[0])
            slots = self.slots_of_entries(found.values)
            parts.append(found._replace(values=slots.astype(np.uint32)).where(slots != NO_SLOT))
        return interleave(parts)
