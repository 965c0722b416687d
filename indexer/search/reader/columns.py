"""Each page's column and kind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array
from indexer.extract.metadata.kinds import KINDS_BY_NAME, NO_KIND, column_kind, kinds_in_columns
from indexer.index.reader import NO_SLOT, IndexReader
from indexer.ledger.column_rules import ColumnRule
from indexer.search.reader.url_index import Addresses
from indexer.search.reader.visibility import Visibility
from indexer.store.copy import read_columns
from indexer.store.sql import run

Source = TypeVar("Source", int, Array)

_ROW = np.dtype([("name", "i4"), ("listed_name", "i4"), ("site_name", "i4"), ("carrier", "i4")])


class StoredColumns(NamedTuple):
    """The table `page_columns`, with a row for each URL id, and names by their numbers."""

    generation: int = 0
    numbers: Mapping[str, int] = {"": 0}
    rows: Array = np.zeros(0, _ROW)

    def advanced(self, conn: Connection, generation: int, last_page_id: int) -> "StoredColumns":
        """Return these with the rows that were published since."""
        changed = "FROM page_columns WHERE generation > %(since)s"
        ids, carriers = read_columns(
            conn, f"SELECT url_id, carrier_id {changed}", "i4 i4", since=self.generation
        )
        if not len(ids) and last_page_id < len(self.rows):
            return self._replace(generation=generation)
        rows = np.zeros(max(len(self.rows), 1 + last_page_id, 1 + ids.max(initial=0)), _ROW)
        rows[: len(self.rows)] = self.rows
        numbers = dict(self.numbers)
        for *names, some_ids in run(
            conn,
            f"SELECT name, listed_name, site_name, array_agg(url_id) {changed} GROUP BY 1, 2, 3",
            since=self.generation,
        ):
            rows[some_ids] = (*(numbers.setdefault(name, len(numbers)) for name in names), 0)
        rows["carrier"][ids] = carriers
        return StoredColumns(generation, numbers, rows)


class Columns:
    """A rule overrides what a page says, and that overrides the list that carries it."""

    def __init__(
        self,
        index: IndexReader,
        stored: StoredColumns,
        rules: Sequence[ColumnRule],
        addresses: Addresses,
        visibility: Visibility,
    ) -> None:
        hosts = addresses.hosts[1][index.page_rows].astype(np.int64)
        self.sources: Array = hosts << 32 | index.by_slot("site_id")
        """By slot, the page's host and site, which `split_source` parts."""
        self.names = list(stored.numbers)
        self.numbers = _numbers(index, stored.rows[index.page_ids], visibility)
        """By slot, the place of the page's column in `names`."""
        ruled_kinds = np.full(index.size, NO_KIND, np.int8)
        for rule in rules:
            is_under = addresses.starting(rule.prefix)[index.page_rows]
            if rule.name:
                self.numbers[is_under] = len(self.names)
                self.names.append(rule.name)
            if rule.kind:
                ruled_kinds[is_under] = KINDS_BY_NAME[rule.kind]
        by_name = np.fromiter(map(column_kind, self.names), np.int8, len(self.names))
        guessed = kinds_in_columns(index.by_slot("page_kind"), by_name[self.numbers])
        self.kinds: Array = np.where(ruled_kinds == NO_KIND, guessed, ruled_kinds).astype(np.uint8)
        """By slot, a `PageKind`."""


def _numbers(index: IndexReader, rows: Array, visibility: Visibility) -> Array:
    """`rows` is by slot. A page takes no name from one that fewer may see."""
    numbers: Array = np.where(rows["name"], rows["name"], rows["listed_name"])
    slots = ((numbers == 0) & (rows["carrier"] > 0)).nonzero()[0]
    carriers = index.slots_of_pages(rows["carrier"][slots])
    slots, carriers = slots[carriers != NO_SLOT], carriers[carriers != NO_SLOT]
    audiences = visibility.audiences[index.page_rows]
    may_take = audiences[carriers] <= audiences[slots]
    slots, carriers = slots[may_take], carriers[may_take]
    numbers[slots] = rows["listed_name"][carriers]
    numbers[slots] = np.where(numbers[slots], numbers[slots], numbers[carriers])  # a page's files
    return numbers


def split_source(source: Source) -> tuple[Source, Source]:
    """Return the host's number and the site's id."""
    return source >> 32, source & 0xFFFFFFFF
