"""How closely a query's terms stand together on a page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, ranges
from indexer.index.snapshot import Snapshot
from indexer.search import formula

MAX_TERMS = 12
_OCCURRENCES_PER_PAGE = 400  # of one term; later ones are not looked at
_FAR = 1 << 40


class Placed(NamedTuple):
    """A term of the query."""

    positions: Array  # on all pages
    offset: int
    rarity: float


def nearness(snapshot: Snapshot, terms: Sequence[Placed], slots: Array) -> Array:
    """Return a value from 0 to 1 for each page. Only the query exactly as typed gets 1.

    Each two terms that follow each other in the query count by their closest meeting on the page.
    """
    order = slots.argsort()
    starts, ends = snapshot.starts[slots[order]], snapshot.ends[slots[order]]
    page_numbers = np.arange(len(slots))
    # Pages are set far apart, and each term is moved back by its offset in the query, so that
    # terms which stand as typed get the same number.
    aligned = []
    for term in terms:
        firsts = term.positions.searchsorted(starts)
        counts = np.minimum(term.positions.searchsorted(ends) - firsts, _OCCURRENCES_PER_PAGE)
        shifts = (page_numbers * _FAR + (_FAR // 2 - term.offset)).repeat(counts)
        aligned.append(shifts + term.positions[ranges(firsts, counts)])

    total, scale = np.zeros(len(slots)), 0.0
    for (first, left), (second, right) in pairwise(zip(terms, aligned, strict=True)):
        weight = min(first.rarity, second.rarity)
        scale += weight
        if len(left) and len(right):
            gaps = np.full(len(slots), _FAR)
            np.minimum.at(gaps, left // _FAR, _gaps(left, right))
            total += weight * formula.NEAR_UNITS / (gaps + formula.NEAR_UNITS)
    total *= (1 - formula.EXACT_SHARE) / scale

    merged = np.concatenate(aligned)
    merged.sort()
    rest = len(terms) - 1
    total[merged[rest:][merged[rest:] == merged[: max(len(merged) - rest, 0)]] // _FAR] += (
        formula.EXACT_SHARE
    )
    values = np.empty(len(slots), np.float32)
    values[order] = total
    return values


def _gaps(left: Array, right: Array) -> Array:
    """Return the distance from each of `left` to the nearest of `right`."""
    at = right.searchsorted(left)
    after, before = right.take(at, mode="clip"), right.take(at - 1, mode="clip")
    gaps: Array = np.minimum(np.abs(after - left), np.abs(left - before))
    return gaps
