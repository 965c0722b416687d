"""Score matching pages in two passes, and explain a score from the same figures."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from indexer.base.arrays import Array, locate
from indexer.search import formula
from indexer.search.kernels.collector import top_k
from indexer.search.kernels.matching import word_weights
from indexer.search.kernels.passage_scores import score_passages
from indexer.search.kernels.records import PASSAGE_SCORE, PASSAGE_SIGNALS
from indexer.search.match.conjunction import Matches, weight_factors
from indexer.search.match.plan import Plan
from indexer.search.query.ast import Query, Wanted
from indexer.search.rank.static_rank import NO_PRIORS, page_signals, priors
from indexer.search.reader.view import View
from indexer.search.types import Weights

PAGES_READ, PAGES_READ_FOR_ONE_WORD = 50, 24
HOMES_READ = 4
UNITS_READ = 100_000
"""The second pass reads so many pages, or as many as take as long to score as so many units."""

_ALL_UNITS = 1 << 60
_NO_SCORES = np.zeros(0, PASSAGE_SCORE)


class Ranking(NamedTuple):
    slots: list[int]  # best first
    scores: list[float]


def best_slots(view: View, matches: Matches, count: int) -> list[int]:
    """Return the best of the matches by the first pass."""
    slots, _ = top_k(view.mapped.record, *matches, *priors(view, view.weights.link), count)
    best: list[int] = slots.tolist()
    return best


def weights_of_terms(plan: Plan, slots: Sequence[int]) -> Array:
    """Return, by page and term: its own weight, that in anchors, and whether it is met."""
    order = np.argsort(slots)
    weights = word_weights(*plan.located, np.array(slots, np.int32)[order])
    by_page: Array = weights.swapaxes(0, 1)[order.argsort()]
    return by_page


class Scorer:
    def __init__(
        self,
        view: View,
        query: Query,
        words: Sequence[Wanted],
        plan: Plan,
        weights: Weights,
        clicks: tuple[Array, Array] | None = None,
    ) -> None:
        self.plan, self.words = plan, words
        self._view, self._query, self._weights, self._clicks = view, query, weights, clicks
        self._priors = priors(view, weights.link, query.year)
        self._term_weight = 0.0 if view.is_cosine else float(weights.term)
        self.full_title = formula.TITLE_SHARE * self._term_weight
        self._units = query.units if words else 0
        self._read: list[int] = []
        """The slots of the pages that the second pass has scored, each with a PASSAGE_SCORE."""
        self._passage_scores = _NO_SCORES
        self.inherited: dict[int, float] = {}
        """By slot, what a current edition takes over from an earlier one that scores more."""

    def _score_passages(self, slots: Array, budget: int = _ALL_UNITS) -> Array:
        return score_passages(
            *self.plan.query, slots, budget, self._units, self._term_weight, self.plan.passage_share
        )

    def with_clicks(self, matches: Matches) -> Matches:
        if self._clicks:
            slots, votes = self._clicks
            rows, is_match = locate(matches.slots, slots)
            gains = self._weights.user * votes / self._view.mapped.fullness[slots]
            matches.scores[rows[is_match]] += gains[is_match]
        return matches

    def rank(
        self, matches: Matches, depth: int, pages_read: int = 0, units_read: int = UNITS_READ
    ) -> Ranking:
        """Return at least the best `depth`. Passages only add, so those read stay ahead."""
        pages_read = pages_read or (PAGES_READ if len(self.words) > 1 else PAGES_READ_FOR_ONE_WORD)
        index = self._view.mapped.record
        slots, scores = top_k(index, *matches, *self._priors, max(depth, pages_read))
        if len(matches.slots) > pages_read and len(self._view.mapped.home_slots):
            slots, scores = self._with_homes(matches, slots, scores)
        if self.words and len(slots):
            self._passage_scores = scored = self._score_passages(slots[:pages_read], units_read)
            self._read = slots[: len(scored)].tolist()
            scores[: len(scored)] += scored["total"]
            slots, scores = top_k(index, slots, scores, *NO_PRIORS, len(slots))
        return Ranking(slots.tolist(), scores.tolist())

    def _with_homes(self, matches: Matches, slots: Array, scores: Array) -> tuple[Array, Array]:
        """Put the best home pages among those to be read: they say little, but may be named."""
        rows, is_match = locate(matches.slots, self._view.mapped.home_slots)
        if not is_match.any():
            return slots, scores
        rows = rows[is_match]
        found = matches.slots[rows], matches.scores[rows]
        homes, own_scores = top_k(self._view.mapped.record, *found, *self._priors, HOMES_READ)
        is_other = (slots[:, None] != homes).all(axis=1)
        return np.concatenate([homes, slots[is_other]]), np.append(own_scores, scores[is_other])

    def rank_by_date(self, matches: Matches, depth: int) -> Ranking:
        index, slots = self._view.index, matches.slots
        dates = index.published.take(slots)
        if len(slots) > depth:
            kept = (dates >= np.partition(dates, -depth)[-depth]).nonzero()[0]
            matches, dates = Matches(slots[kept], matches.scores[kept]), dates[kept]
        slots, scores = matches.slots, self._first_pass(matches)
        rows = np.lexsort((index.page_ids[slots], -scores, -dates))[:depth]
        return Ranking(slots[rows].tolist(), scores[rows].tolist())

    def _first_pass(self, matches: Matches) -> Array:
        slots = matches.slots
        scores: Array = (
            matches.scores * self._view.mapped.fullness[slots] + self._priors.by_slot[slots]
        )
        return scores

    def full_scores(self, matches: Matches) -> list[float]:
        """Return the scores of a few pages by both passes, whether the ranking read them or not."""
        scored = self._score_passages(matches.slots)
        self._read += matches.slots.tolist()
        self._passage_scores = np.concatenate([self._passage_scores, scored])
        scores: list[float] = (self._first_pass(matches) + scored["total"]).tolist()
        return scores

    def passages_of(self, slots: Sequence[int], field: str) -> Array:
        """Return one field of each page's PASSAGE_SCORE."""
        try:
            return self._passage_scores[field].take(list(map(self._read.index, slots)), 0)
        except ValueError:
            return self._score_passages(np.array(slots, np.int32))[field].copy()

    def explain(self, slot: int) -> dict[str, Any]:
        view, weights = self._view, self._weights
        details: list[dict[str, Any]] = []

        def add(part: str, signal: str, value: float, **figures: Any) -> None:
            if value:
                details.append({"part": part, "signal": signal, "value": float(value), **figures})

        by_own, by_named = (
            np.array(weight_factors(view, self.plan, weights)) * view.mapped.fullness[slot]
        )
        found = zip(
            self.words, self.plan.terms, weights_of_terms(self.plan, [slot])[0], strict=False
        )
        for word, term, (own, named, _) in found:
            share, rarity = term["word_share"], round(float(term["rarity"]), 1)
            add(
                "term",
                view.settings["rank.model"],
                by_own * share * own,
                term=word.text,
                rarity=rarity,
            )
            add("link", "anchor", by_named * share * named, term=word.text)
        if slot in self._read:
            scored = self._passage_scores[self._read.index(slot)]
            for signal in PASSAGE_SIGNALS:
                add("term", signal, scored[signal])
        for signal, (raw, shares) in page_signals(view, np.array([slot]), self._query.year).items():
            add("link", signal, weights.link * shares[0], figure=round(raw[0].item(), 3))
        add("link", "edition", self.inherited.get(slot, 0))
        if self._clicks:
            add("user", "clicks", weights.user * self._clicks[1][self._clicks[0] == slot].sum())

        details.sort(key=lambda detail: Weights._fields.index(detail["part"]))
        sums = {
            p: math.fsum(d["value"] for d in details if d["part"] == p) for p in Weights._fields
        }
        return {**sums, "details": details}
