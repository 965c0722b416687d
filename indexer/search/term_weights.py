"""Turn a term's occurrences into its weight on each page."""

import math
from collections.abc import Container, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, locate, run_starts, spread
from indexer.index.snapshot import NO_SLOT
from indexer.search import formula
from indexer.search import occurrences as found
from indexer.search.answer import Weights
from indexer.search.query import Term
from indexer.search.threads import in_parallel
from indexer.search.view import View
from indexer.text.keys import FORMAT_BITS, PLACE_BITS
from indexer.text.places import Place, weight_of_format

_LEVELS = 65_000
_ALWAYS_DETAILED = 10_000  # occurrences
_COMMON_POSTINGS = 250_000
_LIST_BYTES = 1200  # beside the contents of its arrays
_EARLY_STEP_BITS = 3
_names = count()
_IS_PROMINENT = np.isin(np.arange(256) & PLACE_BITS, (Place.TITLE, Place.H1, Place.H2, Place.H3))


class Detail(NamedTuple):
    """What only nearness and explanations need. It takes most of a list's memory."""

    positions: Array  # in the pages' own text
    title_impacts: Array | None
    anchor_impacts: Array | None


class TermList(NamedTuple):
    """The pages that hold a term. An impact is a weight in whole steps of `step_size`."""

    term: Term
    name: int  # in the caches, where it is far quicker to find than the term
    slots: Array  # ascending
    impacts: Array  # 1 more than the sum of the parts, so that 0 can mean "absent"
    rarity: float
    detail: Detail | None

    def row_of(self, slot: int) -> int | None:
        row = int(self.slots.searchsorted(np.int32(slot)))
        return row if row < len(self.slots) and self.slots[row] == slot else None

    def parts(self, row: int) -> tuple[int, int, int]:
        """Return one page's impacts from its text, its title and its anchors."""
        assert self.detail
        title, anchor = (0 if part is None else int(part[row]) for part in self.detail[1:])
        return int(self.impacts[row]) - 1 - title - anchor, title, anchor


def step_size(weights: Weights) -> float:
    return (weights.term + weights.link or 1) / _LEVELS


def rarity(pages: int, all_pages: int) -> float:
    return math.log(1 + (all_pages - pages + 0.5) / (pages + 0.5))


class _Tables(NamedTuple):
    # By mark, what an occurrence counts for:
    frequency: Array
    plain_frequency: Array
    # By slot:
    body_norm: Array
    title_norm: Array
    fullness: Array
    # By distance from the start of the page:
    earliness: Array


def _norms(lengths: Array, b: float) -> Array:
    mean = max(lengths.mean(), 1) if len(lengths) else 1
    norms: Array = (1 / (1 - b + b * lengths / mean)).astype(np.float32)
    return norms


def _tables(view: View) -> _Tables:
    return view.derived.fetch("tables", lambda: _make_tables(view))


def _make_tables(view: View) -> _Tables:
    marks = np.arange(256)
    fits = np.array([formula.ACROSS_WORDS, formula.IN_WORD, 1.0, 1.0])[
        (marks & found.FIT_BITS) >> 5
    ]
    fits *= np.where(marks & found.SYNONYM, formula.SYNONYM, 1)
    formats = np.array(weight_of_format(view.settings)) / 10
    formats[Place.WEAK_ANCHOR : Place.CONTEXT + 1] = formula.ANCHOR_WEIGHTS
    lengths = view.snapshot.by_slot("length").astype(np.float32)
    thin = max(
        min(formula.THIN_SHARE * lengths.sum() / max(len(lengths), 1), formula.THIN_UNITS), 1
    )
    title_lengths = view.snapshot.by_slot("title_length")
    distances = np.arange(64) << _EARLY_STEP_BITS
    return _Tables(
        (fits * formats[marks & FORMAT_BITS]).astype(np.float32),
        (fits * np.where(marks & PLACE_BITS < Place.DOUBTFUL, 1, 0.1)).astype(np.float32),
        _norms(lengths.clip(thin), formula.BODY_B),
        _norms(title_lengths, formula.TITLE_B),
        np.interp(lengths + title_lengths, (0.0, float(thin)), (formula.THIN_FLOOR, 1)).astype(
            np.float32
        ),
        (1 + formula.EARLY_BONUS * np.exp(-distances / formula.EARLY_UNITS)).astype(np.float32),
    )


