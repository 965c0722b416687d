"""The parts of link weight that do not depend on the query's words."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from indexer.base.arrays import Array
from indexer.extract.metadata.kinds import PageKind
from indexer.search import formula
from indexer.search.reader.view import View


def _freshness(view: View, slots: Array | slice, year: int | None) -> tuple[Array, Array]:
    """Age counts against notices and news alone. If a year is asked for, only that year counts."""
    days = view.index.by_slot("edition_day", slots)
    ages = (datetime.now(UTC).toordinal() - days).clip(0) * (days != 0)
    kinds = view.columns.kinds[slots]
    is_aging = (kinds == PageKind.NOTICE) | (kinds == PageKind.NEWS) | (kinds == PageKind.FILE)
    freshness = formula.FRESH_DAYS / (formula.FRESH_DAYS + ages * is_aging).astype(np.float32)
    if year:
        freshness = np.where(view.index.by_slot("edition_year", slots) == year, 1, freshness / 4)
    return ages, freshness


def page_signals(
    view: View, slots: Array | slice, year: int | None
) -> dict[str, tuple[Array, Array]]:
    """Return each signal's raw figure and its share of link weight, for these pages."""
    ids, values = view.index.page_ids[slots], view.doc_values
    ranks, originalities = values.page_ranks[ids], values.originalities[ids]
    ages, freshness = _freshness(view, slots, year)
    return {
        "pagerank": (ranks, formula.PAGE_RANK_SHARE * ranks / (ranks + 1)),
        "originality": (originalities, formula.ORIGINALITY_SHARE * originalities),
        "freshness": (ages, formula.FRESHNESS_SHARE * freshness),
    }


class Priors(NamedTuple):
    by_slot: Array
    highest: float


NO_PRIORS = Priors(np.zeros(0, np.float32), 0.0)


def priors(view: View, link_weight: float, year: int | None = None) -> Priors:
    """Return what those signals add to each page's score."""

    def make() -> Priors:
        shares = [share for _, share in page_signals(view, slice(None), year).values()]
        scores = (link_weight * sum(shares[1:], shares[0])).astype(np.float32)
        return Priors(scores, float(scores.max(initial=0)))

    return view.page_arrays.fetch(("priors", link_weight, year), make)
