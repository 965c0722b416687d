"""Put the near-copies and the earlier editions that match under one result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.base.arrays import Array, locate
from indexer.search import formula
from indexer.search.match.conjunction import Matches
from indexer.search.rank.scorer import Ranking, Scorer
from indexer.search.reader.clusters import EDITION_DAYS
from indexer.search.reader.view import View

MAX_EDITIONS = 40
"""Of a cluster's pages that the ranking did not reach, the newest so many are looked at."""


class Group(NamedTuple):
    """One result."""

    slot: int
    score: float
    editions: Sequence[int] = ()  # the others, newest first
    copies: Sequence[int] = ()


class _Member(NamedTuple):
    slot: int
    score: float
    series: int
    day: int
    title_year: int
    year: int
    dates: int

    def is_edition_of(self, other: "_Member") -> bool:
        """Tell whether two pages of a cluster say different things, as a repost does not."""
        if not (self.day and other.day):
            return False
        if self.title_year and other.title_year and self.title_year != other.title_year:
            return True
        is_apart = abs(self.day - other.day) >= EDITION_DAYS
        return is_apart and (self.dates != other.dates or self.series == other.series != 0)


def gather(view: View, ranking: Ranking, most: int, apart: Sequence[int] = ()) -> list[Ranking]:
    """Return the pages of the first `most` clusters, in the order of each one's best. Those `apart`
    are left out."""
    numbers = view.clusters.numbers.take(ranking.slots).tolist()
    gathered: dict[int, Ranking] = {}
    for slot, score, number in zip(*ranking, numbers, strict=True):
        if number in gathered:
            if slot not in apart:
                gathered[number].slots.append(slot)
                gathered[number].scores.append(score)
        elif len(gathered) < most and slot not in apart:
            gathered[number or ~slot] = Ranking([slot], [score])
    return list(gathered.values())


def count_groups(view: View, slots: Array, most: int) -> int:
    """Count the results that these pages make, up to `most`."""

    def count(some: Array) -> int:
        numbers = view.clusters.numbers.take(some)
        return len(some) - int(np.count_nonzero(numbers)) + len(np.unique(numbers[numbers != 0]))

    return most if count(slots[: 2 * most]) >= most else min(count(slots), most)


class Collapser:
    def __init__(
        self,
        view: View,
        scorer: Scorer,
        matches: Matches | None,
        year: int | None,
        apart: Sequence[int],
    ) -> None:
        """Editions that the ranking did not reach are sought among the `matches`."""
        self._view, self._scorer, self._matches = view, scorer, matches
        self._year, self._apart = year, apart

    def group(self, pages: Ranking) -> Group:
        """Choose which of a cluster's pages leads."""
        view = self._view
        if not (number := view.clusters.numbers.item(pages.slots[0])):
            return Group(pages.slots[0], pages.scores[0])
        if len(dated := view.clusters.dated_members(number)) < 2:
            return self._under_original(pages)
        members = self._members(self._with_unranked(pages, dated))
        best = members[0]
        eligible = [one for one in members if one.score >= formula.EDITION_LEADS * pages.scores[0]]
        of_year = [one for one in members if one.year == self._year]
        current = max(of_year or eligible or [best], key=lambda one: (one.year, one.day))
        same = [one for one in members if not one.is_edition_of(current)]
        if len(same) == len(members):
            return self._under_original(pages)
        top = max(one.score for one in same)
        close = [one for one in same if one.score >= formula.ORIGINAL_LEADS * top]
        leader = min(close, key=lambda one: (not one.day, one.day, not one.series, -one.score))
        others = sorted(set(members) - set(same), key=lambda one: (-one.year, -one.day, one.slot))
        score = max(leader.score, pages.scores[0])
        self._scorer.inherited[leader.slot] = score - leader.score
        copies = [one.slot for one in same if one is not leader]
        return Group(leader.slot, score, [one.slot for one in others], copies)

    def by_date(self, pages: Ranking) -> Group:
        """Let the newest lead."""
        if len(pages.slots) == 1:
            return Group(pages.slots[0], pages.scores[0])
        newest, *others = self._members(pages)
        editions = [one.slot for one in others if one.is_edition_of(newest)]
        copies = [one.slot for one in others if one.slot not in editions]
        return Group(newest.slot, newest.score, editions, copies)

    def _under_original(self, pages: Ranking) -> Group:
        ids, originals = self._view.index.page_ids, self._view.clusters.originals
        for slot, score in zip(*pages, strict=True):
            if score < formula.ORIGINAL_LEADS * pages.scores[0]:
                break
            if ids.item(slot) == originals.item(slot):
                self._scorer.inherited[slot] = pages.scores[0] - score
                return Group(slot, pages.scores[0], (), [one for one in pages.slots if one != slot])
        return Group(pages.slots[0], pages.scores[0], (), pages.slots[1:])

    def _with_unranked(self, pages: Ranking, dated: Array) -> Ranking:
        scores = dict(zip(*pages, strict=True))
        if self._matches is not None:
            rows, is_match = locate(self._matches.slots, dated)
            days = self._view.index.by_slot("edition_day", dated[is_match])
            rows = rows[is_match][days.argsort()[-MAX_EDITIONS:]]
            found = Matches(self._matches.slots[rows], self._matches.scores[rows])
            scores |= zip(found.slots.tolist(), self._scorer.full_scores(found), strict=True)
        slots = [slot for slot in scores if slot not in self._apart]
        return Ranking(slots, [scores[slot] for slot in slots])

    def _members(self, pages: Ranking) -> list[_Member]:
        view, slots = self._view, np.array(pages.slots)
        names = "edition_day", "title_year", "edition_year", "edition_dates"
        columns = (view.index.by_slot(name, slots).tolist() for name in names)
        return list(map(_Member, *pages, view.clusters.series[slots].tolist(), *columns))
