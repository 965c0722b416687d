"""Find the pages that hold every term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.base.arrays import Array
from indexer.search.match.filters import allowed
from indexer.search.match.intersection import Finder, are_long, common_slots
from indexer.search.match.positions import cost
from indexer.search.match.term_cache import TermList, term_lists
from indexer.search.query.ast import Query, Term
from indexer.search.reader.view import View
from indexer.search.types import Weights

_FEW_TERMS = 4


class Matches(NamedTuple):
    slots: Array  # ascending
    lists: list[TermList]
    impacts: list[Array]  # for each list, on each of the slots


def _none() -> Matches:
    return Matches(np.zeros(0, np.intp), [], [])


def intersect(
    view: View, terms: Sequence[Term], weights: Weights, mask: Array | None, *, detailed: bool
) -> Matches:
    """Return the pages of the mask that hold all the terms."""
    if not terms:
        return Matches(np.arange(view.snapshot.size) if mask is None else mask.nonzero()[0], [], [])
    # The first few are fetched and ordered by size. The rest wait, as nothing may be left for them.
    if len(terms) > _FEW_TERMS:
        terms = sorted(terms, key=lambda term: cost(view, term))
    in_detail = terms if detailed else ()
    lists = term_lists(view, terms[:_FEW_TERMS], weights, in_detail)
    lists.sort(key=lambda pages: len(pages.slots))
    slots, impacts = lists[0].slots, [lists[0].impacts]
    if len(lists) > 1 and are_long(view, lists):
        slots, impacts = common_slots(view, lists), []
    if mask is not None:
        kept = mask.take(slots).nonzero()[0]
        slots, impacts = slots.take(kept), [values.take(kept) for values in impacts]
    if len(terms) == 1:
        return Matches(slots, lists, impacts)
    finder = Finder(view, slots := slots.astype(np.intp, copy=False))
    for n in range(len(impacts), len(terms)):
        if not len(slots):
            return _none()
        if n == len(lists):
            lists += term_lists(view, terms[n : n + 1], weights, in_detail)
        kept, found = finder.look_up(lists[n])
        if len(kept) < len(slots):
            slots, impacts = slots.take(kept), [values.take(kept) for values in impacts]
            finder = Finder(view, slots)
        impacts.append(found)
    return Matches(slots, lists, impacts)


def admissible(view: View, query: Query, insider: bool) -> Array | None:
    """Return, by slot, the pages that privacy, filters and exclusions leave; None for all."""
    mask = allowed(view, query.filters, insider)
    if query.excluded:
        mask = np.ones(view.snapshot.size, bool) if mask is None else mask.copy()
        for pages in term_lists(view, [one.term for one in query.excluded], view.weights):
            mask[pages.slots] = False
    return mask


def match(
    view: View, query: Query, weights: Weights, mask: Array | None, *, detailed: bool = False
) -> Matches:
    if not query.wanted and not query.filters:
        return _none()
    terms = list(dict.fromkeys([wanted.term for wanted in query.wanted]))
    return intersect(view, terms, weights, mask, detailed=detailed)


def count_matches(view: View, typed: str, insider: bool) -> int:
    query = view.parser.parse(typed)
    return len(match(view, query, view.weights, admissible(view, query, insider)).slots)
