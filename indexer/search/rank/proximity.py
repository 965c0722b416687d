"""How closely a query's terms stand together on a page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.base.arrays import Array, ranges
from indexer.index.reader import IndexReader
from indexer.search import formula

MAX_TERMS = 12
_OCCURRENCES_PER_PAGE = 400  # of one term; later ones are not looked at
_PAGE_SHIFT, _TERM_SHIFT = 40, 52
_FAR = 1 << _PAGE_SHIFT - 1


class Placed(NamedTuple):
    """A term of the query."""

    positions: Array  # on all pages
    offset: int
    rarity: float


def nearness(snapshot: IndexReader, terms: Sequence[Placed], slots: Array) -> Array:
    """Return a value from 0 to 1 for each ascending slot. Only the query exactly as typed gets 1.

    Each two terms that follow each other in the query count by their closest meeting on the page.
    """
    bounds, size = snapshot.bounds.take(slots, axis=0).reshape(-1), len(slots)
    cuts = np.concatenate([term.positions.searchsorted(bounds) for term in terms])
    firsts = cuts[0::2]
    counts = np.minimum(cuts[1::2] - firsts, _OCCURRENCES_PER_PAGE)
    at = ranges(firsts, counts)
    edges = [0, *counts.cumsum()[size - 1 :: size].tolist()]
    # Terms and pages are set far apart, and each term is moved back by its offset in the query, so
    # that terms which stand as typed differ only in their numbers.
    origins = [(n << _TERM_SHIFT) + _FAR - term.offset for n, term in enumerate(terms)]
    aligned = (np.array(origins)[:, None] + (np.arange(size) << _PAGE_SHIFT)).repeat(counts)
    spans = zip(terms, pairwise(edges), strict=True)
    aligned += np.concatenate([term.positions.take(at[a:b]) for term, (a, b) in spans])

    left, right = aligned[: edges[-2]], aligned[edges[1] :] - (1 << _TERM_SHIFT)
    if not len(left) or not len(right):
        return np.zeros(size, np.float32)
    gaps = _gaps(left, right)
    cells = np.arange((len(terms) - 1) * size).repeat(counts[:-size])  # a pair of terms on a page
    least = np.full((len(terms) - 1) * size, _FAR)
    np.minimum.at(least, cells, gaps)
    weights = [min(first.rarity, second.rarity) for first, second in pairwise(terms)]
    scale = (1 - formula.EXACT_SHARE) * formula.NEAR_UNITS / sum(weights)
    closeness = scale / (least.reshape(-1, size) + formula.NEAR_UNITS)
    total: Array = (np.array(weights)[:, None] * closeness).sum(axis=0)

    meetings = left[gaps == 0] & (1 << _TERM_SHIFT) - 1
    if more := len(terms) - 2:  # every pair must meet at one place
        meetings.sort()
        meetings = meetings[more:][meetings[more:] == meetings[:-more]]
    total[meetings >> _PAGE_SHIFT] += formula.EXACT_SHARE
    return total.astype(np.float32)


def _gaps(left: Array, right: Array) -> Array:
    """Return the distance from each of `left` to the nearest of `right`."""
    at = right.searchsorted(left)
    after, before = right.take(at, mode="clip"), right.take(at - 1, mode="clip")
    gaps: Array = np.minimum(np.abs(after - left), np.abs(left - before))
    return gaps
