"""One pass over a page's body that gives its blocks, the regions that hold them, and its links."""

from turbohtml import Element, Text

from indexer.extract.blocks import BlockWriter
from indexer.extract.marks import BOXED, BY_ROLE, BY_TAG, CELL, HIDDEN, PARAGRAPH, named
from indexer.extract.plain import one_line
from indexer.extract.reading import Block, Region, Style

Anchor = tuple[Element, int, int, int, int]
"""A link's element, the block and offset where its text starts, and those where it ends."""

_BLOCK, _HEADING, _PRE, _ANCHOR, _BOLD, _INLINE, _BREAK, _IMAGE, _UNSEEN = range(9)
_TAGS = {
    _BLOCK: "address article aside blockquote body button caption center dd details dialog dir div "
    "dl dt fieldset figcaption figure footer form header hgroup hr legend li main marquee menu "
    "nav object ol option p section select summary table td th tr ul",
    _HEADING: "h1 h2 h3 h4 h5 h6",
    _PRE: "pre listing xmp plaintext",
    _ANCHOR: "a area",
    _BOLD: "b strong",
    _BREAK: "br",
    _IMAGE: "img",
    _UNSEEN: "script style template noscript noembed noframes iframe svg title textarea datalist "
    "rt rp annotation input meta link source",
}
_KINDS = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_HEADINGS = {"h1": Style.H1, "h2": Style.H2}
_TITLED = frozenset(["section", *_TAGS[_HEADING].split()])


class Walk:
    """The parser nests no deeper than 512 elements, and a level here takes one stack frame."""

    def __init__(self, body: Element, hidden: set[Element]) -> None:
        self._writer = BlockWriter()
        self._hidden = hidden
        self._alts: list[str] = []  # of the images in the open block
        self._verbatim = False
        self.blocks = self._writer.blocks
        self.regions: list[Region] = []
        self.anchors: list[Anchor] = []
        self._visit(body, "body", _BLOCK)
        if self.blocks and not self.regions:
            self.regions.append((0, len(self.blocks), 0))

    def _visit(self, element: Element, tag: str, kind: int) -> None:
        writer, blocks = self._writer, self.blocks
        parts = writer.parts
        if kind <= _PRE and (parts or self._alts):
            self._end_block()
        first = len(blocks)
        if kind:
            start = writer.length
            outer = writer.style, writer.bold, writer.linked, self._verbatim
            if kind == _ANCHOR:
                writer.linked = element.attr("href") is not None
            elif kind == _BOLD:
                writer.bold = True
            elif kind == _HEADING and element not in self._hidden:
                writer.style = _HEADINGS.get(tag, Style.H3)
            elif kind == _PRE:
                self._verbatim = True

        for child in element:
            if type(child) is Text:
                if self._verbatim:
                    writer.add_verbatim(child.data)
                elif not (data := child.data).isspace() or parts:
                    writer.add(data)
            elif type(child) is Element:
                child_kind = _KINDS.get(child_tag := child.tag, _INLINE)
                if child_kind < _BREAK:
                    if len(child) or child_kind < _BOLD:  # an empty inline element is an icon
                        self._visit(child, child_tag, child_kind)
                elif child_kind == _BREAK:
                    writer.break_line()
                elif child_kind == _IMAGE and (alt := child.attr("alt")):
                    self._alts.append(alt)

        if kind <= _PRE and (parts or self._alts):
            self._end_block()
        end = len(blocks)
        if kind:
            if kind == _ANCHOR and writer.linked:
                self.anchors.append((element, first, start, end, writer.length))
            writer.style, writer.bold, writer.linked, self._verbatim = outer
        if end > first and (kind <= _PRE or not start):
            self._add_region(element, tag, first, end)

    def _end_block(self) -> None:
        self._writer.end_block()
        if self._alts:
            alts = filter(None, map(one_line, self._alts))
            self.blocks += [Block(alt, Style.ALT) for alt in alts]
            self._alts.clear()

    def _add_region(self, element: Element, tag: str, first: int, end: int) -> None:
        """Wrappers around the same blocks are one region, and an unmarked lone block is none."""
        marks = BY_TAG.get(tag, 0)
        if (count := len(element.attrs)) and tag != "body":
            if classes := element.attr("class"):
                marks |= named[classes]
            if count > 1 or not classes:
                # The id of a section or a heading is made from its title: it names a topic.
                if (name := element.attr("id")) and tag not in _TITLED:
                    marks |= named[name]
                if role := element.attr("role"):
                    marks |= BY_ROLE.get(role, 0)
            if element in self._hidden:
                marks |= HIDDEN
        regions = self.regions
        if regions and (last := regions[-1])[0] == first and last[1] == end:
            regions[-1] = (first, end, marks | last[2] | (BOXED if last[2] & PARAGRAPH else 0))
        elif end - first > 1 or marks & ~CELL:
            regions.append((first, end, marks))
