"""Rank the pages that hold only some of a query's terms."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from indexer.arrays import Array
from indexer.search import formula
from indexer.search.answer import Weights
from indexer.search.matching import intersect
from indexer.search.occurrences import cost
from indexer.search.query import Pattern, Query, Term, is_han
from indexer.search.scoring import Piece, Ranking, Scorer
from indexer.search.term_weights import term_list
from indexer.search.view import View

MAX_TERMS = 32
MAX_PIECES = 48
TERM_POSTINGS = 1_500_000
PIECE_POSTINGS = 300_000
"""Terms and pieces are taken rarest first, until about this many postings have been read."""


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
    view: View, query: Query, weights: Weights, mask: Array | None, full_matches: Array
) -> tuple[Ranking, Scorer] | None:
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
    pieces = [
        Piece(factors[term][0], term_list(view, term, weights), factors[term][1])
        for term in _affordable(view, list(factors), MAX_PIECES, PIECE_POSTINGS)
    ]
    bound = intersect(view, binding, weights, mask) if binding else None
    chosen = _affordable(view, loose, MAX_TERMS, TERM_POSTINGS)
    chosen = chosen or [min(loose, key=lambda term: cost(view, term))]
    lists = [term_list(view, term, weights) for term in chosen] + (bound.lists if bound else [])
    scorer = Scorer(view, query, weights, lists, pieces=pieces)

    totals = np.zeros(view.snapshot.size, np.float32)
    is_candidate = np.zeros(view.snapshot.size, bool)
    for pages, factor in zip(scorer.lists, scorer.factors, strict=True):
        np.add.at(totals, pages.slots, (pages.impacts - 1) * factor)
        is_candidate[pages.slots] = True
    is_candidate[full_matches] = False
    if bound:
        slots = bound.slots[is_candidate[bound.slots]]
    else:
        slots = (is_candidate if mask is None else is_candidate & mask).nonzero()[0]
    return scorer.rank(slots, totals.take(slots) + scorer.without_terms(slots)), scorer
