"""Rank the pages that hold only some of a query's words."""

import numpy as np

from indexer.base.arrays import Array
from indexer.search.kernels.collector import top_k
from indexer.search.kernels.matching import sum_terms
from indexer.search.kernels.records import EXCLUDED, OPTIONAL
from indexer.search.match.conjunction import NO_MASK, Matches, match
from indexer.search.match.plan import Plan
from indexer.search.rank.scorer import PAGES_READ, Ranking, Scorer
from indexer.search.rank.static_rank import NO_PRIORS
from indexer.search.reader.view import View
from indexer.search.types import Weights

POSTINGS = 15_000
POSTINGS_FOR_A_WORD = 3000
"""Candidates come from the words and pieces, rarest first, that fit in so many postings."""
CANDIDATES = 150
UNITS_READ = 2_000_000  # more than for full matches, as the first pass says less of these
_SUMS_SHARE = np.float32(0.5)  # pieces count towards which pages are read, as passages score them


def _affordable(plan: Plan, word_count: int) -> Array:
    """Return the numbers of the rarest terms, with at least one word if any page has one."""
    terms = plan.terms
    usable = ((terms["role"] != EXCLUDED) & (terms["docs"] > 0)).nonzero()[0]
    usable = usable[terms["cost"][usable].argsort(kind="stable")]
    is_chosen = terms["cost"][usable].cumsum() <= POSTINGS + POSTINGS_FOR_A_WORD * word_count
    if len(usable):
        is_chosen[(usable < word_count).argmax()] = True
    chosen: Array = usable[is_chosen]
    return chosen


def rank_partial(
    view: View, scorer: Scorer, mask: Array | None, weights: Weights, shown: Array, depth: int
) -> Ranking:
    """Rank the pages of the mask, but for those `shown`. It makes the loose words optional."""
    plan, words, index = scorer.plan, scorer.words, view.mapped.record
    binding = [word.binds for word in words]
    plan.terms["role"][: len(words)][np.logical_not(binding)] = OPTIONAL
    if any(binding):
        bound = match(view, plan, mask, weights).slots
        mask = np.zeros(view.index.size, bool)
        mask[bound] = True
        plan.terms["role"][: len(words)] = OPTIONAL
    chosen = _affordable(plan, len(words))
    slots, sums = sum_terms(*plan.located, chosen, NO_MASK if mask is None else mask, shown)
    slots, sums = top_k(index, slots, sums, *NO_PRIORS, max(CANDIDATES, depth))
    order = slots.argsort()
    slots, sums = slots[order], sums[order]
    found = match(view, plan, None, weights, slots)
    promise = found.scores + sums[slots.searchsorted(found.slots)] * _SUMS_SHARE
    slots, _ = top_k(index, found.slots, promise, *NO_PRIORS, count := max(PAGES_READ, depth))
    best = Matches(slots, found.scores[found.slots.searchsorted(slots)])
    return scorer.rank(best, count, count, UNITS_READ)
