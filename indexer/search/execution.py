"""One search on one view: match, rank, collapse, and fill in a page of results."""

from collections.abc import Sequence

import numpy as np

from indexer.base.arrays import Array
from indexer.index.reader import NO_SLOT
from indexer.search import formula
from indexer.search.kernels.records import OPTIONAL
from indexer.search.match.conjunction import NO_SLOTS, Matches, match, match_query
from indexer.search.match.facets import facets
from indexer.search.match.filters import allowed, filter_groups, mask_of
from indexer.search.match.plan import Plan, clauses_of, distinct_words
from indexer.search.match.recut import join_characters, require_names, split_compounds
from indexer.search.query.intent import named_year
from indexer.search.rank.partial import rank_partial
from indexer.search.rank.scorer import Ranking, Scorer, weights_of_terms
from indexer.search.reader.view import View
from indexer.search.results.attachments import (
    fold_attachments,
    has_matching_notice,
    without_repeats,
)
from indexer.search.results.collapse import Collapser, Group, count_groups, gather
from indexer.search.results.hits import page_links
from indexer.search.results.presenter import Presenter
from indexer.search.results.successors import RESULTS_COMPARED, with_successor_first
from indexer.search.suggest.evidence import parse_for
from indexer.search.types import MAX_RANKED, Diagnosis, SearchRequest, SearchResponse
from indexer.store.sql import run

MAX_LEADING = 3
_DEEPEST = 20 * MAX_RANKED  # pages ranked in search of enough results, if most are near-copies


