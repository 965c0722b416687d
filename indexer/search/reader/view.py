"""All that a search reads, as of one generation of the index and one revision of the settings."""

import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array
from indexer.ledger.cards import load_cards
from indexer.ledger.column_rules import ColumnRule, load_column_rules
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Scope
from indexer.search.query.ast import pin_key
from indexer.search.query.parser import Parser
from indexer.search.reader.attachments import Attachments
from indexer.search.reader.cache import Cache, Memory
from indexer.search.reader.cards import CardIndex
from indexer.search.reader.columns import Columns
from indexer.search.reader.generation import Generation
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
        [(generation, revision, self.word_list_id)] = run(
            reading,
            "SELECT generation, revision, (SELECT id FROM word_list) FROM index_state, revisions",
        )
        self.version = Version(generation, revision)
        if earlier and earlier.version.generation == generation:
            self._generation: Generation = earlier._generation
        else:
            self._generation = Generation(reading, earlier._generation if earlier else None)
        self.index, self.doc_values = self._generation.index, self._generation.doc_values
        self.clusters = self._generation.clusters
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
            self.pins = {}
            for pin in run(reading, "SELECT query, url FROM pins ORDER BY added_at"):
                self.pins.setdefault(pin_key(pin.query), []).append(pin.url)
            self.cards = CardIndex(load_cards(reading), self.policy)
            self.column_rules = load_column_rules(reading)
        self.weights = Weights(*(self.settings[f"rank.{part}"] for part in Weights._fields))
        self.is_cosine: bool = self.settings["rank.model"] == "cosine"
        is_new_policy = not earlier or self.policy is not earlier.policy
        self._scope = self.policy.scope if is_new_policy else Scope.load(reading)
        """For sites' names, which they take from their pages with no change of rules."""
        self._site_names: dict[bool, SiteNames] = {}

        self.lasting: Cache = earlier.lasting if earlier else Cache(Memory())
        """Holds what is true of a segment for as long as it lives."""
        self.derived = Cache(self.lasting.memory)
        """Holds what is true of this view alone: whole answers, facets and clicks."""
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
        if earlier and self._treats_pages_as(earlier):
            self.addresses: Addresses = earlier.addresses
            self.columns: Columns = earlier.columns
            self.mapped: MappedIndex = earlier.mapped
            self.page_arrays: Cache = earlier.page_arrays
            """Holds what those three and the index decide, such as priors and filters' masks."""
            return
        self.addresses = Addresses(self.index, self.visibility, self.lasting, conn)
        self.columns = Columns(
            self.index, self._generation.columns, self.column_rules, self.addresses, self.visibility
        )
        known, superseded = earlier.mapped if earlier else None, self.clusters.superseded
        self.mapped = MappedIndex(
            reading, self.index, self.settings, self.columns.kinds, superseded, folder, known
        )
        self.page_arrays = Cache(self.lasting.memory)

    def _treats_pages_as(self, other: "View") -> bool:
        """Most changes of rules, such as a new site or a pin, leave every page as it was."""
        return (
            self._generation is other._generation
            and (self.settings, self.column_rules) == (other.settings, other.column_rules)
            and np.array_equal(self.visibility.audiences, other.visibility.audiences)
            and other.mapped.is_intact()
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
        return self._generation.attachments

    def site_names(self, insider: bool) -> SiteNames:
        if insider not in self._site_names:
            hosts, _ = self.addresses.hosts
            self._site_names[insider] = SiteNames(
                self.index,
                self._generation.columns,
                self.columns,
                self._scope,
                hosts,
                self.visible_slots(insider),
            )
        return self._site_names[insider]
