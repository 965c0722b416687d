"""Fold near-copies that match under one result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, run_lengths, run_starts
from indexer.search.scoring import Ranking
from indexer.search.view import View

ORIGINAL_LEADS = 0.9
"""The original leads if it has this share of the best score; else the query was for a copy."""


class Folding(NamedTuple):
    """Rows are places in the ranking."""

    shown: Array  # the rows that are results
    folded: Array  # the other rows
    leaders: Array  # for each of those, the row that it stands under

    def slots_under(self, rows: Sequence[int], ranking: Ranking) -> list[list[int]]:
        """Return the pages folded under each of these rows."""
        under: dict[int, list[int]] = {row: [] for row in rows}
        if len(self.folded):
            near = (self.leaders <= max(rows)).nonzero()[0]
            slots = ranking.slots[self.folded[near]].tolist()
            for leader, slot in zip(self.leaders[near].tolist(), slots, strict=True):
                under.get(leader, []).append(slot)
        return list(under.values())


def fold_families(view: View, ranking: Ranking) -> Folding:
    all_rows = np.arange(len(ranking.slots))
    families = all_rows[:0] if view.families is None else view.families.take(ranking.slots)
    rows = families.nonzero()[0]
    if len(rows) < 2:
        return Folding(all_rows, all_rows[:0], all_rows[:0])
    rows = rows[families[rows].argsort(kind="stable")]
    firsts = run_starts(families[rows])
    if len(firsts) == len(rows):
        return Folding(all_rows, all_rows[:0], all_rows[:0])
    family_numbers = np.arange(len(firsts)).repeat(run_lengths(firsts, len(rows)))
    leaders = rows[firsts]
    is_original = view.snapshot.page_ids[ranking.slots[rows]] == families[rows]
    is_original &= ranking.scores[rows] >= ORIGINAL_LEADS * ranking.scores[leaders][family_numbers]
    leaders[family_numbers[is_original]] = rows[is_original]
    leaders = leaders[family_numbers]
    is_folded = leaders != rows
    is_shown = np.ones(len(all_rows), bool)
    is_shown[rows[is_folded]] = False
    return Folding(is_shown.nonzero()[0], rows[is_folded], leaders[is_folded])
