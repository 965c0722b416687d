"""All that a search reads, as of one generation of the index and one revision of the settings."""

import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array
from indexer.index.reader import IndexReader
from indexer.ledger.cards import load_cards
from indexer.ledger.column_rules import ColumnRule, load_column_rules
from indexer.ledger.policy import Policy
from indexer.search.query.parser import Parser
from indexer.search.reader.attachments import Attachments, StoredAttachments
from indexer.search.reader.cache import Cache, Memory
from indexer.search.reader.cards import CardIndex
from indexer.search.reader.clusters import Clusters
from indexer.search.reader.columns import Columns, StoredColumns
from indexer.search.reader.doc_values import DocValues
from indexer.search.reader.mapped_index import MappedIndex
from indexer.search.reader.site_names import SiteNames
from indexer.search.reader.url_index import Addresses
from indexer.search.reader.visibility import Visibility
from indexer.search.types import Weights
from indexer.store.settings import Settings, load_settings
from indexer.store.sql import run

_SHARED_BYTES = 300 << 20  # the interpreter, its libraries and dictionaries, loaded before the fork
_PROCESS_BYTES = 80 << 20
_BYTES_PER_ENTRY = 170
_LEAST_CACHE, _MOST_CACHE = 16 << 20, 128 << 20


def searchers_within(memory_mb: float, entries: int) -> int:
    """Return how many searchers fit in this much memory."""
    each = _PROCESS_BYTES + _LEAST_CACHE + _BYTES_PER_ENTRY * entries
    return int((memory_mb * 2**20 - _SHARED_BYTES) // each)


class Version(NamedTuple):
    generation: int
    revision: int


class View:
    def __init__(
        self,
        reading: Connection,
        earlier: "View | None",
        conn: Callable[[], Connection],
        folder: Path,
        processes: int,
    ) -> None:
        """Read what has changed since `earlier`. Later reads go through `conn`."""
        self.conn = conn
        self.index: IndexReader = IndexReader(reading, earlier.index if earlier else None)
        [(revision, self.word_list_id)] = run(
            reading, "SELECT revision, (SELECT id FROM word_list) FROM revisions"
        )
        self.version = Version(self.index.generation, revision)
        if earlier and earlier.version.revision == revision:
            self.settings: Settings = earlier.settings
            self.parser: Parser = earlier.parser
            self.policy: Policy = earlier.policy
            self.pins: dict[str, list[str]] = earlier.pins
            self.cards: CardIndex = earlier.cards
            self.column_rules: list[ColumnRule] = earlier.column_rules
        else:
            self.settings = load_settings(reading)
            self.parser = Parser.of(self.settings)
            self.policy = Policy.load(reading)
            query = "SELECT query, array_agg(url ORDER BY added_at) FROM pins GROUP BY query"
            self.pins = dict(run(reading, query))
            self.cards = CardIndex(load_cards(reading), self.policy)
            self.column_rules = load_column_rules(reading)
        self.weights = Weights(*(self.settings[f"rank.{part}"] for part in Weights._fields))
        self.is_cosine: bool = self.settings["rank.model"] == "cosine"
        known = earlier.doc_values if earlier else DocValues()
        last_id = self.index.page_ids.max(initial=0)
        self.doc_values: DocValues = known.advanced(reading, self.index.generation, last_id)
        stored = earlier.stored_columns if earlier else StoredColumns()
        self.stored_columns: StoredColumns = stored.advanced(
            reading, self.index.generation, last_id
        )
        files = earlier.stored_attachments if earlier else StoredAttachments()
        self.stored_attachments: StoredAttachments = files.advanced(reading, self.index.generation)
        self._site_names: dict[bool, SiteNames] = {}

        self.lasting: Cache = earlier.lasting if earlier else Cache(Memory())
        """Holds what is true of a segment for as long as it lives."""
        self.derived = Cache(self.lasting.memory)
        """Holds what is true of this view alone: filters' masks, priors and whole answers."""
        spare = (self.settings["search.memory_mb"] * 2**20 - _SHARED_BYTES) / processes
        spare -= _PROCESS_BYTES + _BYTES_PER_ENTRY * len(self.index.is_live)
        self.lasting.memory.limit = int(min(max(spare / 2, _LEAST_CACHE), _MOST_CACHE))
        self.held: dict[str, Any] = earlier.held if earlier else {}
        """Holds the few large things that are renewed at their own pace."""
        self.is_refreshed = False
        """Whether a thread renews those, so that searches use them as they are."""
        self.visibility: Visibility = Visibility(
            reading, self.index, self.policy, earlier.visibility if earlier else None
        )
        self._visible: dict[bool, Array | None] = {}
        self.addresses = Addresses(self.index, self.visibility, self.lasting, conn)
        self.columns = Columns(
            self.index, self.stored_columns, self.column_rules, self.addresses, self.visibility
        )
        self.mapped: MappedIndex = MappedIndex(
            reading,
            self.index,
            self.settings,
            self.columns.kinds,
            folder,
            earlier.mapped if earlier else None,
        )

    def is_valid(self) -> bool:
        """Tell whether its copies are whole, and no page has expired since it was made."""
        return time.time() < self.visibility.valid_until and self.mapped.is_intact()

    def visible(self, insider: bool) -> Array | None:
        """Return, by slot, whether a visitor may see each page; None if they may see all."""
        if insider not in self._visible:
            mask = self.visibility.admits(self.index.page_rows, insider)
            self._visible[insider] = None if mask.all() else mask
        return self._visible[insider]

    def visible_slots(self, insider: bool) -> Array:
        visible = self.visible(insider)
        return np.arange(self.index.size) if visible is None else visible.nonzero()[0]

    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self.index, self.stored_attachments)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.index, self.doc_values.originals(self.index.page_ids))

    def site_names(self, insider: bool) -> SiteNames:
        if insider not in self._site_names:
            hosts, _ = self.addresses.hosts
            self._site_names[insider] = SiteNames(
                self.index,
                self.stored_columns,
                self.columns,
                self.policy.scope,
                hosts,
                self.visible_slots(insider),
            )
        return self._site_names[insider]
