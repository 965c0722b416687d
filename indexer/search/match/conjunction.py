"""Find the pages that hold every term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.base.arrays import Array
from indexer.search import formula
from indexer.search.kernels import matching
from indexer.search.match.filters import allowed
from indexer.search.match.plan import Clause, Plan, clauses_of, distinct_words
from indexer.search.query.ast import Query, Term
from indexer.search.reader.view import View
from indexer.search.types import Weights

NO_SLOTS = np.zeros(0, np.int32)
NO_MASK = np.zeros(0, bool)


class Matches(NamedTuple):
    slots: Array  # ascending
    scores: Array  # by the words' weights on the whole page and in its anchors


def weight_factors(view: View, plan: Plan, weights: Weights) -> tuple[float, float]:
    """Return what a word's full weight on a page, and in its anchors, adds to a score."""
    share = 1 if view.is_cosine else formula.TEXT_SHARE - plan.passage_share
    return float(weights.term * share), float(weights.link * formula.ANCHOR_SHARE)


def match(
    view: View, plan: Plan, mask: Array | None, weights: Weights, candidates: Array = NO_SLOTS
) -> Matches:
    """Return the pages of the mask that match. If no word is required, only `candidates` can."""
    factors = weight_factors(view, plan, weights)
    mask = NO_MASK if mask is None else mask
    return Matches(*matching.match(*plan.located, candidates, mask, *factors))


def match_query(
    view: View,
    query: Query,
    plan: Plan,
    mask: Array | None,
    weights: Weights,
    clicked: Array = NO_SLOTS,
) -> Matches:
    """Filters alone match every page that passes them. A list that was clicked is not left out."""
    if query.wanted or not query.filters:
        return match(view, plan, mask, weights, clicked if query.wanted else NO_SLOTS)
    slots = np.arange(view.index.size) if mask is None else mask.nonzero()[0]
    return match(view, plan, None, weights, slots.astype(np.int32))


def find_matches(view: View, query: Query, insider: bool) -> Matches:
    plan = Plan(view, clauses_of(query, distinct_words(query)))
    return match_query(view, query, plan, allowed(view, query.filters, insider), view.weights)


def count_pages(view: View, terms: Sequence[Term], mask: Array | None) -> int:
    """Count the pages of the mask that hold all of one or more terms."""
    return len(match(view, Plan(view, list(map(Clause, terms))), mask, view.weights).slots)
