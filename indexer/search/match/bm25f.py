"""Turn a term's occurrences into its weight on each page."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.analysis.fields import Field, weight_of_format
from indexer.analysis.keys import FORMAT_BITS, PLACE_BITS
from indexer.base.arrays import Array, locate, run_starts, spread
from indexer.index.reader import NO_SLOT
from indexer.search import formula
from indexer.search.match import positions as found
from indexer.search.reader.view import View
from indexer.search.types import Weights

_LEVELS = 65_000
_EARLY_STEP_BITS = 3
_IS_PROMINENT = np.isin(np.arange(256) & PLACE_BITS, (Field.TITLE, Field.H1, Field.H2, Field.H3))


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


def tables_of(view: View) -> _Tables:
    return view.derived.fetch("tables", lambda: _make_tables(view))


def _make_tables(view: View) -> _Tables:
    marks = np.arange(256)
    fits = np.array([formula.ACROSS_WORDS, formula.IN_WORD, 1.0, 1.0])[
        (marks & found.FIT_BITS) >> 5
    ]
    fits *= np.where(marks & found.SYNONYM, formula.SYNONYM, 1)
    formats = np.array(weight_of_format(view.settings)) / 10
    formats[Field.WEAK_ANCHOR : Field.CONTEXT + 1] = formula.ANCHOR_WEIGHTS
    lengths = view.snapshot.by_slot("length").astype(np.float32)
    thin = max(
        min(formula.THIN_SHARE * lengths.sum() / max(len(lengths), 1), formula.THIN_UNITS), 1
    )
    title_lengths = view.snapshot.by_slot("title_length")
    distances = np.arange(64) << _EARLY_STEP_BITS
    return _Tables(
        (fits * formats[marks & FORMAT_BITS]).astype(np.float32),
        (fits * np.where(marks & PLACE_BITS < Field.DOUBTFUL, 1, 0.1)).astype(np.float32),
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
    prominent_slots, is_title = slots[prominent], marks[prominent] & PLACE_BITS == Field.TITLE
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


class Weighed(NamedTuple):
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


def weigh(view: View, occurrences: found.Occurrences, weights: Weights) -> Weighed:
    positions, marks = occurrences
    slots = view.snapshot.slots_at(positions).astype(np.intp)
    is_own = (slots != NO_SLOT) & (marks & PLACE_BITS < Field.WEAK_ANCHOR)
    anchors = slots[:0], marks[:0]
    if not is_own.all():
        is_anchor = (slots != NO_SLOT) & ~is_own
        anchors = slots[is_anchor], marks[is_anchor]
        slots, positions, marks = slots[is_own], positions[is_own], marks[is_own]
    pages, texts, titles = _own_weights(view, tables_of(view), slots, positions, marks)
    impacts = _impacts(texts, weights.term, weights)
    title_impacts = None if titles is None else _impacts(titles, weights.term, weights)
    if title_impacts is not None:
        impacts += title_impacts
    return Weighed(positions, pages.astype(np.int32), impacts, title_impacts, *anchors)


def joined(parts: Sequence[Weighed]) -> Weighed:
    filled = (
        part._replace(title_impacts=np.zeros_like(part.impacts))
        if part.title_impacts is None
        else part
        for part in parts
    )
    return Weighed._make(map(np.concatenate, zip(*filled, strict=True)))


def with_anchors(
    view: View, weighed: Weighed, weights: Weights
) -> tuple[Array, Array, Array | None, Array | None]:
    """Return the pages that match, their impacts, and the titles' and anchors' parts."""
    _, pages, impacts, title_impacts, anchor_slots, anchor_marks = weighed
    if not len(anchor_slots):
        return pages, impacts, title_impacts, None
    # The words around an anchor add weight to a page that matches, but make none match.
    own, named = pages, anchor_slots[anchor_marks & PLACE_BITS != Field.CONTEXT]
    pages = np.union1d(own, named).astype(np.int32)
    own_rows = pages.searchsorted(own)
    impacts = spread(impacts, own_rows, len(pages))
    if title_impacts is not None:
        title_impacts = spread(title_impacts, own_rows, len(pages))
    rows, is_match = locate(pages, anchor_slots)
    frequencies = tables_of(view).frequency[anchor_marks[is_match]]
    totals = np.bincount(rows[is_match], frequencies, len(pages))
    anchor_impacts = _impacts(formula.ANCHOR_SHARE * _saturate(totals), weights.link, weights)
    impacts += anchor_impacts
    return pages, impacts, title_impacts, anchor_impacts
