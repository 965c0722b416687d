"""All that a search reads, as of one generation of the index and one revision of the settings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from sqlalchemy import Connection

from indexer.analysis.tokenizer import segmenter_for
from indexer.base.arrays import Array
from indexer.index.reader import IndexReader
from indexer.ledger.policy import Policy
from indexer.search.query.ast import Term
from indexer.search.query.parser import Parser
from indexer.search.reader.cache import Cache, Memory
from indexer.search.reader.doc_values import DocValues
from indexer.search.reader.url_index import Addresses
from indexer.search.reader.visibility import Visibility
from indexer.search.types import Weights
from indexer.store.copy import run
from indexer.store.settings import Settings, load_settings

_PROCESS_BYTES = 220 << 20  # the interpreter, its libraries and dictionaries, and a query's work
_BYTES_PER_ENTRY = 170
_LEAST_CACHE = 32 << 20
_CACHE_SHARE = 0.8  # of what is left, as the allocator cannot give all freed memory back


def searchers_within(memory_mb: float, index_bytes: int) -> int:
    """Return how many searchers fit in this much memory, each with room for a varied load."""
    return int(memory_mb * 2**20 // (_PROCESS_BYTES + 2 * _LEAST_CACHE + index_bytes))


class View:
    def __init__(
        self,
        reading: Connection,
        earlier: "View | None",
        conn: Callable[[], Connection],
        processes: int,
    ) -> None:
        """Read what has changed since `earlier`. Later reads go through `conn`."""
        self.conn = conn
        self.snapshot: IndexReader = IndexReader(reading, earlier.snapshot if earlier else None)
        [(revision, self.word_list_id, self.words_changed)] = run(
            reading,
            """SELECT revision, (SELECT id FROM word_list), words_changed
               FROM revisions, index_state""",
        )
        self.version: tuple[int, int] = self.snapshot.generation, revision
        if earlier and earlier.version[1] == revision:
            self.settings: Settings = earlier.settings
            self.parser: Parser = earlier.parser
            self.policy: Policy = earlier.policy
            self.pins: dict[str, list[str]] = earlier.pins
        else:
            self.settings = load_settings(reading)
            self.parser = Parser(segmenter_for(self.settings), self.settings["words.synonyms"])
            self.policy = Policy.load(reading)
            query = "SELECT query, array_agg(url ORDER BY added_at) FROM pins GROUP BY query"
            self.pins = dict(run(reading, query))
        self.weights = Weights(*(self.settings[f"rank.{part}"] for part in Weights._fields))
        standings = earlier.standings if earlier else DocValues()
        last_id = self.snapshot.page_ids.max(initial=0)
        self.standings: DocValues = standings.advanced(reading, self.snapshot.generation, last_id)

        self.lasting: Cache = earlier.lasting if earlier else Cache(Memory())
        """Holds what never changes: a segment's addresses, an entry's text."""
        self.derived = Cache(self.lasting.memory)
        """Holds what is true of this view alone."""
        spare = self.settings["search.memory_mb"] * 2**20 / processes - _PROCESS_BYTES
        spare -= _BYTES_PER_ENTRY * len(self.snapshot.is_live)
        self.lasting.memory.limit = max(int(_CACHE_SHARE * spare), _LEAST_CACHE)
        self.held: dict[str, Any] = earlier.held if earlier else {}
        """Holds the few large things that are renewed at their own pace."""
        self.is_tended = False
        """Whether a thread renews those, so that searches use them as they are."""
        self.visibility: Visibility = Visibility(
            reading, self.snapshot, self.policy, earlier.visibility if earlier else None
        )
        self._visible: dict[bool, Array | None] = {}
        self.addresses = Addresses(self.snapshot, self.visibility, self.lasting, conn)
        self.costs: dict[Term, int] = {}
        self._scratches: list[Array] = []

    @contextmanager
    def scratch(self) -> Iterator[Array]:
        """Lend an array with a 0 for each slot. Its user leaves it so."""
        try:
            array = self._scratches.pop()
        except IndexError:
            array = np.zeros(self.snapshot.size, np.float32)
        yield array
        self._scratches.append(array)

    def visible(self, insider: bool) -> Array | None:
        """Return, by slot, whether a visitor may see each page; None if they may see all."""
        if insider not in self._visible:
            mask = self.visibility.admits(self.snapshot.page_rows, insider)
            self._visible[insider] = None if mask.all() else mask
        return self._visible[insider]

    @cached_property
    def families(self) -> Array | None:
        """By slot, the id of the original among near-copies, or 0; None if there are none."""
        families = self.standings.families(self.snapshot.page_ids)
        return families if families.any() else None
