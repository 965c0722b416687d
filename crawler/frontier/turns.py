"""Whose turn it is: which worker may fetch, and how much it claims from each host."""

from sqlalchemy import Connection

from crawler.frontier.prefetch import Demand
from indexer.ledger.control import TURN_LOCK
from indexer.ledger.scope import Scope
from indexer.store.sql import scalar


class Turns:
    def __init__(self, conn: Connection, *, is_shared: bool) -> None:
        self._conn = conn
        self._mode = "_shared" if is_shared else ""
        self._has_turn = False
        self._weights: dict[str, float] = {}
        self._served: dict[str, float] = {}

    def take(self, *, is_wanted: bool) -> bool:
        """Without Redis, workers cannot share a server's pace, so only one at a time fetches."""
        if is_wanted != self._has_turn:
            action = "try_advisory_lock" if is_wanted else "advisory_unlock"
            is_done = scalar(self._conn, f"SELECT pg_{action}{self._mode}({TURN_LOCK}, 0)")
            self._has_turn = is_wanted and bool(is_done)
        return self._has_turn

    def share_out(
        self, demand: Demand, hosts: dict[str, int | None], scope: Scope
    ) -> dict[str, int]:
        """Return how many URLs to claim from each host, by the weight of its site."""
        self._weights = {
            host: scope.sites[site_id].weight if site_id in scope.sites else 1
            for host, site_id in hosts.items()
            if site_id is not None
        }
        # A host that joins late starts level with the others, not far behind them.
        floor = min((self._served[host] for host in hosts if host in self._served), default=0)
        self._served = {host: self._served.get(host, floor) for host in hosts}
        return demand.share_out(self._weights, self._served)

    def note_served(self, host: str) -> None:
        self._served[host] += 1 / self._weights[host]
