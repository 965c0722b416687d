"""The parts of link weight that do not depend on the query."""

import numpy as np

from indexer.base.arrays import Array
from indexer.search import formula
from indexer.search.reader.view import View


def page_signals(view: View, slots: Array | slice) -> dict[str, tuple[Array, Array]]:
    """Return each signal's raw figure and its share of link weight, for these pages."""
    ids, standings = view.snapshot.page_ids[slots], view.standings
    ranks, distances = standings.page_ranks[ids], standings.distances[ids]
    originalities = standings.originalities[ids]
    closeness = np.where(distances < 0, 0, 2 / (2 + distances.clip(0).astype(np.float32)))
    return {
        "pagerank": (ranks, formula.PAGE_RANK_SHARE * ranks / (ranks + 1)),
        "distance": (distances, formula.DISTANCE_SHARE * closeness),
        "originality": (originalities, formula.ORIGINALITY_SHARE * originalities),
    }


def page_scores(view: View, link_weight: float) -> Array:
    """Return, by slot, what those signals add to a page's score."""

    def make() -> Array:
        shares = [share for _, share in page_signals(view, slice(None)).values()]
        scores: Array = (link_weight * np.sum(shares, axis=0)).astype(np.float32)
        return scores

    return view.derived.fetch(("page scores", link_weight), make)
