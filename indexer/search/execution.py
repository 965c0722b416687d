"""One search on one view: match, rank, fold, and fill in a page of results."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from indexer.arrays import Array, locate
from indexer.index.snapshot import NO_SLOT
from indexer.search import formula
from indexer.search.answer import Answer, Diagnosis, Request, Result
from indexer.search.families import Folding, fold_families
from indexer.search.filters import facets, filter_groups, mask_of
from indexer.search.matching import admissible, match
from indexer.search.partial import rank_partial
from indexer.search.query import Term
from indexer.search.scoring import Piece, Ranking, Scorer
from indexer.search.snippets import Highlighter
from indexer.search.stored import load_stored, page_links
from indexer.search.term_weights import term_list
from indexer.search.view import View
from indexer.store.bulk import run

MAX_MARKED_TERMS = 16


class Execution:
    def __init__(
        self, view: View, request: Request, key: str, clicks: tuple[Array, Array] | None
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
        self._folding = fold_families(view, self._ranking)
        self._pinned: list[int] = []
        if key in view.pins and request.sort != "date":
            self._pin(view.pins[key])

    def _pin(self, urls: list[str]) -> None:
        """Put these pages first. One that lacks some terms is shown all the same."""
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
        first = np.array([self._row_of(slot) for slot in self._pinned], np.intp)
        shown, folded, leaders = self._folding
        stays = ~np.isin(folded, first)
        shown = np.append(first, shown[~np.isin(shown, first)])
        self._folding = Folding(shown, folded[stays], leaders[stays])

    def _row_of(self, slot: int) -> int | None:
        rows = (self._ranking.slots == slot).nonzero()[0]
        return int(rows[0]) if len(rows) else None

    def shown_slots(self, count: int) -> list[int]:
        slots: list[int] = self._ranking.slots[self._folding.shown[:count]].tolist()
        return slots

    def answer(self) -> Answer:
        view, request, query = self._view, self._request, self.query
        words = list(dict.fromkeys([wanted.word for wanted in query.wanted]))
        answer = Answer(request.query, words, len(self._matches.slots), len(self._folding.shown))
        first = (request.page - 1) * request.size
        rows = self._folding.shown[first : first + request.size].tolist()
        answer.results = self._results(self._ranking, self._folding, rows, self._scorer)
        if request.facets:
            answer.facets = facets(view, self._matches.slots)
        if request.page == 1 and (room := request.size - len(rows)):
            answer.partial = self._partial(room)
        return answer

    def _partial(self, count: int) -> list[Result]:
        shown = self._matches.slots
        if self._pinned:
            shown = np.union1d(shown, self._pinned)
        found = rank_partial(self._view, self.query, self._weights, self._mask, shown)
        if found is None:
            return []
        ranking, scorer = found
        folding = fold_families(self._view, ranking)
        rows = folding.shown[:count].tolist()
        results = self._results(ranking, folding, rows, scorer)
        slots = ranking.slots[rows]
        texts = {wanted.term: wanted.text for wanted in self.query.wanted}
        lists = {pages.term: pages.slots for pages in scorer.lists}
        for term, text in texts.items():
            if term in lists and len(rows):
                for result, is_held in zip(results, locate(lists[term], slots)[1], strict=True):
                    result.missing += [] if is_held else [text]
        return results

    def _results(
        self, ranking: Ranking, folding: Folding, rows: Sequence[int], scorer: Scorer
    ) -> list[Result]:
        if not rows:
            return []
        view, slots = self._view, ranking.slots[rows].tolist()
        marked = [pages for pages in scorer.term_lists if len(pages.slots)][:MAX_MARKED_TERMS]
        highlighter = Highlighter(
            [pages.term.patterns + pages.term.synonyms for pages in marked],
            [pages.rarity for pages in marked],
        )
        similar = folding.slots_under(rows, ranking)
        links = iter(page_links(view, [slot for some in similar for slot in some]))
        pages = load_stored(view, slots, with_text=True)
        results = []
        for slot, score, page, some in zip(
            slots, ranking.scores[rows].tolist(), pages, similar, strict=True
        ):
            explanation = scorer.explain(slot) if self._request.explain else None
            results.append(
                Result(
                    page.id,
                    page.url,
                    page.title,
                    partial(highlighter.whole, page.title, page.folded_title),
                    highlighter.snippet(page.text, page.folded_text, page.folded_title),
                    _total(explanation) if explanation else score,
                    page.published,
                    page.file_type,
                    not page.noarchive,
                    slot in self._pinned,
                    list(islice(links, len(some))),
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
        for group in filter_groups(query.filters):
            if not any(mask_of(view, one, insider=True)[slot] for one in group):
                barred_by += [one.text for one in group]
        row = self._row_of(slot)
        if row is None:
            return Diagnosis(True, missing, barred_by, None, None, None)
        shown, folded, leaders = self._folding
        leader = int(leaders[folded == row][0]) if row in folded else row
        under = page_links(view, [self._ranking.slots[leader]])[0] if leader != row else None
        [result] = self._results(self._ranking, self._folding, [row], self._scorer)
        return Diagnosis(True, missing, barred_by, shown.tolist().index(leader) + 1, under, result)


def _total(explanation: dict[str, float]) -> float:
    return explanation["term"] + explanation["link"] + explanation["user"]
