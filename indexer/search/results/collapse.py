"""Fold near-copies that match under one result."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from indexer.search.rank.scorer import Ranking
from indexer.search.reader.view import View

ORIGINAL_LEADS = 0.9
"""The original leads if it has this share of the best score; else the query was for a copy."""

_FIRST_ROWS = 32  # are enough for most pages of results


class Group(NamedTuple):
    """One result. Rows are places in the ranking."""

    row: int
    folded: Sequence[int] = ()


class Collapser:
    """Folds only as far down a ranking as is asked for."""

    def __init__(self, view: View, ranking: Ranking, pinned: Sequence[int] = ()) -> None:
        """The `pinned` rows come first, and stand under no other."""
        self._view, self._ranking, self._pinned = view, ranking, pinned
        size = len(ranking.slots)
        families = view.families
        self._families = (
            np.zeros(size, np.int32) if families is None else families.take(ranking.slots)
        )
        self._groups: dict[int, Group] = {}  # by family

    def __len__(self) -> int:
        kin = self._families[self._families != 0].tolist()
        freed = sum([self._group_of(row).row != row for row in self._pinned])
        return len(self._families) - len(kin) + len(set(kin)) + freed

    def __iter__(self) -> Iterator[Group]:
        for row in self._pinned:
            yield group if (group := self._group_of(row)).row == row else Group(row)
        parts = self._families[:_FIRST_ROWS], self._families[_FIRST_ROWS:]
        for row, family in enumerate(chain.from_iterable(map(np.ndarray.tolist, parts))):
            group = self._group_of(row) if family else Group(row)
            if group.row == row and row not in self._pinned:
                yield group

    def _group_of(self, row: int) -> Group:
        if not (family := self._families.item(row)):
            return Group(row)
        if family not in self._groups:
            slots, scores = self._ranking
            rows: list[int] = (self._families == family).nonzero()[0].tolist()
            leader = rows[0]
            if len(rows) > 1:
                ids = self._view.snapshot.page_ids.take(slots.take(rows)).tolist()
                original = rows[ids.index(family)] if family in ids else leader
                if scores.item(original) >= ORIGINAL_LEADS * scores.item(leader):
                    leader = original
            folded = [one for one in rows if one != leader and one not in self._pinned]
            self._groups[family] = Group(leader, folded)
        return self._groups[family]
