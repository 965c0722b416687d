"""Pages that stand under one result: near-copies, and the editions of a notice or a rule."""

import numpy as np

from indexer.base.arrays import Array, run_lengths, run_starts
from indexer.index.reader import IndexReader

EDITION_DAYS = 60
"""Pages closer in time than this are not editions, unless their titles name other years."""

_ROUNDS = 3  # of passing a cluster's number on between series and near-copies


class Clusters:
    def __init__(self, index: IndexReader, originals: Array) -> None:
        """`originals` has, by slot, the page id of the original of each near-copy, or 0."""
        series, self.superseded = _series(index, originals)
        """The slots of a weekly column's pages, but for those of its latest day."""
        members = ((series != 0) | (originals != 0)).nonzero()[0].astype(np.int32)
        numbers = np.arange(1, len(members) + 1, dtype=np.int32)
        links = [_runs(keys[members]) for keys in (originals, series)]
        for linked, firsts in links * _ROUNDS:
            least = np.minimum.reduceat(numbers[linked], firsts)
            numbers[linked] = least.repeat(np.diff(firsts, append=len(linked)))

        self.numbers = np.zeros(index.size, np.int32)
        """By slot, its cluster; 0 for none."""
        self.numbers[members] = numbers
        self.originals, self.series = originals, series
        is_dated = index.by_slot("edition_day")[members] != 0
        order = numbers[is_dated].argsort(kind="stable")
        self._dated, self._dated_numbers = members[is_dated][order], numbers[is_dated][order]

    def dated_members(self, number: int) -> Array:
        """Return the ascending slots of a cluster's pages that may be editions."""
        first, end = self._dated_numbers.searchsorted(np.array([number, number + 1], np.int32))
        members: Array = self._dated[first:end]
        return members


def _runs(keys: Array) -> tuple[Array, Array]:
    """Return the indexes of the keys but 0, equal ones together, and where each run starts."""
    linked = keys.nonzero()[0]
    linked = linked[keys[linked].argsort()]
    return linked, run_starts(keys[linked])


def _series(index: IndexReader, originals: Array) -> tuple[Array, Array]:
    """Return each page's series, or 0 if it is alone or of a weekly column; and the superseded."""
    series, days, years = map(index.by_slot, ("series", "edition_day", "title_year"))
    slots = series.nonzero()[0]
    slots = slots[np.lexsort((days[slots], series[slots]))]
    firsts = run_starts(series[slots])
    earlier = np.roll(slots, 1)
    is_apart = (days[slots] - days[earlier] >= EDITION_DAYS) | (years[slots] != years[earlier])
    is_repost = (originals[slots] == originals[earlier]) & (originals[slots] != 0)
    votes = np.where(is_apart, 1, np.where(is_repost, 0, -1))
    votes[firsts] = 0
    sizes = run_lengths(firsts, len(slots))
    is_series = (np.add.reduceat(votes, firsts) > 0).repeat(sizes)
    series[slots] *= is_series
    latest_days = days[slots[firsts + sizes - 1]].repeat(sizes)
    return series, slots[~is_series & (days[slots] < latest_days)]
