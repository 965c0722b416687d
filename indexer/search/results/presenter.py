"""Filling in the hits of one page of results."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer.base.arrays import Array
from indexer.search.match.plan import Clause, Plan
from indexer.search.query.ast import Query, Term, Wanted
from indexer.search.rank.scorer import Scorer, weights_of_terms
from indexer.search.reader.view import View
from indexer.search.results.attachments import link_attachments
from indexer.search.results.collapse import Group
from indexer.search.results.hits import make_hits, page_links
from indexer.search.results.places import move_to_sites, place_hits
from indexer.search.types import Hit, SearchRequest


class Presenter(NamedTuple):
    view: View
    request: SearchRequest
    query: Query
    matches: Array  # the slots of all full matches
    mask: Array | None
    pinned: Sequence[int]

    def hits(self, groups: Sequence[Group], scorer: Scorer) -> list[Hit]:
        if not groups:
            return []
        view, insider = self.view, self.request.insider
        slots, scores, editions, copies = zip(*groups, strict=True)
        hits = make_hits(scorer.plan, slots, scores, scorer.passages_of(slots, "best"))
        place_hits(view, hits, slots, insider)
        if self.query.filters:
            move_to_sites(view, hits, slots, self.query.filters, insider)
        if any(editions) or any(copies):
            self._add_similar(hits, groups)
        if self.pinned or self.request.explain:
            for hit, slot in zip(hits, slots, strict=True):
                hit.pinned = slot in self.pinned
                if self.request.explain:
                    hit.explain = parts = scorer.explain(slot)
                    hit.score = parts["term"] + parts["link"] + parts["user"]
        for word in scorer.words:
            if word.term.synonyms:
                self._name_synonyms(hits, slots, word)
        if view.attachments.exist:
            visible = view.visible(insider)
            link_attachments(scorer.plan, view, hits, slots, self.matches, visible, self.mask)
        return hits

    def _add_similar(self, hits: Sequence[Hit], groups: Sequence[Group]) -> None:
        folded = [slot for group in groups for slot in (*group.editions, *group.copies)]
        links = iter(page_links(self.view, folded))
        for hit, group in zip(hits, groups, strict=True):
            if group.editions or group.copies:
                hit.similar = [next(links)._replace(is_edition=True) for _ in group.editions]
                hit.similar += [next(links) for _ in group.copies]

    def _name_synonyms(self, hits: Sequence[Hit], slots: Sequence[int], word: Wanted) -> None:
        """Say, on the pages that have a word only by a synonym, which one stood for it."""
        term = word.term
        choices = [term._replace(synonyms=()), *(Term((one,)) for one in term.synonyms)]
        weights = weights_of_terms(Plan(self.view, list(map(Clause, choices))), slots)
        for hit, met in zip(hits, weights[:, :, 2].tolist(), strict=True):
            if any(met) and not met[0]:
                hit.synonyms[term.stands_for] = term.synonym_texts[met.index(1) - 1]
