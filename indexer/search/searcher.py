"""The one way in to search, for the page, the API and the terminal."""

import time
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from functools import partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote_plus

import numpy as np

from indexer.analysis.abbreviations import Abbreviation
from indexer.analysis.folding import fold
from indexer.analysis.masking import mask
from indexer.analysis.tokenizer import segmenter_for
from indexer.base.arrays import Array
from indexer.index.reader import NO_SLOT
from indexer.search.execution import Execution
from indexer.search.match.conjunction import find_matches
from indexer.search.match.facets import facets
from indexer.search.query.ast import pin_key, query_key
from indexer.search.rank.clicks import Clicks, user_weights
from indexer.search.reader.manager import ViewManager
from indexer.search.reader.view import View
from indexer.search.results.highlighter import Span, find_spans, mark
from indexer.search.results.places import ColumnSize, largest_columns, place_links
from indexer.search.suggest import autocomplete, moderation, related
from indexer.search.suggest.dictionary import are_lists_overdue, renew_lists, word_list
from indexer.search.suggest.evidence import Evidence, parse_for
from indexer.search.suggest.related_pages import related_pages
from indexer.search.suggest.spelling import correct
from indexer.search.types import (
    MAX_QUERY_BYTES,
    MAX_SIZE,
    SORTS,
    BadQuery,
    Diagnosis,
    Facets,
    Hit,
    PageLink,
    SearchRequest,
    SearchResponse,
)
from indexer.store.database import Database
from indexer.store.settings import Settings

_RESULT_BYTES = 2000
_ASKED_ONCE = object()
_ALL_SITES = 1000  # as many as a form can offer


def _check(request: SearchRequest) -> None:
    text = request.query
    could_be_long = len(text) > MAX_QUERY_BYTES // 12
    if (
        could_be_long
        and len(quote_plus(text[: MAX_QUERY_BYTES + 1], errors="replace")) > MAX_QUERY_BYTES
    ):
        raise BadQuery("the query is over %(limit)s bytes once URL-encoded", limit=MAX_QUERY_BYTES)
    if not 1 <= request.size <= MAX_SIZE:
        raise BadQuery("size must be from 1 to %(limit)s", limit=MAX_SIZE)
    if request.page < 1:
        raise BadQuery("page must be 1 or more")
    if request.sort not in SORTS:
        raise BadQuery(
            "%(name)s must be one of %(choices)s.", name="sort", choices=", ".join(SORTS)
        )


def _visible_slot(view: View, page_id: int, insider: bool) -> int | None:
    slot = int(view.index.slots_of_pages([min(max(page_id, 0), 1 << 40)])[0])
    visible = view.visible(insider)
    return slot if slot != NO_SLOT and (visible is None or visible[slot]) else None


class _Choices(NamedTuple):
    """What people have chosen for a query: the operator's pins, and visitors' clicks."""

    pinned_urls: Sequence[str] = ()
    clicks: tuple[Array, Array] | None = None
    clicks_version: Hashable = None


def _work_out(view: View, request: SearchRequest, choices: _Choices) -> SearchResponse:
    execution = Execution(view, request, choices.pinned_urls, choices.clicks)
    answer = execution.answer()
    if found := correct(view, request.query, execution.query, answer.total, request.insider):
        answer.correction, answer.is_correction_clear = found
    return answer


def _prepare(view: View) -> None:
    """Work out the arrays, and load the code, that the first searches on a view would."""
    view.mapped.prefault()
    host = next(filter(None, view.addresses.hosts[0]), "-")
    for query in (f"site:{host}", "搜索 引擎 2026"):
        Execution(view, SearchRequest(query, facets=True)).answer()


