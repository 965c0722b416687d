"""Tells hidden keyword stuffing from text that is only folded away."""

import re
import zlib
from functools import lru_cache

from turbohtml import Document, Element

from indexer.extract.marks import PANEL, named

_HIDING = (
    r"display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])"
    r"|font-size\s*:\s*(?:0(?![.\d])|[12]px)|(?:left|top|text-indent)\s*:\s*-\d{4}"
)
_HIDES = re.compile(
    rf"{_HIDING}|(?<![\w-])(?:color\s*:\s*transparent|(?:height|width)\s*:\s*[01](?:px)?\s*(?:;|$))"
)
_HIDING_RULE = re.compile(_HIDING)
_COLOURS = re.compile(r"(?<![\w-])(background(?:-color)?|color)\s*:\s*(#?\w+)\s*(?:;|$)")
_SIMPLE_SELECTOR = re.compile(r"(?:^|,)\s*\w*[.#]([\w-]+)\s*(?=,|$)")
_TERM_GAP = re.compile(r"[\s,，、|;；]+")
_SENTENCE_END = re.compile(r"[。！？]|[.!?](?:\s|$)")
_KEYWORD_LIST_TERMS = 5
_SAMPLE_CHARS = 2000
_STYLE_SHEET_CHARS = 4000  # a trick's own sheet is short; long ones are themes, and slow to scan


@lru_cache(maxsize=1024)
def _hides(style: str) -> bool:
    if _HIDES.search(style):
        return True
    colours = {name[0]: colour for name, colour in _COLOURS.findall(style)}
    return len(colours) == 2 and colours["b"] == colours["c"]


def style_hides(style: str) -> bool:
    """Whether an inline style keeps its element's text from being seen."""
    return _hides(style[:300].lower())


def names_hidden_by_sheets(document: Document) -> frozenset[str]:
    """Return the classes and ids that the page's own style sheets hide by a plain rule."""
    names: list[str] = []
    for sheet in document.iter_elements("style"):
        if len(css := sheet.text) <= _STYLE_SHEET_CHARS:
            for rule in css.partition("@media")[0].split("}"):
                selectors, _, declarations = rule.partition("{")
                if _HIDING_RULE.search(declarations):
                    names += _SIMPLE_SELECTOR.findall(selectors)
    return frozenset(names)


def is_closed_tab(element: Element, marks: int) -> bool:
    """Whether a hidden element is one of a set of panels, of which a click shows one."""
    parent = element.parent
    if marks & PANEL or element.attr("hidden") == "until-found":
        return True
    if not isinstance(parent, Element):
        return False
    if named(f"{parent.attr('class') or ''} {parent.attr('id') or ''}") & PANEL:
        return True
    if not (kind := _kind(element)):
        return False
    sibling = element.previous_sibling
    for _ in range(3):  # whitespace and a comment may stand between two panels
        if isinstance(sibling, Element):
            return _kind(sibling) == kind
        sibling = sibling.previous_sibling if sibling is not None else None
    return False


def _kind(element: Element) -> str:
    """Return what the panels of one set share: an id but for its number, or a first class."""
    name = element.attr("id") or ""
    if name[-1:].isdigit():
        return name.rstrip("0123456789")
    return (element.attr("class") or "").partition(" ")[0]


def is_stuffing(element: Element) -> bool:
    """Whether a hidden element holds a few words over and over, or a bare list of keywords."""
    if element.select_one("table, script, style") is not None:
        return False
    strings = list(element.stripped_strings)
    text = " ".join(strings)[:_SAMPLE_CHARS]
    terms = _TERM_GAP.split(text)
    data = text.encode(errors="replace")
    if len(data) > 60 and len(zlib.compress(data, 1)) < 20 + len(data) // 6:
        return True
    if len(terms) < _KEYWORD_LIST_TERMS or _SENTENCE_END.search(text):
        return False
    # A closed menu is a list of words too, but each stands in an element of its own.
    return len(set(terms)) * 3 <= len(terms) or len(strings) * 3 <= len(terms)
