"""Rank the pages that hold only some of a query's terms."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from indexer.base.arrays import Array, locate
from indexer.search import formula
from indexer.search.match.conjunction import intersect
from indexer.search.match.positions import cost
from indexer.search.match.term_cache import term_lists
from indexer.search.query.ast import Pattern, Query, Term, is_han
from indexer.search.rank.scorer import Piece, Ranking, Scorer, best_rows
from indexer.search.reader.view import View
from indexer.search.types import Weights

MAX_TERMS = 32
MAX_PIECES = 48
TERM_POSTINGS = 600_000
PIECE_POSTINGS = 250_000
"""Terms and pieces are taken rarest first, until about this many postings have been read."""
SEED_POSTINGS = 8000
MAX_CANDIDATES = 1000
MAX_LISTED = 200  # before folding; they fill at most one page

_ENOUGH_CANDIDATES = 200


def _pieces(pattern: Pattern) -> Iterator[tuple[str, float]]:
    for part in pattern:
        if not is_han(part):
            yield part, formula.LATIN_UNIT
            continue
        yield from ((character, formula.CHARACTER) for character in part)
        yield from ((first + second, formula.PAIR) for first, second in pairwise(part))


def _affordable(view: View, terms: list[Term], most: int, postings: int) -> list[Term]:
    chosen: list[Term] = []
    for size, term in sorted((cost(view, term), term) for term in terms)[:most]:
        if (postings := postings - size) < 0:
            break
        chosen.append(term)
    return chosen


def rank_partial(
    view: View, query: Query, weights: Weights, mask: Array | None, shown: Array
) -> tuple[Ranking, Scorer] | None:
    """Rank the pages of the mask, but for the ascending slots that are `shown` already."""
    terms = list(dict.fromkeys(wanted.term for wanted in query.wanted))
    binding = list(dict.fromkeys(wanted.term for wanted in query.wanted if wanted.binds))
    loose = [term for term in terms if term not in binding]
    if not loose:
        return None
    factors = {
        Term(((text,),)): (text, factor)
        for term in loose
        for pattern in term.patterns
        for text, factor in _pieces(pattern)
    }
    bound = intersect(view, binding, weights, mask, detailed=True) if binding else None
    if bound and not len(bound.slots):
        return None
    chosen = _affordable(view, loose, MAX_TERMS, TERM_POSTINGS)
    chosen = chosen or [min(loose, key=lambda term: cost(view, term))]
    extra = _affordable(view, list(factors), MAX_PIECES, PIECE_POSTINGS)
    found = term_lists(view, chosen + extra, weights, chosen if len(query.wanted) > 1 else ())
    pieces = [Piece(pages, *factors[pages.term]) for pages in found[len(chosen) :]]
    lists = found[: len(chosen)] + (bound.lists if bound else [])
    scorer = Scorer(view, query, weights, lists, pieces=pieces)

    def allowed_rows(slots: Array, is_allowed: Array) -> Array:
        if len(shown):
            is_allowed &= ~locate(shown, slots)[1]
        if bound:
            is_allowed &= locate(bound.slots, slots)[1]
        elif mask is not None:
            is_allowed &= mask.take(slots)
        return is_allowed.nonzero()[0]

    slots, scores = _accumulate(view, scorer, allowed_rows)
    scores += scorer.without_terms(slots)
    best = best_rows(scores, MAX_LISTED)
    return scorer.rank(slots[best], scores[best]), scorer


def _accumulate(
    view: View, scorer: Scorer, allowed_rows: Callable[[Array, Array], Array]
) -> tuple[Array, Array]:
    """Return candidates and their term scores.

    Candidates come from the shortest lists, as pages that hold only common terms are seldom the
    best. The longer lists are just looked up, for the most promising of them.
    """
    lists = scorer.lists
    shortest = sorted(range(len(lists)), key=lambda n: len(lists[n].slots))
    sizes = list(accumulate([len(lists[n].slots) for n in shortest]))
    for count in range(max(bisect_left(sizes, SEED_POSTINGS), 1), len(lists) + 1):
        slots, scores, is_chosen = _sum_lists(view, scorer, shortest[:count])
        kept = allowed_rows(slots, is_chosen)
        if len(kept) >= _ENOUGH_CANDIDATES:
            break
    if count < len(lists):
        kept = kept.take(best_rows(scores.take(kept), MAX_CANDIDATES))
    slots, scores = slots.take(kept), scores.take(kept)
    scorer.add_lists(slots, scores, shortest[count:])
    return slots, scores


def _sum_lists(view: View, scorer: Scorer, numbers: list[int]) -> tuple[Array, Array, Array]:
    """Return these lists' slots end to end, their sums, and a mask that has each slot once."""
    lists = [scorer.lists[n] for n in numbers]
    slots = np.concatenate([pages.slots for pages in lists], dtype=np.intp)
    parts = np.concatenate([pages.impacts for pages in lists], dtype=np.float32)
    parts -= 1
    parts *= np.array([scorer.factors[n] for n in numbers]).repeat([len(p.slots) for p in lists])
    if len(lists) == 1:
        return slots, parts, np.ones(len(slots), bool)
    # Summing in an array with a place for every page is several times quicker than sorting.
    with view.scratch() as sums:
        np.add.at(sums, slots, parts)
        totals = sums.take(slots)
        places = np.arange(len(slots), dtype=np.float32)
        sums[slots] = places
        is_chosen = sums.take(slots) == places
        sums[slots] = 0
    return slots, totals, is_chosen