class Searcher:
    """Thread-safe. It follows the index and the settings by itself."""

    def __init__(self, database: Database, processes: int = 1) -> None:
        """`processes` is how many searchers share the `search.memory_mb` setting."""
        self._views = ViewManager(database, processes)
        self._clicks = Clicks()

    @property
    def settings(self) -> Settings:
        return self._views.read(lambda view: view.settings)

    def warm_up(self) -> None:
        """Load the index and the dictionaries now, and later changes in the background."""
        self._views.read(_prepare)
        self._views.refresh_in_background(_prepare, renew_lists)
        self.search(SearchRequest("搜锁 serch", insider=True))  # corrections need the most tables
        self.suggest("sou", insider=True)

    def close(self) -> None:
        """End what `warm_up` began."""
        self._views.close()

    def search(self, request: SearchRequest) -> SearchResponse:
        started = time.perf_counter()
        _check(request)
        answer = self._views.read(lambda view: self._with_cards(view, request))
        answer.took_ms = round(1000 * (time.perf_counter() - started), 3)
        return answer

    def _with_cards(self, view: View, request: SearchRequest) -> SearchResponse:
        """Cards go by the date, so they are no part of a cached answer."""
        answer = self._answer(view, request)
        if request.page == 1:
            answer.cards = view.cards.matching(request.query, request.insider)
        return answer

    def _answer(self, view: View, request: SearchRequest) -> SearchResponse:
        choices = self._choices(view, request.query)
        if view.settings["search.cached_answers"] != "on":
            return _work_out(view, request, choices)
        name = request, choices.clicks_version, are_lists_overdue(view)
        if isinstance(kept := view.derived.get(name), SearchResponse):
            return copy(kept)  # each caller gets its own time
        answer = _work_out(view, request, choices)
        if kept is None:  # most queries never come again, and keeping an answer costs 7% of it
            view.derived.put(name, _ASKED_ONCE, 4 * len(request.query))
        else:
            listed = sum([1 + len(r.similar) // 4 for r in answer.results + answer.partial])
            size = _RESULT_BYTES * (1 + listed) * (1 + 2 * request.explain)
            view.derived.put(name, copy(answer), size)
        return answer

    def _choices(self, view: View, query: str) -> _Choices:
        """What was chosen for some words holds under any filter too."""
        if not (view.pins or self._views.last_click):
            return _Choices()
        keys = [query_key(query)]
        if ":" in keys[0]:
            keys.append(query_key(autocomplete.split_filters(query)[1]))
        pinned = next(filter(None, (view.pins.get(pin_key(key)) for key in keys)), ())
        for key in reversed(keys):
            if version := self._clicks.version(view, key, self._views.last_click):
                clicks = view.derived.fetch((key, version), partial(user_weights, view, key))
                return _Choices(pinned, clicks, version)
        return _Choices(pinned)

    def facets(self, query: str, insider: bool) -> Facets:
        """Count a query's matches without ranking them. An empty query counts every page."""
        _check(SearchRequest(query))

        def count(view: View) -> Facets:
            if query.strip():
                found = find_matches(view, parse_for(view, query, insider), insider)
                return facets(view, found.slots, insider)
            return facets(view, view.visible_slots(insider), insider, _ALL_SITES)

        return self._views.read(
            lambda view: view.derived.fetch(("facets", query, insider), lambda: count(view))
        )

    def site_names(self, operands: Iterable[str], insider: bool) -> dict[str, str]:
        """Name each of these values of `site:`."""
        wanted = [*operands]
        return self._views.read(
            lambda view: {one: view.site_names(insider).of_operand(one) for one in wanted}
        )

    def largest_columns(self) -> list[ColumnSize]:
        return self._views.read(largest_columns)

    def page_count(self, insider: bool) -> int:
        def count(view: View) -> int:
            visible = view.visible(insider)
            return view.index.size if visible is None else int(np.count_nonzero(visible))

        return self._views.read(count)

    def is_visible(self, page_id: int, insider: bool) -> bool:
        return self._views.read(lambda view: _visible_slot(view, page_id, insider) is not None)

    def suggest(self, prefix: str, insider: bool) -> list[str]:
        return self._views.read(lambda view: autocomplete.suggest(view, prefix, insider))

    def common_searches(self, insider: bool) -> list[str]:
        return self._views.read(lambda view: autocomplete.common_searches(view, insider))

    def popular_queries(self, limit: int) -> list[moderation.Verdict]:
        return self._views.read(lambda view: moderation.verdicts(view, limit))

    def abbreviations(self, holding: str, insider: bool, limit: int) -> list[Abbreviation]:
        def find(view: View) -> list[Abbreviation]:
            says = Evidence(view, insider).says
            return [*islice(word_list(view).abbreviations.holding(fold(holding), says), limit)]

        return self._views.read(find)

    def related_searches(
        self, query: str, insider: bool, hits: Sequence[Hit] | None = None
    ) -> list[str]:
        """`hits` are the query's results, if the caller has them."""
        if hits is None:
            hits = self.search(SearchRequest(query, insider=insider)).results
        return self._views.read(lambda view: related.related_searches(view, query, hits, insider))

    def related_pages(self, page_id: int, insider: bool) -> list[PageLink]:
        def find(view: View) -> list[PageLink]:
            slot = _visible_slot(view, page_id, insider)
            found = [] if slot is None else related_pages(view, slot, insider)
            return place_links(view, found, insider)

        return self._views.read(find)

    def diagnose(self, page_id: int, query: str) -> Diagnosis:
        request = SearchRequest(query, explain=True, insider=True)
        _check(request)

        def diagnose(view: View) -> Diagnosis:
            slot = _visible_slot(view, page_id, insider=True)
            if slot is None:
                return Diagnosis(False, [], [], None, None, None)
            pinned_urls, clicks, _ = self._choices(view, query)
            return Execution(view, request, pinned_urls, clicks).diagnose(slot)

        return self._views.read(diagnose)

    def spans(self, text: str, query: str) -> list[Span]:
        """Return where the query's terms stand in any text."""
        parsed = self._views.read(lambda view: parse_for(view, query, insider=False))
        return find_spans(text, parsed, segmenter_for(self.settings))

    def mark(self, text: str, query: str) -> str:
        """Return any text as escaped HTML, with ID numbers masked and the terms marked."""
        masked = mask(text).replace("\0", " ")
        return mark(masked, self.spans(masked, query))
