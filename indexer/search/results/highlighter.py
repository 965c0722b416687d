"""Mark a query's words in a text that is not in the index, such as a snapshot's."""

from collections.abc import Sequence
from html import escape

import numpy as np

from indexer.analysis.analyzer import ALIGNMENT, analyse
from indexer.analysis.fields import Field
from indexer.analysis.token_table import TokenTable
from indexer.analysis.tokenizer import Segmenter
from indexer.index.inverter import position_postings
from indexer.index.layout import character_widths
from indexer.index.local.writer import fill_units
from indexer.search.kernels.snippets import mark_text
from indexer.search.match.plan import Clause, packed_clauses
from indexer.search.query.ast import Query

Span = tuple[int, int]

MARKED_CHARACTERS = 500_000
"""Marks are sought in this much of the start of a text."""


def find_spans(text: str, query: Query, segmenter: Segmenter) -> list[Span]:
    """Return where the words stand, in order. The text is analysed just as a page's is."""
    if not query.wanted:
        return []
    analysis = analyse([[(text[:MARKED_CHARACTERS], Field.BODY, (), ())]], TokenTable(segmenter))
    lists, units = position_postings(analysis), np.zeros(analysis.starts[-1] + ALIGNMENT, np.uint32)
    fill_units(lists.keys, lists.counts, lists.values, lists.marks, units)
    clauses = [Clause(word.term._replace(in_title=())) for word in query.wanted]
    marked = mark_text(units, character_widths(analysis), *packed_clauses(clauses))
    edges = np.diff(marked, prepend=False, append=False).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def mark(text: str, spans: Sequence[Span]) -> str:
    """Return the text as escaped HTML, with the spans in <mark>."""
    pieces: list[str] = []
    start = 0
    for first, last in spans:
        pieces += (escape(text[start:first]), "<mark>", escape(text[first:last]), "</mark>")
        start = last
    return "".join([*pieces, escape(text[start:])])
