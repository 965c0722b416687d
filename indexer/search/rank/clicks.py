"""User weight: what visitors chose for a query."""

import time

import numpy as np

from indexer.base.arrays import Array
from indexer.index.reader import NO_SLOT
from indexer.search import formula
from indexer.search.reader.view import View
from indexer.store.sql import run

_LATE_COMMITS = 200  # clicks may commit out of order by this many
_REWEIGH_SECONDS = 600

# Each visitor has one vote for a page. The largest vote is left out, so one visitor moves nothing.
_VOTES = """
SELECT page_id, sum(vote) - max(vote) FROM (
    SELECT page_id, max(
        least(greatest(position, 1)::float ^ %(bias)s, %(most)s)
        * 0.5 ^ least(extract(epoch FROM now() - at)::float / 86400 / %(half_life)s, 100)) AS vote
    FROM clicks WHERE query = %(query)s GROUP BY page_id, visitor) votes
GROUP BY page_id HAVING count(*) > 1"""


class Clicks:
    """Knows which queries have clicks, so that the others cost no look-up."""

    def __init__(self) -> None:
        self._last_click = 0
        self._last_by_query: dict[int, int] = {}  # by the query's hash

    def version(self, view: View, query: str, last_click: int) -> tuple[int, int] | None:
        """Return what changes whenever the query's user weights do; None if it has no clicks."""
        if last_click != self._last_click:
            rows = run(
                view.conn(),
                "SELECT query, max(id) FROM clicks WHERE id > %(id)s GROUP BY query",
                id=min(self._last_click, last_click) - _LATE_COMMITS,
            )
            self._last_by_query.update((hash(text), last) for text, last in rows)
            self._last_click = last_click
        last = self._last_by_query.get(hash(query))
        return None if last is None else (last, int(time.time() // _REWEIGH_SECONDS))


def user_weights(view: View, query: str) -> tuple[Array, Array]:
    """Return the slots that have user weight for a query, and each one's, from 0 to 1."""
    rows = run(
        view.conn(),
        _VOTES,
        query=query,
        bias=formula.POSITION_BIAS,
        most=formula.MAX_VOTE,
        half_life=formula.CLICK_HALF_LIFE_DAYS,
    )
    slots = view.index.slots_of_pages([page_id for page_id, _ in rows])
    votes = np.array([votes for _, votes in rows], np.float32)[slots != NO_SLOT]
    return slots[slots != NO_SLOT], votes / (votes + formula.HALF_VOTES)
