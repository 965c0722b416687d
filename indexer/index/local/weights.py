"""A term's weight on a whole page, by BM25F or as a cosine. docs/ranking.md has the formulas.

A local copy holds it for every key. Searches work it out for terms of several keys.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from indexer.analysis.analyzer import ALIGNMENT_BITS
from indexer.analysis.fields import FORMATS, Field, weight_of_format
from indexer.analysis.keys import EDGE_AFTER, EDGE_BEFORE, FORMAT_BITS, PLACE_BITS
from indexer.base.arrays import Array
from indexer.index import page_formula as formula
from indexer.index.local.compiled import Record, compiled, prefetch
from indexer.index.local.format import (
    ANY_CHARACTER,
    CODE_SHIFT,
    DOC_SHIFT,
    STRONG,
    UNIT_ASIDE,
    WEIGHT_LEVELS,
)
from indexer.index.segments import Entries

WEIGHING = np.dtype(
    [
        ("formats", "<f4", FORMATS),  # what one occurrence counts for
        ("in_word", "<f4"),
        ("across_words", "<f4"),
        ("aside", "<f4"),
        ("k1", "<f4"),
        ("heads_share", "<f4"),
        ("early_bonus", "<f4"),
        ("early_units", "<f4"),
        ("is_cosine", "<i4"),
    ],
    align=True,
)
NORM = np.dtype([("start", "<i4"), ("end", "<i4"), ("body", "<f4"), ("title", "<f4")], align=True)
"""A doc's positions, and what its occurrences are multiplied by for its length."""

_H1, _H3, _TITLE = int(Field.H1), int(Field.H3), int(Field.TITLE)
_WEAK_ANCHOR, _CONTEXT = int(Field.WEAK_ANCHOR), int(Field.CONTEXT)
_AHEAD = 12


def weighing_of(settings: Mapping[str, Any]) -> Array:
    """Return one WEIGHING."""
    weighing = np.zeros(1, WEIGHING)
    formats = np.array(weight_of_format(settings)) / 10
    if is_cosine := settings["rank.model"] == "cosine":
        formats = np.where(np.arange(FORMATS) & PLACE_BITS < Field.DOUBTFUL, 1, 0.1)
    formats[Field.WEAK_ANCHOR : Field.CONTEXT + 1] = formula.ANCHOR_WEIGHTS
    weighing["formats"], weighing["is_cosine"] = formats, is_cosine
    for name in ("in_word", "across_words", "aside", "k1", "heads_share", "early_units"):
        weighing[name] = getattr(formula, name.upper())
    weighing["early_bonus"] = 0 if is_cosine else formula.EARLY_BONUS
    return weighing


def norms_of(entries: Entries | Array, weighing: Array) -> Array:
    """Return a NORM for each of a segment's entries."""
    norms = np.zeros(len(entries), NORM)
    norms["end"] = entries["span"].cumsum()
    norms["start"] = norms["end"] - entries["span"]
    if weighing["is_cosine"]:
        norms["body"] = 1 / entries["norm"].clip(1)
    else:
        lengths = entries["length"] + formula.SHORT_UNITS
        norms["body"] = (formula.USUAL_UNITS / lengths) ** formula.LENGTH_POWER
        titles = entries["title_length"].clip(1)
        norms["title"] = (formula.USUAL_TITLE_UNITS / titles) ** formula.TITLE_POWER
    return norms


@compiled
def format_weight(unit: int, weighing: Record) -> float:
    weight: float = weighing.formats[unit & FORMAT_BITS] + 0.0
    return weight * (weighing.aside if unit & UNIT_ASIDE else 1)


@compiled
def frequency_at(units: Array, start: int, width: int, weighing: Record) -> float:
    """Return what the occurrence on these units counts for, by its format and its fit."""
    first: int = units[start]
    frequency = format_weight(first + 0, weighing)
    if first & EDGE_BEFORE and units[start + width - 1] & EDGE_AFTER:
        return frequency
    edges = 0
    for position in range(start, start + width - 1):
        edges |= units[position] & EDGE_AFTER
    is_han = first >> CODE_SHIFT <= ANY_CHARACTER  # the c of c++ is no part of that word's meaning
    fit: float = weighing.in_word if is_han and not edges else weighing.across_words
    return frequency * fit


@compiled
def weigh_docs(
    starts: Array,
    width: int,
    units: Array,
    doc_at: Array,
    norms: Array,
    weighing: Record,
    elements: Array,
) -> int:
    """Turn a term's ascending occurrences into list elements, and return their number."""
    count = n = 0
    while n < len(starts):
        doc = doc_at[starts[n] >> ALIGNMENT_BITS]
        norm, field = norms[doc], 0
        body = heads = 0.0
        strong = 0
        while n < len(starts) and doc_at[starts[n] >> ALIGNMENT_BITS] == doc:
            if n + _AHEAD < len(starts):
                prefetch(units.ctypes.data + 4 * starts[n + _AHEAD])
                prefetch(doc_at.ctypes.data + 4 * (starts[n + _AHEAD] >> ALIGNMENT_BITS))
            start, n = starts[n], n + 1
            frequency = frequency_at(units, start, width, weighing)
            field = units[start] & PLACE_BITS
            if field != _CONTEXT and not units[start] & UNIT_ASIDE:
                strong = STRONG
            if field >= _WEAK_ANCHOR or weighing.is_cosine:
                body += frequency
            elif field == _TITLE:
                heads += frequency * norm.title
            elif _H1 <= field <= _H3:  # it names a section, so the page's length is no matter
                heads += frequency
            else:
                early = weighing.early_units / (weighing.early_units + start - norm.start)
                body += frequency * (1 + weighing.early_bonus * early) * norm.body
        if field >= _WEAK_ANCHOR:
            weight = body / (body + weighing.k1)
        elif weighing.is_cosine:
            weight = min((1 + math.log(body) if body > 1 else body) * norm.body, 1)
        else:
            weight = (1 - weighing.heads_share) * (body + heads) / (body + heads + weighing.k1)
            weight += weighing.heads_share * heads / (heads + weighing.k1)
        level = max(int(math.sqrt(weight) * WEIGHT_LEVELS + 0.5), 1)
        elements[count] = doc << DOC_SHIFT | level << 1 | strong
        count += 1
    return count