def _saturate(frequencies: Array) -> Array:
    saturated: Array = frequencies / (frequencies + np.float32(formula.K1))
    return saturated


def _sum_by_page(slots: Array, values: Array) -> tuple[Array, Array]:
    firsts = run_starts(slots)
    if len(firsts) == len(slots):
        return slots, values
    return slots.take(firsts), np.add.reduceat(values, firsts)


def _own_weights(
    view: View, tables: _Tables, slots: Array, positions: Array, marks: Array
) -> tuple[Array, Array, Array | None]:
    """Return the pages whose own text holds the term, and its weight in their text and title."""
    if view.settings["rank.model"] == "cosine":
        pages, counts = _sum_by_page(slots, tables.plain_frequency.take(marks))
        damped = np.where(counts > 1, 1 + np.log(counts), counts)
        return pages, (damped / view.snapshot.norms[pages]).clip(0, 1), None

    frequencies = tables.frequency.take(marks)
    # Titles and headings name a page or a section, so the length of the body does not dilute them.
    prominent = _IS_PROMINENT.take(marks).nonzero()[0]
    prominent_slots, is_title = slots[prominent], marks[prominent] & PLACE_BITS == Place.TITLE
    norms = np.where(is_title, tables.title_norm[prominent_slots], np.float32(1))
    titled, title_frequencies = _sum_by_page(prominent_slots, frequencies[prominent] * norms)
    frequencies[prominent] = 0
    distances = positions - view.snapshot.starts.take(slots)
    frequencies *= tables.earliness.take(distances >> _EARLY_STEP_BITS, mode="clip")
    pages, totals = _sum_by_page(slots, frequencies)
    totals *= tables.body_norm.take(pages)
    fullness = tables.fullness.take(pages)
    titles = None
    if len(titled):
        rows = pages.searchsorted(titled)
        totals[rows] += title_frequencies
        titles = np.zeros(len(pages), np.float32)
        titles[rows] = formula.TITLE_SHARE * _saturate(title_frequencies) * fullness[rows]
    return pages, _saturate(totals) * fullness * np.float32(formula.TEXT_SHARE), titles


class _Weighed(NamedTuple):
    """A term in some of the segments."""

    # In the pages' own text:
    positions: Array
    slots: Array
    impacts: Array
    title_impacts: Array | None
    # One element for each occurrence in anchors, which may point to any page:
    anchor_slots: Array
    anchor_marks: Array


def _impacts(values: Array, weight: float, weights: Weights) -> Array:
    return (values * np.float32(weight / step_size(weights))).astype(np.uint16)


def _weigh(view: View, occurrences: found.Occurrences, weights: Weights) -> _Weighed:
    positions, marks = occurrences
    slots = view.snapshot.slots_at(positions).astype(np.intp)
    is_own = (slots != NO_SLOT) & (marks & PLACE_BITS < Place.WEAK_ANCHOR)
    anchors = slots[:0], marks[:0]
    if not is_own.all():
        is_anchor = (slots != NO_SLOT) & ~is_own
        anchors = slots[is_anchor], marks[is_anchor]
        slots, positions, marks = slots[is_own], positions[is_own], marks[is_own]
    pages, texts, titles = _own_weights(view, _tables(view), slots, positions, marks)
    impacts = _impacts(texts, weights.term, weights)
    title_impacts = None if titles is None else _impacts(titles, weights.term, weights)
    if title_impacts is not None:
        impacts += title_impacts
    return _Weighed(positions, pages.astype(np.int32), impacts, title_impacts, *anchors)


