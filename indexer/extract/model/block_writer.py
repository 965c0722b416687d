"""Gathers runs of text into blocks, with whitespace as a browser shows it."""

import re

from indexer.extract.model.document import Span, Style, TextBlock, make_row
from indexer.extract.model.text import one_line, storable

MAX_SPANS = 1000  # of each kind in a block; text past them is plain
_CELL_BLOCKS = 4  # a row with more than this to a cell is a page's layout, not a table's

# The ideographic space is a character to a browser: it is drawn, and never collapsed.
_COLLAPSIBLE = re.compile(r"[^\S\u3000]+")
_ALT = Style.ALT


class BlockWriter:
    """Takes text in document order. `bold`, `linked` and `style` apply to what is added next."""

    __slots__ = (
        "_alts", "_anchors", "_bolds", "_first", "_rest", "blocks", "bold", "gap", "is_open",
        "length", "linked", "row_continuations", "style", "verbatim",
    )  # fmt: skip

    def __init__(self) -> None:
        self.blocks: list[TextBlock] = []
        self.row_continuations: list[int] = []
        self.is_open = False  # whether `end_block` has anything to write
        self.length = 0  # of the open block
        self.style = Style.BODY
        self.bold = self.linked = self.verbatim = False
        self.gap = ""  # whitespace owed before the next text; dropped if none comes
        self._first = ""  # most blocks are one run of text
        self._rest: list[str] = []
        self._alts: list[str] = []
        self._bolds: tuple[Span, ...] = ()
        self._anchors: tuple[Span, ...] = ()

    def add(self, data: str) -> None:
        """Add text, whose whitespace collapses unless `verbatim` is set."""
        before = self.length
        if self.verbatim:
            data = storable(data)
            text = data.rstrip()
            after = data[len(text) :]
            if not text:
                self.gap += after
                return
            if not before:
                text = text.lstrip()
        else:
            text = data.strip()
            if "  " in text or not text.isprintable():
                words = _COLLAPSIBLE.split(text) if "\u3000" in text else text.split()
                text = storable(" ".join(words)).strip()
            if before and not self.gap and data[:1].isspace():
                self.gap = " "
            if not text:
                return
            after = " " if text is not data and data[-1].isspace() else ""
        if before:
            start = before + len(self.gap)
            self._rest.append(self.gap + text)
            self.length = end = start + len(text)
            if self.bold:
                self._bolds = _extended(self._bolds, before, start, end)
            if self.linked:
                self._anchors = _extended(self._anchors, before, start, end)
        else:
            self._first = text
            self.is_open = True
            self.length = end = len(text)
            self._bolds = ((0, end),) if self.bold else ()
            self._anchors = ((0, end),) if self.linked else ()
        self.gap = after

    def add_alt(self, alt: str) -> None:
        """Add an image's text, as a block of its own after the open one."""
        self._alts.append(one_line(alt))
        self.is_open = True

    def break_line(self) -> None:
        """Start a new line; a second break in a row starts a new block."""
        if self.gap == "\n" and self.length:
            self.end_block()
        else:
            self.gap = "\n"

    def end_block(self) -> None:
        if self.length:
            text = self._first
            if self._rest:
                text += "".join(self._rest)
                self._rest.clear()
            self.blocks.append(make_row(TextBlock, (text, self.style, self._bolds, self._anchors)))
            self.length = 0
        if self._alts:
            for alt in self._alts:
                if alt:
                    self.blocks.append(make_row(TextBlock, (alt, _ALT, (), ())))
            self._alts.clear()
        self.is_open = False

    def end_row(self, first: int, cells: int) -> None:
        """Note that the blocks from `first` on are a row of a table, unless it holds a table."""
        rows, end = self.row_continuations, len(self.blocks)
        if end - first <= cells * _CELL_BLOCKS and not (rows and rows[-1] > first):
            rows.extend(range(first + 1, end))


def linked_chars(anchors: tuple[Span, ...]) -> int:
    chars = 0
    for start, end in anchors:
        chars += end - start
    return chars


def _extended(spans: tuple[Span, ...], before: int, start: int, end: int) -> tuple[Span, ...]:
    """Add a span, joined to the last one if only whitespace lies between them."""
    if spans and spans[-1][1] == before:
        return (*spans[:-1], (spans[-1][0], end))
    return (*spans, (start, end)) if len(spans) < MAX_SPANS else spans
