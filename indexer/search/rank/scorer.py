"""Score matching pages in two passes, and explain a score from the same figures."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from indexer.base.arrays import Array, locate
from indexer.search import formula
from indexer.search.match.bm25f import step_size
from indexer.search.match.conjunction import Matches
from indexer.search.match.intersection import Finder
from indexer.search.match.term_cache import TermList, term_lists
from indexer.search.query.ast import Query
from indexer.search.rank.proximity import MAX_TERMS, Placed, nearness
from indexer.search.rank.static_rank import page_scores, page_signals
from indexer.search.reader.view import View
from indexer.search.types import MAX_RANKED, Weights

SECOND_PASS_PAGES = 100
"""Pages whose positions are read. A query with digits, often a code, has all read."""

LEADERS = 4 * MAX_RANKED
"""A long list also keeps up to this many of its pages in order of impact, link weight included."""

_SAMPLE = 2000


class Ranking(NamedTuple):
    slots: Array  # best first
    scores: Array


class Piece(NamedTuple):
    """Something that a page need not hold and is better for: a part of a term, or an idiom."""

    pages: TermList
    text: str
    factor: float
    signal: str = "characters"


def best_rows(values: Array, count: int) -> Array:
    """Return the indexes of the largest values, in no order."""
    if len(values) <= count:
        return np.arange(len(values))
    if len(values) > 4 * max(_SAMPLE, count):
        # A sample gives a floor that leaves little to partition.
        step = len(values) // _SAMPLE
        above = 2 * count // step + 16
        floor = np.partition(values[::step], -above)[-above]
        rows = (values >= floor).nonzero()[0]
        if len(rows) >= count:
            best: Array = rows[values[rows].argpartition(-count)[-count:]]
            return best
    return values.argpartition(-count)[-count:]


class Scorer:
    def __init__(
        self,
        view: View,
        query: Query,
        weights: Weights,
        lists: Sequence[TermList],
        clicks: tuple[Array, Array] | None = None,
        pieces: Sequence[Piece] = (),
    ) -> None:
        self._view, self._query, self._weights, self._clicks = view, query, weights, clicks
        self.term_lists, self._pieces = lists, pieces
        self.lists = [*lists, *(piece.pages for piece in pieces)]
        rarities = [pages.rarity for pages in lists] + [p.factor * p.pages.rarity for p in pieces]
        self._is_cosine = view.settings["rank.model"] == "cosine"
        scale = math.hypot(*rarities) if self._is_cosine else sum(rarities)
        self.factors = [np.float32(step_size(weights) * r / scale) for r in rarities]
        """What one step of impact adds to the score, for each list."""
        self._near: tuple[Array, Array] | None = None

    def rank_matches(self, matches: Matches, mask: Array | None) -> Ranking:
        """Rank the best of the matches, which are those that the mask allows."""
        leading = self._leading(matches, mask, MAX_RANKED)
        if leading and not self._placed():
            return leading
        return self.rank(*(leading or self._score_all(matches, MAX_RANKED)))

    def best(self, matches: Matches, mask: Array | None, count: int) -> tuple[Array, Array]:
        """Return the best of the matches by the first pass, in any order."""
        return self._leading(matches, mask, count) or self._score_all(matches, count)

    def _score_all(self, matches: Matches, count: int) -> tuple[Array, Array]:
        slots, scores = matches.slots, self.first_pass(matches.slots, matches.impacts)
        if len(slots) <= count:
            return slots, scores
        rows = best_rows(scores, count)
        return slots.take(rows), scores.take(rows)

    def _leading(self, matches: Matches, mask: Array | None, count: int) -> Ranking | None:
        """Take the best from the leaders of a lone list, if the mask leaves enough of them."""
        is_lone = len(self.lists) == len(matches.lists) == 1
        if not is_lone or len(matches.slots) <= MAX_RANKED or self._clicks:
            return None
        leaders, scores = self._leaders()
        kept = slice(count) if mask is None else mask.take(leaders).nonzero()[0][:count]
        leaders = leaders[kept]
        return Ranking(leaders, scores[kept]) if len(leaders) == count else None

    def _leaders(self) -> tuple[Array, Array]:
        [pages] = self.lists

        def choose() -> tuple[Array, Array]:
            scores = self.first_pass(pages.slots, [pages.impacts])
            rows = best_rows(scores, LEADERS)
            return self._in_order(pages.slots.take(rows), scores.take(rows))

        return self._view.derived.fetch((pages.name, "leaders"), choose)

    def first_pass(self, slots: Array, impacts: Sequence[Array]) -> Array:
        """Score pages that hold every term, by all that needs no positions."""
        scores = self.without_terms(slots)
        factors = self.factors[: len(impacts)]
        for values, factor in zip(impacts, factors, strict=True):
            scores += values * factor
        scores -= sum(factors)  # impacts start at 1
        self.add_lists(slots, scores, range(len(impacts), len(self.lists)))
        return scores

    def add_lists(self, slots: Array, scores: Array, numbers: Iterable[int]) -> None:
        """Add to the scores what those of the pages that are in these lists get from them."""
        finder = Finder(self._view, slots.astype(np.intp, copy=False))
        for n in numbers:
            held, impacts = finder.look_up(self.lists[n])
            if len(held):
                scores[held] += (impacts - 1) * self.factors[n]

    def without_terms(self, slots: Array) -> Array:
        """Return what these ascending slots score for their links and their clicks."""
        scores: Array = page_scores(self._view, self._weights.link).take(slots)
        if self._clicks:
            rows, is_match = locate(slots, self._clicks[0])
            scores[rows[is_match]] += self._weights.user * self._clicks[1][is_match]
        return scores

    def rank_by_date(self, matches: Matches) -> Ranking:
        slots, scores = matches.slots, self.first_pass(matches.slots, matches.impacts)
        dates = self._view.snapshot.published.take(slots)
        rows = best_rows(dates + scores / np.float64(2 * sum(self._weights) + 1), MAX_RANKED)
        ids = self._view.snapshot.page_ids[slots[rows]]
        rows = rows[np.lexsort((ids, -scores[rows], -dates[rows]))]
        return Ranking(slots[rows], scores[rows])

    def rank(self, slots: Array, scores: Array) -> Ranking:
        """Add nearness to the best of these pages, and sort them."""
        ranking = slots, scores = self._in_order(slots, scores)
        if len(slots) and (placed := self._placed()):
            has_code = any(
                piece.isdigit() for w in self._query.wanted for piece in w.term.patterns[0]
            )
            # Nearness only adds, so the best stay ahead of the rest.
            depth = MAX_RANKED if has_code else SECOND_PASS_PAGES
            rows = slots[:depth].argsort()
            near, share = slots.take(rows), np.float32(self._weights.term * formula.NEARNESS_SHARE)
            self._near = near, share * nearness(self._view.snapshot, placed, near)
            slots[:depth], scores[:depth] = self._in_order(near, scores.take(rows) + self._near[1])
        return ranking

    def _in_order(self, slots: Array, scores: Array) -> Ranking:
        """Equal scores go by page id, which is the same in every process and generation."""
        keys = np.maximum(scores, 0).view(np.int32).astype(np.int64) << 32
        order = (self._view.snapshot.page_ids.take(slots) - keys).argsort()
        return Ranking(slots.take(order), scores.take(order))

    def _placed(self) -> list[Placed]:
        if len(self._query.wanted) < 2 or self._is_cosine:
            return []
        by_term = {pages.term: pages for pages in self.term_lists}
        found = ((w, by_term[w.term]) for w in self._query.wanted if w.term in by_term)
        placed = [Placed(p.detail.positions, w.offset, p.rarity) for w, p in found if p.detail]
        return placed[:MAX_TERMS] if len(placed) > 1 else []

    @cached_property
    def _detailed_lists(self) -> list[TermList]:
        terms = [pages.term for pages in self.lists]
        return term_lists(self._view, terms, self._weights, terms)

    def explain(self, slot: int) -> dict[str, Any]:
        details: list[dict[str, Any]] = []

        def add(part: str, signal: str, value: float, **figures: Any) -> None:
            if value:
                details.append({"part": part, "signal": signal, "value": float(value), **figures})

        texts = {wanted.term: wanted.text for wanted in self._query.wanted}
        term_count = len(self.term_lists)
        for n, (pages, factor) in enumerate(zip(self._detailed_lists, self.factors, strict=True)):
            if (row := pages.row_of(slot)) is not None:
                text, title, anchor = (part * float(factor) for part in pages.parts(row))
                if n < term_count:
                    name = texts[pages.term]
                    rarity = round(pages.rarity, 1)
                    add("term", self._view.settings["rank.model"], text, term=name, rarity=rarity)
                    add("term", "title", title, term=name)
                else:
                    _, name, _, signal = self._pieces[n - term_count]
                    add("term", signal, text + title, term=name)
                add("link", "anchor", anchor, term=name)
        if self._near:
            add("term", "nearness", self._near[1][self._near[0] == slot].sum())
        for signal, (raw, share) in page_signals(self._view, np.array([slot])).items():
            add("link", signal, self._weights.link * share[0], figure=round(raw[0].item(), 3))
        if self._clicks:
            add(
                "user",
                "clicks",
                self._weights.user * self._clicks[1][self._clicks[0] == slot].sum(),
            )

        details.sort(key=lambda detail: Weights._fields.index(detail["part"]))
        sums = {
            p: math.fsum(d["value"] for d in details if d["part"] == p) for p in Weights._fields
        }
        return {**sums, "details": details}