class Execution:
    def __init__(
        self,
        view: View,
        request: SearchRequest,
        pinned_urls: Sequence[str] = (),
        clicks: tuple[Array, Array] | None = None,
    ) -> None:
        self._view, self._request = view, request
        self.query = query = parse_for(view, request.query, request.insider)
        self._weights = request.weights or view.weights
        self._mask = allowed(view, query.filters, request.insider)
        join_characters(view, query, request.query, request.insider)
        require_names(view, query, request.insider)
        self._match(clicks)
        if not len(self._matches.slots) and split_compounds(view, query, request.insider):
            self._match(clicks)
        self._is_by_date = request.sort == "date"
        self._pinned = self._pins(list(pinned_urls)) if pinned_urls and not self._is_by_date else []
        self._hits = Presenter(
            view, request, query, self._matches.slots, self._mask, self._pinned
        ).hits

    def _match(self, clicks: tuple[Array, Array] | None) -> None:
        self._words = distinct_words(self.query)
        plan = self._plan(with_pieces=len(self._words) > 1)
        self._scorer = scorer = Scorer(
            self._view, self.query, self._words, plan, self._weights, clicks
        )
        clicked = clicks[0] if clicks else NO_SLOTS
        found = match_query(self._view, self.query, scorer.plan, self._mask, self._weights, clicked)
        self._matches = scorer.with_clicks(found)

    def _plan(self, *, with_pieces: bool) -> Plan:
        return Plan(self._view, clauses_of(self.query, self._words, with_pieces=with_pieces))

    def _pins(self, urls: list[str]) -> list[int]:
        """Return the slots of those of these pages that the filters and exclusions leave."""
        view = self._view
        rows = run(
            view.conn(),
            """SELECT coalesce(p.url_id, u.id) AS id
               FROM unnest(%(urls)s) WITH ORDINALITY pin (url, n)
               JOIN urls u USING (url) LEFT JOIN copies c ON c.url_id = u.id
               LEFT JOIN page_entries p ON p.digest = c.digest ORDER BY n""",
            urls=urls,
        )
        slots = dict.fromkeys(view.index.slots_of_pages([row.id for row in rows]).tolist())
        left = self._loosely([slot for slot in slots if slot != NO_SLOT]).slots.tolist()
        return [slot for slot in slots if slot in left]

    def _loosely(self, slots: Sequence[int]) -> Matches:
        """Score pages by whichever of the words they hold."""
        plan = Plan(self._view, self._scorer.plan.clauses)
        plan.terms["role"][: len(self._words)] = OPTIONAL
        candidates = np.array(sorted(slots), np.int32)
        found = match(self._view, plan, self._mask, self._weights, candidates)
        return self._scorer.with_clicks(found)

    def _clusters(self, count: int) -> list[Ranking]:
        """Return the pages of the first `count` results or more, pins aside."""
        rank = self._scorer.rank_by_date if self._is_by_date else self._scorer.rank
        depth = 2 * count
        while True:
            most = depth if self._view.attachments.exist else count
            clusters = gather(self._view, rank(self._matches, depth), most, self._pinned)
            clusters = fold_attachments(self._view, clusters, self._matches.slots)
            if len(clusters) >= count or depth >= min(len(self._matches.slots), _DEEPEST):
                return clusters
            depth *= 5

    def _unpinned_groups(self, first: int, end: int) -> list[Group]:
        view, scorer, reach = self._view, self._scorer, max(end, RESULTS_COMPARED)
        clusters = self._clusters(reach)
        collapser = Collapser(view, scorer, self._matches, self.query.year, self._pinned)
        if self._is_by_date:
            return list(map(collapser.by_date, clusters[first:end]))
        if self.query.year or first >= RESULTS_COMPARED:
            return list(map(collapser.group, clusters[first:end]))
        groups = list(map(collapser.group, clusters[:reach]))
        return with_successor_first(view, scorer, groups)[first:end]

    def _groups(self, first: int, end: int) -> list[Group]:
        """Return the results from `first` up to `end`."""
        end, pinned = min(end, MAX_RANKED), self._pinned
        if first >= end or not (len(self._matches.slots) or pinned):
            return []
        groups = self._unpinned_groups(max(first - len(pinned), 0), max(end - len(pinned), 0))
        if shown := pinned[first:end]:
            found = self._loosely(shown)
            scores = dict(zip(found.slots.tolist(), self._scorer.full_scores(found), strict=True))
            groups[:0] = [Group(slot, scores[slot]) for slot in shown]
        return groups

    def answer(self) -> SearchResponse:
        view, request, slots = self._view, self._request, self._matches.slots
        words = list(dict.fromkeys([wanted.word for wanted in self.query.wanted]))
        first = (request.page - 1) * request.size
        groups = self._groups(first, first + request.size)
        answer = SearchResponse(request.query, words, len(slots), self._hits(groups, self._scorer))
        if request.facets:
            answer.facets = facets(view, slots, request.insider)
            is_last = len(groups) < request.size and (groups or not first)
            answer.listed = first + len(groups) if is_last else self._count_results()
        if request.page == 1 and not all(word.binds for word in self._words):
            self._add_partial(answer, groups)
        return answer

    def _count_results(self) -> int:
        view, slots = self._view, self._matches.slots
        unpinned = np.setdiff1d(slots, self._pinned) if self._pinned else slots
        if view.attachments.exist and len(unpinned) < _DEEPEST:
            unpinned = unpinned[~has_matching_notice(view, unpinned, slots)]
        return len(self._pinned) + count_groups(view, unpinned, MAX_RANKED - len(self._pinned))

    def _add_partial(self, answer: SearchResponse, groups: list[Group]) -> None:
        """Fill a short page with partial matches, and put first any that beats every full one."""
        view, room = self._view, self._request.size - len(groups)
        may_lead = len(self._words) > 1 and bool(groups) and not (self._is_by_date or self._pinned)
        if may_lead and not room:
            may_lead = self._scorer.passages_of([groups[0].slot], "together")[0] < formula.TOGETHER
        if not (room or may_lead):
            return
        has_pieces, shown = len(self._words) > 1, self._matches.slots
        plan = self._scorer.plan if has_pieces else self._plan(with_pieces=True)
        scorer = Scorer(view, self.query, self._words, plan, self._weights)
        if self._pinned:
            shown = np.union1d(shown, self._pinned).astype(np.int32)
        ranking = rank_partial(view, scorer, self._mask, self._weights, shown, 2 * room)
        taken = set(view.clusters.numbers.take([group.slot for group in groups]).tolist()) - {0}
        clusters = [
            pages
            for pages in gather(view, ranking, MAX_LEADING + 2 * self._request.size)
            if not taken or view.clusters.numbers.item(pages.slots[0]) not in taken
        ]
        clusters = without_repeats(view, clusters, [group.slot for group in groups])
        bar = formula.LEADING_MARGIN * groups[0].score if may_lead else np.inf
        leading = sum([pages.scores[0] > bar for pages in clusters[:MAX_LEADING]])
        collapser = Collapser(view, scorer, None, self.query.year, ())
        others = list(map(collapser.group, clusters[: leading + room]))
        if not (hits := self._hits(others, scorer)):
            return
        slots = [group.slot for group in others]
        met = weights_of_terms(plan, slots)[:, : len(self._words), 2].tolist()
        shared = scorer.passages_of(slots, "characters").tolist()
        for hit, flags, characters in zip(hits, met, shared, strict=True):
            # One that lacks nothing holds its words only aside, as a list does, and is left out.
            if any(flags) or characters >= formula.LEAST_CHARACTERS * self._weights.term:
                hit.missing = [
                    w.text for w, is_met in zip(self._words, flags, strict=True) if not is_met
                ]
        years = {word.text for word in self._words if named_year([word])}
        answer.leading = [h for h in hits[:leading] if h.missing and years.isdisjoint(h.missing)]
        answer.partial = [hit for hit in hits if hit.missing and hit not in answer.leading][:room]

    def diagnose(self, slot: int) -> Diagnosis:
        view, query = self._view, self.query
        met = weights_of_terms(self._scorer.plan, [slot])[0, :, 2].tolist()
        missing = [word.text for word, is_met in zip(self._words, met, strict=False) if not is_met]
        excluded = zip(reversed(query.excluded), reversed(met), strict=False)
        barred_by = [f"-{one.text}" for one, is_met in excluded if is_met][::-1]
        for filters in filter_groups(query.filters):
            if not any(mask_of(view, one, insider=True)[slot] for one in filters):
                barred_by += [one.text for one in filters]
        for rank, group in enumerate(self._groups(0, MAX_RANKED), 1):
            if slot == group.slot:
                return Diagnosis(
                    True, missing, barred_by, rank, None, *self._hits([group], self._scorer)
                )
            if slot in group.editions or slot in group.copies:
                [hit], [under] = (
                    self._hits([Group(slot, 0)], self._scorer),
                    page_links(view, [group.slot]),
                )
                return Diagnosis(True, missing, barred_by, rank, under, hit)
        return Diagnosis(True, missing, barred_by, None, None, None)
