"""One pass over a page's body that gives its blocks, the regions that hold them, and its links."""

from typing import NamedTuple

from turbohtml import Element, Text

from indexer.extract import hidden
from indexer.extract.blocks import BlockWriter
from indexer.extract.marks import BOXED, BY_ROLE, BY_TAG, CELL, HIDDEN, PARAGRAPH, named
from indexer.extract.plain import one_line
from indexer.extract.reading import Block, Region, Style

_INLINE, _BLOCK, _ANCHOR, _BOLD, _HEADING, _PRE, _BREAK, _IMAGE, _UNSEEN = range(9)
_TAGS = {
    _BLOCK: "address article aside blockquote body button caption center dd details dialog dir div "
    "dl dt fieldset figcaption figure footer form header hgroup hr legend li main marquee menu "
    "nav object ol option p section select summary table td th tr ul",
    _ANCHOR: "a area",
    _BOLD: "b strong",
    _HEADING: "h1 h2 h3 h4 h5 h6",
    _PRE: "pre listing xmp plaintext",
    _BREAK: "br",
    _IMAGE: "img",
    _UNSEEN: "script style template noscript noembed noframes iframe svg title textarea datalist "
    "rt rp annotation input meta link source",
}
_KINDS = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_HEADINGS = {"h1": Style.H1, "h2": Style.H2}


class Anchor(NamedTuple):
    """A link's element, and where its text starts and ends as (block, offset)."""

    element: Element
    block: int
    start: int
    last_block: int
    end: int


class Walk:
    """The parser nests no deeper than 512 elements, and a level here takes one stack frame."""

    def __init__(self, body: Element, hidden_names: frozenset[str]) -> None:
        self._writer = BlockWriter()
        self._hidden_names = hidden_names
        self._alts: list[str] = []  # of the images in the open block
        self._verbatim = False
        self._unseen = False
        self.blocks = self._writer.blocks
        self.regions: list[Region] = []
        self.anchors: list[Anchor] = []
        self._visit(body, "body", _BLOCK)

    def _visit(self, element: Element, tag: str, kind: int) -> None:
        writer, blocks, attr = self._writer, self.blocks, element.attr
        marks = 0
        was_unseen = self._unseen
        if len(element.attrs) and tag != "body":
            marks = self._marks(element, kind)
            if marks & HIDDEN and not was_unseen:
                if hidden.is_stuffing(element):
                    return
                self._unseen = True

        is_block = kind in (_BLOCK, _HEADING, _PRE)
        if is_block and (writer.parts or self._alts):
            self._end_block()
        first, start = len(blocks), writer.length
        is_link = kind == _ANCHOR and attr("href") is not None
        if kind > _BLOCK:
            outer = writer.style, writer.bold, writer.linked, self._verbatim
            if is_link:
                writer.linked = True
            elif kind == _BOLD:
                writer.bold = True
            elif kind == _HEADING and not self._unseen:
                writer.style = _HEADINGS.get(tag, Style.H3)
            elif kind == _PRE:
                self._verbatim = True

        for child in element:
            if type(child) is Text:
                data = child.data
                if self._verbatim:
                    writer.add_verbatim(data)
                elif writer.parts or not data.isspace():
                    writer.add(data)
            elif type(child) is Element:
                child_tag = child.tag
                child_kind = _KINDS.get(child_tag, _INLINE)
                if child_kind < _BREAK:
                    self._visit(child, child_tag, child_kind)
                elif child_kind == _BREAK:
                    writer.break_line()
                elif child_kind == _IMAGE and (alt := child.attr("alt")):
                    self._alts.append(alt)

        if is_block and (writer.parts or self._alts):
            self._end_block()
        if kind > _BLOCK:
            writer.style, writer.bold, writer.linked, self._verbatim = outer
            if is_link:
                self.anchors.append(Anchor(element, first, start, len(blocks), writer.length))
        self._unseen = was_unseen
        if len(blocks) > first and (is_block or not start):
            self._add_region(first, len(blocks), marks | BY_TAG.get(tag, 0))

    def _marks(self, element: Element, kind: int) -> int:
        attr = element.attr
        marks = 0
        unseen = False
        if classes := attr("class"):
            marks = named(classes)
            unseen = classes in self._hidden_names
        if name := attr("id"):
            # The id of a section or a heading is made from its title, and says nothing of its use.
            if kind != _HEADING and element.tag != "section":
                marks |= named(name)
            unseen = unseen or name in self._hidden_names
        if role := attr("role"):
            marks |= BY_ROLE.get(role, 0)
        style = attr("style")
        if unseen or (style and hidden.style_hides(style)) or attr("hidden") is not None:
            return marks if hidden.is_closed_tab(element, marks) else marks | HIDDEN
        return marks

    def _end_block(self) -> None:
        self._writer.end_block()
        if self._alts:
            alts = filter(None, map(one_line, self._alts))
            self.blocks += [Block(alt, Style.ALT) for alt in alts]
            self._alts.clear()

    def _add_region(self, first: int, end: int, marks: int) -> None:
        """Wrappers around the same blocks are one region; a later unmarked lone block is none."""
        regions = self.regions
        if regions and regions[-1][0] == first and regions[-1][1] == end:
            inner = regions[-1][2]
            regions[-1] = (first, end, marks | inner | (BOXED if inner & PARAGRAPH else 0))
        elif marks & ~CELL or end - first > 1 or not first:
            regions.append((first, end, marks))
