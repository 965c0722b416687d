"""One generation's local copies, with what the kernels need to read them."""

import os
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array, starts_of
from indexer.extract.metadata.kinds import Listing, PageKind
from indexer.index.local.format import FOOTER
from indexer.index.local.reader import SegmentReader, copy_path, open_copy
from indexer.index.local.weights import weighing_of
from indexer.index.local.writer import Source
from indexer.index.reader import IndexReader
from indexer.index.segments import Segment
from indexer.search import formula
from indexer.search.kernels.records import ADDRESSES, FORMULA, FORMULA_NAMES, INDEX, SEGMENT

_MOST_THREADS = 4


class MappedIndex:
    def __init__(
        self,
        conn: Connection,
        index: IndexReader,
        settings: Mapping[str, Any],
        kinds: Array,
        superseded: Array,
        folder: Path,
        earlier: "MappedIndex | None",
    ) -> None:
        """Map each segment's copy, making those that are missing. `conn` sees what `index` does."""
        weighing = weighing_of(settings)
        known = {one.path: one for one in earlier._readers if one.is_intact()} if earlier else {}
        source = Source(conn, threading.Lock())
        first_rows = dict(zip(index.segments, index.first_rows.tolist(), strict=True))

        def read(segment: Segment) -> SegmentReader:
            path = copy_path(folder, segment, weighing)
            is_page = index.is_page[first_rows[segment] :][: len(segment.entries)]
            if path in known and known[path].holds(is_page):
                return known[path]
            return open_copy(source, segment, is_page, weighing, path)

        largest_first = sorted(index.segments, key=lambda segment: -segment.posting_count)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            readers = dict(zip(largest_first, pool.map(read, largest_first), strict=True))
        self._readers: list[SegmentReader] = [readers[segment] for segment in index.segments]
        segments = _segment_records(index, self._readers)
        is_home = index.by_slot("is_home")
        self.home_slots: Array = is_home.nonzero()[0].astype(np.int32)
        self.fullness: Array = np.ones(index.size, np.float32)
        if not weighing["is_cosine"]:
            self.fullness = _fullness(index, kinds, is_home, superseded)
        most_docs = max((len(segment.entries) for segment in index.segments), default=0)
        self._arrays = {
            "segments": segments,
            "slot_of_row": index.slot_of_row,
            "page_bits": _page_bits(index.is_page),
            "row_of_slot": index.page_rows,
            "page_ids": index.page_ids,
            "fullness": self.fullness,
            "is_home": is_home,
            "weighing": weighing,
            "formula": _formula(segments),
            "own": np.zeros(index.size, np.uint16),
            "named": np.zeros(index.size, np.uint16),
            "sums": np.zeros(index.size, np.float32),
            "bitmap": np.zeros(index.size // 64 + 1, np.int64),
            "by_doc": np.zeros(most_docs, np.uint32),
        }
        addresses = (self._arrays[name].ctypes.data for name in ADDRESSES)
        self.record = np.array([(*addresses, len(segments), index.size, most_docs, 0)], INDEX)
        """One INDEX, whose addresses are good for as long as this object lives."""

    def text(self, slot: int, characters: int) -> str:
        """Return the start of a page's title and text, a block to a line, masked as it is shown."""
        segments, row = self._arrays["segments"], self._arrays["row_of_slot"][slot]
        number = segments["end_slot"].searchsorted(slot, "right")
        return self._readers[number].text(row - segments["first_row"][number], characters)

    def prefault(self) -> None:
        for reader in self._readers:
            reader.prefault()

    def is_intact(self) -> bool:
        return all(reader.is_intact() for reader in self._readers)


def _segment_records(index: IndexReader, readers: list[SegmentReader]) -> Array:
    records = np.zeros(len(readers), SEGMENT)
    for name in FOOTER.names or ():
        records[name] = [reader.sections[name].item() for reader in readers]
    records["first_row"] = index.first_rows
    records["first_slot"] = index.page_rows.searchsorted(index.first_rows.astype(np.int32))
    records["end_slot"] = [*records["first_slot"][1:], index.size][: len(readers)]
    records["holds_anchors"] = [segment.holds_anchors for segment in index.segments]
    return records


def _page_bits(is_page: Array) -> Array:
    bits = np.packbits(np.pad(is_page, (0, -len(is_page) % 32)), bitorder="little").view("<u4")
    words: Array = starts_of(np.bitwise_count(bits).astype(np.int64)) << 32 | bits
    return words


def _formula(segments: Array) -> Array:
    passages = segments["body_passages"].sum()
    mean = max(segments["body_units"].sum() / max(passages, 1), 1)
    return np.array(
        [(*(getattr(formula, name.upper()) for name in FORMULA_NAMES), mean, passages)], FORMULA
    )


def _fullness(index: IndexReader, kinds: Array, is_home: Array, superseded: Array) -> Array:
    """Return, by slot, what is left of the term weight of a thin page, a list, or old news."""
    lengths = index.by_slot("length")
    thin = np.clip(formula.THIN_SHARE * lengths.sum() / max(index.size, 1), 1, formula.THIN_UNITS)
    shares = (lengths + index.by_slot("title_length")).astype(np.float32) / np.float32(thin)
    shares[is_home | (kinds == PageKind.PERSON)] = 1
    fullness: Array = formula.THIN_FLOOR + (1 - formula.THIN_FLOOR) * shares.clip(0, 1)
    listings = index.by_slot("listing")
    fullness[(listings == Listing.LINKS) & ~is_home] *= formula.LIST
    fullness[listings == Listing.OUTCOMES] *= formula.OUTCOMES
    fullness[kinds == PageKind.NEWS] *= formula.NEWS
    fullness[superseded] *= formula.SUPERSEDED
    return fullness
