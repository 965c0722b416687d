"""Gathers runs of text into blocks, with whitespace as a browser shows it."""

import re

from indexer.extract.plain import storable
from indexer.extract.reading import Block, Span, Style

MAX_SPANS = 1000  # of each kind in a block; text past them is plain

# The ideographic space is a character to a browser: it is drawn, and never collapsed.
_COLLAPSIBLE = re.compile(r"[^\S\u3000]+")


class BlockWriter:
    """Takes text in document order. `bold`, `linked` and `style` apply to what is added next."""

    __slots__ = (
        "_anchors", "_bolds", "_gap", "blocks", "bold", "length", "linked", "parts", "style",
    )  # fmt: skip

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.parts: list[str] = []  # of the open block
        self.length = 0  # of the open block
        self.style = Style.BODY
        self.bold = False
        self.linked = False
        self._gap = ""  # whitespace owed before the next text; dropped if none comes
        self._bolds: tuple[Span, ...] = ()
        self._anchors: tuple[Span, ...] = ()

    def add(self, data: str) -> None:
        """Add text whose whitespace collapses."""
        text = data.strip()
        if not text.isprintable() or "  " in text:
            words = _COLLAPSIBLE.split(text) if "\u3000" in text else text.split()
            text = storable(" ".join(words)).strip()
        if not self._gap and data[:1].isspace():
            self._gap = " "
        if text:
            self._append(text)
            if data[-1].isspace():
                self._gap = " "

    def add_verbatim(self, data: str) -> None:
        """Add preformatted text."""
        data = storable(data)
        text = data.rstrip()
        if text:
            self._append(text if self.parts else text.lstrip())
        self._gap += data[len(text) :]

    def break_line(self) -> None:
        """Start a new line; a second break in a row starts a new block."""
        if self._gap == "\n":
            self.end_block()
        else:
            self._gap = "\n"

    def end_block(self) -> None:
        if not self.parts:
            return
        block = ("".join(self.parts), self.style, self._bolds, self._anchors)
        self.blocks.append(tuple.__new__(Block, block))
        self.parts.clear()
        self._bolds = self._anchors = ()
        self.length = 0

    def _append(self, text: str) -> None:
        before = start = self.length
        if self._gap:
            if before:
                self.parts.append(self._gap)
                start += len(self._gap)
            self._gap = ""
        self.parts.append(text)
        self.length = end = start + len(text)
        if self.bold:
            self._bolds = _extended(self._bolds, before, start, end) if before else ((0, end),)
        if self.linked:
            self._anchors = _extended(self._anchors, before, start, end) if before else ((0, end),)


def _extended(spans: tuple[Span, ...], before: int, start: int, end: int) -> tuple[Span, ...]:
    """Add a span, joined to the last one if only whitespace lies between them."""
    if spans and spans[-1][1] == before:
        return (*spans[:-1], (spans[-1][0], end))
    return (*spans, (start, end)) if len(spans) < MAX_SPANS else spans
