"""The policy's answer for every entry of the index, as an array."""

import time

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array, run_lengths, run_starts
from indexer.index.reader import IndexReader
from indexer.index.segments import Segment, load_urls
from indexer.ledger.policy import Policy
from indexer.ledger.restrictions import Audience

_BY_PATH = -1


class Visibility:
    def __init__(
        self, reading: Connection, index: IndexReader, policy: Policy, earlier: "Visibility | None"
    ) -> None:
        """Ask about the segments that `earlier` lacks, or about all if the marks have changed."""
        self._policy = policy
        is_current = earlier and policy.has_same_internal_urls(earlier._policy)
        known = earlier._by_segment if earlier and is_current else {}
        self._by_segment: dict[int, Array] = {
            one.id: known[one.id] if one.id in known else _is_internal(reading, one, policy)
            for one in index.segments
        }
        self.audiences: Array = np.concatenate([np.zeros(0, np.int8), *self._by_segment.values()])
        """An `Audience` for each entry."""
        if restrictions := policy.restrictions:
            url_ids = index.column("url_id")
            by_id = np.zeros(max(url_ids.max(initial=0), *restrictions) + 1, np.int8)
            by_id[list(restrictions)] = list(restrictions.values())
            self.audiences = np.maximum(self.audiences, by_id[url_ids])
        expiries, now = index.column("expires"), time.time()
        self.audiences[(expiries > 0) & (expiries <= now)] = Audience.NOBODY
        self.valid_until = float(expiries[expiries > now].min(initial=0xFFFFFFFF))
        """When the next page passes the `unavailable_after` that its publisher gave it."""

    def admits(self, rows: Array, insider: bool) -> Array:
        """Return whether a visitor may see each of these entries."""
        return self.audiences[rows] <= (Audience.INSIDERS if insider else Audience.EVERYONE)


def _is_internal(conn: Connection, segment: Segment, policy: Policy) -> Array:
    """Ask once for each pair of host and site, and for single URLs only where paths matter."""
    site_ids = segment.entries["site_id"]
    sources = segment.entries["host"].astype(np.int64) << 32 | site_ids
    firsts = run_starts(sources)
    pairs, pair_of_run = np.unique(sources[firsts], return_inverse=True)
    verdicts = (
        policy.is_internal_on_host(segment.hosts[pair >> 32], pair & 0xFFFFFFFF)
        for pair in pairs.tolist()
    )
    by_pair = np.array([_BY_PATH if verdict is None else verdict for verdict in verdicts], np.int8)
    is_internal: Array = by_pair[pair_of_run].repeat(run_lengths(firsts, len(sources)))
    if len(rows := (is_internal == _BY_PATH).nonzero()[0]):
        urls = load_urls(conn, segment).decode().split("\n")
        undecided = zip(rows.tolist(), site_ids[rows].tolist(), strict=True)
        is_internal[rows] = [policy.is_internal(urls[row], site_id) for row, site_id in undecided]
    return is_internal
