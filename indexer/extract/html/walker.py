"""One pass over a page's body that gives its blocks, the regions that hold them, and its links."""

from bisect import bisect_left
from operator import itemgetter
from typing import NamedTuple

from turbohtml import Element, Text

from indexer.extract.html.anchor_text import Anchor, Sighting, describe
from indexer.extract.model.block_writer import BlockWriter
from indexer.extract.model.document import Region, Style, TextBlock
from indexer.extract.model.hints import BOXED, BY_ROLE, BY_TAG, CELL, HIDDEN, PARAGRAPH, named

_BLOCK, _HEADING, _MENU, _PRE, _ANCHOR, _INLINE, _BOLD, _BREAK, _IMAGE, _UNSEEN = range(10)
_TAGS = {
    _BLOCK: "address article aside blockquote button center dd details dialog dir div "
    "dl fieldset figcaption figure form header hgroup hr legend li main marquee menu "
    "object ol option p section summary table td th tr ul",
    _HEADING: "h1 h2 h3 h4 h5 h6 caption dt",
    _MENU: "nav footer select",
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
_PERMALINK_SIGNS = frozenset("¶#§")
_SERIAL = "0123456789-_"  # without it, the ids of a list's entries are one name
_ENTRIES = frozenset(["li", "ul", "option"])
_TITLED = frozenset(["section", *_TAGS[_HEADING].split()])
_NAME_CHARS = 200
_KEPT_LISTS = 400
_KEPT_LIST_CHARS = 30_000
_KEPT_LIST_DEPTH = 2  # a menu may differ by page in one entry, and its submenus in none


_Target = tuple[int, int, str]
"""A place that a link can name: its block, how well it stands for that block, and its name."""


class _List(NamedTuple):
    """What a list holds. Its blocks are numbered from `first`."""

    first: int
    blocks: list[TextBlock]
    regions: list[Region]
    anchors: list[Anchor]
    targets: list[_Target]


_known_lists: dict[tuple[str, Style, bool, bool], _List] = {}


class Walk(BlockWriter):
    """The parser nests no deeper than 512 elements, and a level here takes one stack frame."""

    __slots__ = (
        "_hidden",
        "_hiding",
        "_in_menu",
        "_list_depth",
        "_marked",
        "_sightings",
        "_targets",
        "anchors",
        "regions",
        "unquotable",
    )

    def __init__(self, body: Element, hidden: set[Element]) -> None:
        super().__init__()
        self._hidden = hidden
        self._marked = set(body.select("[id], a[name], [data-nosnippet]"))
        self._hiding = {outer for element in hidden for outer in element.ancestors}
        self._targets: list[_Target] = []
        self.unquotable: list[int] = []
        self._in_menu = False
        self._list_depth = 0
        self._sightings: list[Sighting] = []  # the links that are not yet among `anchors`
        self.regions: list[Region] = []
        self.anchors: list[Anchor] = []
        self._visit(body)
        self.end_block()
        self._describe_links()
        count = len(self.blocks)
        if count and (not self.regions or self.regions[-1][:2] != (0, count)):
            self.regions.append((0, count, 0))
        if body.attr("data-nosnippet") is not None:
            self.unquotable = list(range(count))

    def fragments(self) -> list[tuple[int, str]]:
        """Return the best name of each block that has one. A name leads to its first bearer."""
        first_bearers: dict[str, _Target] = {}
        for target in self._targets:
            first_bearers.setdefault(target[2], target)
        targets = sorted(first_bearers.values(), key=itemgetter(0, 1))
        best = {block: name for block, _, name in targets}
        return [(block, name) for block, name in best.items() if block < len(self.blocks)]

    def _visit(self, parent: Element) -> None:
        """This loop is a third of the cost of a page, so the commonest kinds come first."""
        blocks, marked = self.blocks, self._marked
        for node in parent:
            if type(node) is Text:
                if not (data := node.data).isspace():
                    self.add(data)
                elif self.length:
                    if self.verbatim:
                        self.add(data)
                    elif not self.gap:
                        self.gap = " "
                continue
            if type(node) is not Element:
                continue
            tag = node.tag
            kind = _KINDS.get(tag, _INLINE)
            unquoted_from = self._note_marked(node, tag, kind) if node in marked else None
            if kind <= _PRE:
                if self.is_open:
                    self.end_block()
                first = len(blocks)
                if kind:
                    outer = self.style, self.verbatim, self._in_menu
                    if kind == _MENU:
                        self._in_menu = True
                    elif kind == _PRE:
                        self.verbatim = True
                    elif node not in self._hidden and (tag != "dt" or node.attr("id")):
                        # A term that can be linked to is a definition; other terms are labels.
                        self.style = _HEADINGS.get(tag, Style.H3)
                if tag == "ul" and self._list_depth < _KEPT_LIST_DEPTH:
                    self._visit_list(node)
                else:
                    self._visit(node)
                if self.is_open:
                    self.end_block()
                if kind:
                    self.style, self.verbatim, self._in_menu = outer
                # What a menu calls its entries changes nothing, and they are many.
                if len(blocks) > first and not (self._in_menu and tag in _ENTRIES):
                    self._add_region(node, tag, first)
                    if tag == "tr":
                        self.end_row(first, sum([type(cell) is Element for cell in node]))
            elif kind <= _BOLD:
                first, start = len(blocks), self.length
                if kind == _ANCHOR and (href := node.attr("href")) is not None:
                    was, self.linked = self.linked, True
                    if "#" not in href or node.text.strip() not in _PERMALINK_SIGNS:
                        self._visit(node)
                    self.linked = was
                    if href[:1] != "#":
                        self._sightings.append((node, href, first, start, len(blocks), self.length))
                elif kind == _BOLD:
                    was, self.bold = self.bold, True
                    self._visit(node)
                    self.bold = was
                else:
                    self._visit(node)
                if not start and len(blocks) > first:
                    self._add_region(node, tag, first)
            elif kind == _BREAK:
                self.break_line()
            elif kind == _IMAGE and (alt := node.attr("alt")):
                self.add_alt(alt)
            if unquoted_from is not None:
                self.end_block()
                inner = bisect_left(self.unquotable, unquoted_from)
                self.unquotable[inner:] = range(unquoted_from, len(blocks))

    def _note_marked(self, element: Element, tag: str, kind: int) -> int | None:
        """Note an element's name. If it may not be quoted, return its first block."""
        is_block, is_unquotable = kind <= _PRE, element.attr("data-nosnippet") is not None
        if self.is_open and (is_block or is_unquotable):
            self.end_block()
        first = len(self.blocks)
        name = element.attr("id") or (tag == "a" and element.attr("name"))
        if name and len(name) <= _NAME_CHARS and name.isprintable() and element not in self._hidden:
            self._targets.append((first, is_block + (tag in _TITLED), name))
        return first if is_unquotable else None

    def _visit_list(self, element: Element) -> None:
        """Recall a list that an earlier page had too. A site's menus are most of its markup."""
        is_plain = not (self.linked or self.verbatim or element in self._hiding)
        if not is_plain or len(markup := element.inner_html) > _KEPT_LIST_CHARS:
            self._list_depth += _KEPT_LIST_DEPTH
            self._visit(element)
            self._list_depth -= _KEPT_LIST_DEPTH
            return
        self._describe_links()
        first, key = len(self.blocks), (markup, self.style, self.bold, self._in_menu)
        if known := _known_lists.get(key):
            shift = first - known.first
            self.blocks += known.blocks
            self.regions += [(a + shift, b + shift, marks) for a, b, marks in known.regions]
            self.anchors += [(a, b, c, d, block + shift) for a, b, c, d, block in known.anchors]
            self._targets += [(block + shift, rank, name) for block, rank, name in known.targets]
            return
        noted = len(self.unquotable), len(self.row_continuations)
        regions, anchors, targets = len(self.regions), len(self.anchors), len(self._targets)
        self._list_depth += 1
        self._visit(element)
        self._list_depth -= 1
        self.end_block()
        self._describe_links()
        if noted != (len(self.unquotable), len(self.row_continuations)):
            return
        if len(_known_lists) >= _KEPT_LISTS:
            _known_lists.clear()
        _known_lists[key] = _List(
            first,
            self.blocks[first:],
            self.regions[regions:],
            self.anchors[anchors:],
            self._targets[targets:],
        )

    def _describe_links(self) -> None:
        self.anchors += describe(self._sightings, self.blocks)
        self._sightings.clear()

    def _add_region(self, element: Element, tag: str, first: int) -> None:
        """Wrappers around the same blocks are one region, and an unmarked lone block is none."""
        marks = BY_TAG.get(tag, 0)
        if count := len(element.attrs):
            if classes := element.attr("class"):
                marks |= named[classes]
            if count > 1 or not classes:
                # The id of a section or a heading is made from its title: it names a topic.
                if (name := element.attr("id")) and tag not in _TITLED:
                    marks |= named[name.rstrip(_SERIAL)]
                if role := element.attr("role"):
                    marks |= BY_ROLE.get(role, 0)
            if element in self._hidden:
                marks |= HIDDEN
        end = len(self.blocks)
        regions = self.regions
        if regions and (last := regions[-1])[0] == first and last[1] == end:
            if last[2] & PARAGRAPH:
                marks |= BOXED
            if marks:
                regions[-1] = (first, end, marks | last[2])
        elif end - first > 1 or (marks and marks != CELL):
            regions.append((first, end, marks))