def _joined(parts: Sequence[_Weighed]) -> _Weighed:
    filled = (
        part._replace(title_impacts=np.zeros_like(part.impacts))
        if part.title_impacts is None
        else part
        for part in parts
    )
    return _Weighed._make(map(np.concatenate, zip(*filled, strict=True)))


def _with_anchors(view: View, term: Term, weighed: _Weighed, weights: Weights) -> TermList:
    positions, pages, impacts, title_impacts, anchor_slots, anchor_marks = weighed
    anchor_impacts = None
    if len(anchor_slots):
        # The words around an anchor add weight to a page that matches, but make none match.
        own, named = pages, anchor_slots[anchor_marks & PLACE_BITS != Place.CONTEXT]
        pages = np.union1d(own, named).astype(np.int32)
        own_rows = pages.searchsorted(own)
        impacts = spread(impacts, own_rows, len(pages))
        if title_impacts is not None:
            title_impacts = spread(title_impacts, own_rows, len(pages))
        rows, is_match = locate(pages, anchor_slots)
        frequencies = _tables(view).frequency[anchor_marks[is_match]]
        totals = np.bincount(rows[is_match], frequencies, len(pages))
        anchor_impacts = _impacts(formula.ANCHOR_SHARE * _saturate(totals), weights.link, weights)
        impacts += anchor_impacts
    impacts += 1
    idf = rarity(len(pages), view.snapshot.size)
    detail = Detail(positions, title_impacts, anchor_impacts)
    return TermList(term, next(_names), pages, impacts, idf, detail)


def _read(view: View, terms: Sequence[Term], weights: Weights) -> list[TermList]:
    """Read the rare terms together, and each common one in parts, side by side."""
    whole = found.Source.of(view)
    common = [term for term in terms if found.cost(view, term) > _COMMON_POSTINGS]
    rare = [term for term in terms if term not in common]
    jobs = [(whole, rare)] if rare else []
    jobs += [(part, [term]) for part in whole.parts() for term in common] if common else []
    _tables(view)  # once, not in each thread

    def weigh(job: tuple[found.Source, list[Term]]) -> list[_Weighed]:
        return [_weigh(view, occurrences, weights) for occurrences in found.find(*job)]

    parts: dict[Term, list[_Weighed]] = {term: [] for term in terms}
    for (_, some), outcomes in zip(jobs, in_parallel(weigh, jobs), strict=True):
        for term, weighed in zip(some, outcomes, strict=True):
            parts[term].append(weighed)
    return [
        _with_anchors(view, term, some[0] if len(some) == 1 else _joined(some), weights)
        for term, some in parts.items()
    ]


def term_list(view: View, term: Term, weights: Weights) -> TermList:
    return term_lists(view, [term], weights)[0]


def term_lists(
    view: View, terms: Sequence[Term], weights: Weights, detailed: Container[Term] = ()
) -> list[TermList]:
    """Return each term's list, reading those that are not cached in one go."""
    cached = [view.derived.get((term, weights)) for term in terms]
    missing = [
        term
        for term, pages in zip(terms, cached, strict=True)
        if not pages or (not pages.detail and term in detailed)
    ]
    if not missing:
        return cached
    lists, missing = dict(zip(terms, cached, strict=True)), list(dict.fromkeys(missing))
    for term, pages in zip(missing, _read(view, missing, weights), strict=True):
        if term not in detailed and pages.detail and len(pages.detail.positions) > _ALWAYS_DETAILED:
            pages = pages._replace(detail=None)
        if plainer := lists[term]:  # what was worked out from it still holds
            pages = pages._replace(name=plainer.name)
        arrays = pages.slots, pages.impacts, *(pages.detail or ())
        size = _LIST_BYTES + sum([array.nbytes for array in arrays if array is not None])
        lists[term] = view.derived.put((term, weights), pages, size)
    return [lists[term] for term in terms]
