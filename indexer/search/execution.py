"""One search on one view: match, rank, fold, and fill in a page of results."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from indexer.base.arrays import Array, locate
from indexer.index.reader import NO_SLOT
from indexer.search import formula
from indexer.search.match.conjunction import admissible, match
from indexer.search.match.filters import facets, filter_groups, mask_of
from indexer.search.match.term_cache import term_list
from indexer.search.query.ast import Term
from indexer.search.rank.partial import rank_partial
from indexer.search.rank.scorer import Piece, Ranking, Scorer
from indexer.search.reader.stored_fields import load_stored, page_links
from indexer.search.reader.view import View
from indexer.search.results.collapse import Collapser, Group
from indexer.search.results.highlighter import Highlighter
from indexer.search.types import Diagnosis, Hit, SearchRequest, SearchResponse
from indexer.store.copy import run

MAX_MARKED_TERMS = 16


class Execution:
    def __init__(
        self, view: View, request: SearchRequest, key: str, clicks: tuple[Array, Array] | None
    ) -> None:
        self._view, self._request = view, request
        self.query = query = view.parser.parse(request.query)
        self._weights = request.weights or view.weights
        self._mask = admissible(view, query, request.insider)
        self._matches = matches = match(
            view,
            query,
            self._weights,
            self._mask,
            detailed=request.explain or len(query.wanted) > 1,
        )
        slots, lists, idioms = matches.slots, matches.lists, []
        if query.idiom and len(slots):
            pages = term_list(view, query.idiom.term, self._weights)
            idioms.append(Piece(pages, query.idiom.text, formula.IDIOM, "nearness"))
        self._scorer = Scorer(view, query, self._weights, lists, clicks, idioms)
        self._ranking = Ranking(slots, np.zeros(0, np.float32))
        if len(slots) and request.sort == "date":
            self._ranking = self._scorer.rank_by_date(matches)
        elif len(slots):
            self._ranking = self._scorer.rank_matches(matches, self._mask)
        self._pinned: list[int] = []
        rows = self._pin(view.pins[key]) if key in view.pins and request.sort != "date" else []
        self._folding = Collapser(view, self._ranking, rows)

    def _pin(self, urls: list[str]) -> list[int]:
        """Return these pages' rows in the ranking. One that lacks some terms is added to it."""
        view, (slots, scores) = self._view, self._ranking
        rows = run(
            view.conn(),
            """SELECT coalesce(p.url_id, u.id) FROM unnest(%(urls)s) WITH ORDINALITY pin (url, n)
               JOIN urls u USING (url) LEFT JOIN copies c ON c.url_id = u.id
               LEFT JOIN page_entries p ON p.digest = c.digest ORDER BY n""",
            urls=urls,
        )
        pinned = dict.fromkeys(view.snapshot.slots_of_pages([row[0] for row in rows]).tolist())
        self._pinned = [s for s in pinned if s != NO_SLOT and (self._mask is None or self._mask[s])]
        unranked = np.setdiff1d(self._pinned, slots).astype(np.intp)
        extra = [_total(self._scorer.explain(slot)) for slot in unranked.tolist()]
        self._ranking = Ranking(np.append(slots, unranked), np.append(scores, extra))
        return list(map(self._ranking.slots.tolist().index, self._pinned))

    def shown_slots(self, count: int) -> list[int]:
        return [self._ranking.slots.item(row) for row, _ in islice(self._folding, count)]

    def answer(self) -> SearchResponse:
        view, request, query = self._view, self._request, self.query
        words = list(dict.fromkeys([wanted.word for wanted in query.wanted]))
        answer = SearchResponse(request.query, words, len(self._matches.slots), len(self._folding))
        first = (request.page - 1) * request.size
        groups = list(islice(self._folding, first, first + request.size))
        answer.results = self._results(self._ranking, groups, self._scorer)
        if request.facets:
            answer.facets = facets(view, self._matches.slots)
        if request.page == 1 and (room := request.size - len(groups)):
            answer.partial = self._partial(room)
        return answer

    def _partial(self, count: int) -> list[Hit]:
        shown = self._matches.slots
        if self._pinned:
            shown = np.union1d(shown, self._pinned)
        found = rank_partial(self._view, self.query, self._weights, self._mask, shown)
        if found is None:
            return []
        ranking, scorer = found
        groups = list(islice(Collapser(self._view, ranking), count))
        results = self._results(ranking, groups, scorer)
        slots = np.array([ranking.slots.item(row) for row, _ in groups], np.int32)
        texts = {wanted.term: wanted.text for wanted in self.query.wanted}
        lists = {pages.term: pages.slots for pages in scorer.lists}
        for term, text in texts.items():
            if term in lists:
                for result, is_held in zip(
                    results, locate(lists[term], slots)[1].tolist(), strict=True
                ):
                    if not is_held:
                        result.missing.append(text)
        return results

    def _results(self, ranking: Ranking, groups: Sequence[Group], scorer: Scorer) -> list[Hit]:
        if not groups:
            return []
        view, slot_at, score_at = self._view, ranking.slots.item, ranking.scores.item
        marked = [pages for pages in scorer.term_lists if len(pages.slots)][:MAX_MARKED_TERMS]
        highlighter = Highlighter(
            [pages.term.patterns + pages.term.synonyms for pages in marked],
            [pages.rarity for pages in marked],
        )
        links = iter(page_links(view, [slot_at(row) for _, folded in groups for row in folded]))
        slots = [slot_at(row) for row, _ in groups]
        pages = load_stored(view, slots, with_text=True)
        results = []
        for slot, (row, folded), page, snippet in zip(
            slots, groups, pages, highlighter.snippets(pages), strict=True
        ):
            explanation = scorer.explain(slot) if self._request.explain else None
            results.append(
                Hit(
                    page.id,
                    page.url,
                    page.title,
                    partial(highlighter.whole, page.title, page.folded_title),
                    snippet,
                    _total(explanation) if explanation else score_at(row),
                    page.published,
                    page.file_type,
                    not page.noarchive,
                    slot in self._pinned,
                    list(islice(links, len(folded))) if folded else [],
                    explain=explanation,
                )
            )
        return results

    def diagnose(self, slot: int) -> Diagnosis:
        view, query = self._view, self.query

        def holds(term: Term) -> bool:
            return term_list(view, term, self._weights).row_of(slot) is not None

        missing = list(dict.fromkeys(w.text for w in query.wanted if not holds(w.term)))
        barred_by = [f"-{excluded.text}" for excluded in query.excluded if holds(excluded.term)]
        for filters in filter_groups(query.filters):
            if not any(mask_of(view, one, insider=True)[slot] for one in filters):
                barred_by += [one.text for one in filters]
        slots = self._ranking.slots.tolist()
        if slot not in slots:
            return Diagnosis(True, missing, barred_by, None, None, None)
        row = slots.index(slot)
        places = enumerate(self._folding, 1)
        rank, group = next((n, one) for n, one in places if row == one.row or row in one.folded)
        under = None if group.row == row else page_links(view, [slots[group.row]])[0]
        [result] = self._results(self._ranking, [Group(row) if under else group], self._scorer)
        return Diagnosis(True, missing, barred_by, rank, under, result)


def _total(explanation: dict[str, float]) -> float:
    return explanation["term"] + explanation["link"] + explanation["user"]
