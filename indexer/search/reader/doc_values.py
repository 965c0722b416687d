"""Each page's PageRank and originality, kept in step with the database."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array
from indexer.store.copy import read_columns


class DocValues(NamedTuple):
    """One element for each URL id."""

    generation: int = 0
    page_ranks: Array = np.ones(0, np.float32)
    original_ids: Array = np.zeros(0, np.int32)  # 0 for none
    originalities: Array = np.ones(0, np.float32)

    def advanced(self, conn: Connection, generation: int, last_page_id: int) -> "DocValues":
        """Return these with the rows that were published since."""
        since = {"since": self.generation}
        rank_ids, ranks = read_columns(
            conn,
            "SELECT url_id, page_rank FROM page_ranks WHERE generation > %(since)s",
            "i4 f4",
            **since,
        )
        copy_ids, originals, originalities = read_columns(
            conn,
            """SELECT url_id, original_id, originality FROM page_origins
               WHERE generation > %(since)s OR generation = 0""",
            "i4 i4 f4",
            **since,
        )
        size = 1 + max(last_page_id, *(a.max(initial=0) for a in (rank_ids, copy_ids, originals)))

        def updated(values: Array, default: int, ids: Array, news: Array) -> Array:
            grown = np.pad(values, (0, max(size - len(values), 0)), constant_values=default)
            grown[ids] = news
            return grown

        return DocValues(
            generation,
            updated(self.page_ranks, 1, rank_ids, ranks),
            updated(self.original_ids, 0, copy_ids, originals * (originals != copy_ids)),
            updated(self.originalities, 1, copy_ids, originalities),
        )

    def originals(self, page_ids: Array) -> Array:
        """Return the id of the original of each page that has near-copies or is one; else 0."""
        copies = self.original_ids.nonzero()[0]
        roots = self.original_ids[copies]
        for _ in range(_LONGEST_CHAIN):
            earlier = self.original_ids[roots]
            roots = np.where(earlier, earlier, roots)
        root_by_id = np.zeros(len(self.original_ids), np.int32)
        root_by_id[roots] = root_by_id[copies] = roots
        return root_by_id[page_ids]


_LONGEST_CHAIN = 3
"""Steps from copy to copy that are followed. Beyond that, pages have drifted apart."""
