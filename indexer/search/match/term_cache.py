"""The pages that hold each term, read when first needed and then cached."""

from collections.abc import Container, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from indexer.base.arrays import Array
from indexer.search.match import positions as found
from indexer.search.match.bm25f import Weighed, joined, rarity, tables_of, weigh, with_anchors
from indexer.search.match.threads import in_parallel
from indexer.search.query.ast import Term
from indexer.search.reader.view import View
from indexer.search.types import Weights

_ALWAYS_DETAILED = 10_000  # occurrences
_COMMON_POSTINGS = 250_000
_LIST_BYTES = 1200  # beside the contents of its arrays
_names = count()


class Detail(NamedTuple):
    """What only nearness and explanations need. It takes most of a list's memory."""

    positions: Array  # in the pages' own text
    title_impacts: Array | None
    anchor_impacts: Array | None


class TermList(NamedTuple):
    """The pages that hold a term. An impact is a weight in whole steps of `step_size`."""

    term: Term
    name: int  # in the caches, where it is far quicker to find than the term
    slots: Array  # ascending
    impacts: Array  # 1 more than the sum of the parts, so that 0 can mean "absent"
    rarity: float
    detail: Detail | None

    def row_of(self, slot: int) -> int | None:
        row = int(self.slots.searchsorted(np.int32(slot)))
        return row if row < len(self.slots) and self.slots[row] == slot else None

    def parts(self, row: int) -> tuple[int, int, int]:
        """Return one page's impacts from its text, its title and its anchors."""
        assert self.detail
        title, anchor = (0 if part is None else int(part[row]) for part in self.detail[1:])
        return int(self.impacts[row]) - 1 - title - anchor, title, anchor


def _listed(view: View, term: Term, weighed: Weighed, weights: Weights) -> TermList:
    slots, impacts, *parts = with_anchors(view, weighed, weights)
    impacts += 1
    idf = rarity(len(slots), view.snapshot.size)
    return TermList(term, next(_names), slots, impacts, idf, Detail(weighed.positions, *parts))


def _read(view: View, terms: Sequence[Term], weights: Weights) -> list[TermList]:
    """Read the rare terms together, and each common one in parts, side by side."""
    whole = found.Source.of(view)
    common = [term for term in terms if found.cost(view, term) > _COMMON_POSTINGS]
    rare = [term for term in terms if term not in common]
    jobs = [(whole, rare)] if rare else []
    jobs += [(part, [term]) for part in whole.parts() for term in common] if common else []
    tables_of(view)  # once, not in each thread

    def work(job: tuple[found.Source, list[Term]]) -> list[Weighed]:
        return [weigh(view, occurrences, weights) for occurrences in found.find(*job)]

    parts: dict[Term, list[Weighed]] = {term: [] for term in terms}
    for (_, some), outcomes in zip(jobs, in_parallel(work, jobs), strict=True):
        for term, weighed in zip(some, outcomes, strict=True):
            parts[term].append(weighed)
    return [
        _listed(view, term, some[0] if len(some) == 1 else joined(some), weights)
        for term, some in parts.items()
    ]


def term_list(view: View, term: Term, weights: Weights) -> TermList:
    return term_lists(view, [term], weights)[0]


def term_lists(
    view: View, terms: Sequence[Term], weights: Weights, detailed: Container[Term] = ()
) -> list[TermList]:
    """Return each term's list, reading those that are not cached in one go."""
    cached = [view.derived.get((term, weights)) for term in terms]
    missing = [
        term
        for term, pages in zip(terms, cached, strict=True)
        if not pages or (not pages.detail and term in detailed)
    ]
    if not missing:
        return cached
    lists, missing = dict(zip(terms, cached, strict=True)), list(dict.fromkeys(missing))
    for term, pages in zip(missing, _read(view, missing, weights), strict=True):
        if term not in detailed and pages.detail and len(pages.detail.positions) > _ALWAYS_DETAILED:
            pages = pages._replace(detail=None)
        if plainer := lists[term]:  # what was worked out from it still holds
            pages = pages._replace(name=plainer.name)
        arrays = pages.slots, pages.impacts, *(pages.detail or ())
        size = _LIST_BYTES + sum([array.nbytes for array in arrays if array is not None])
        lists[term] = view.derived.put((term, weights), pages, size)
    return [lists[term] for term in terms]
