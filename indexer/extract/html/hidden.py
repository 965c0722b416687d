"""Tells hidden keyword stuffing from text that is only folded away."""

import re
from itertools import islice

from turbohtml import Document, Element, Text

from indexer.extract.model.hints import PANEL, named
from indexer.extract.model.memo import Memo

_FOLDING = r"display:none|visibility:hidden"  # as a "show more" button hides text
_HIDING = (
    rf"{_FOLDING}|opacity:0(?![.\d])"
    r"|font-size:(?:0(?![.\d])|[12]px)|left:-\d{4}|top:-\d{4}|text-indent:-\d{4}"
)
_NO_HEIGHT = r"height:(?<!-height:)[01](?:px)?(?:;|$)"
_HIDES = re.compile(rf"{_HIDING}|color:transparent(?<!-color:transparent)|{_NO_HEIGHT}")
_FOLDS = re.compile(f"{_FOLDING}|{_NO_HEIGHT}")
_HIDING_RULE = re.compile(_HIDING)
_COLOURS = re.compile(r"(?<![\w-])(background(?:-color)?|color):(#?\w+)(?:;|$)")
_SIMPLE_SELECTOR = re.compile(r"(?:^|,)\s*\w*([.#][a-zA-Z_][\w-]*)\s*(?=,|$)", re.ASCII)
_WORD = re.compile(r"[^\W\d_]{2,}")
_TERM_GAP = re.compile(r"\s*[,，、|;；]\s*|(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff])")
_KEYWORD = re.compile(r"\w{1,16}(?:[ -]\w{1,16}){0,3}(?<!\d)")  # a citation has numbers
_LISTED_TERMS = 8
_FEW_WORDS = 8
_FILLER_CHARS = 20
_PANEL_DEPTH = 2  # a set of tabs holds a row of labels, and a box of panels
_SAMPLE_CHARS = 600
_SAMPLE_STRINGS = 30
_STYLE_SHEETS = 8
_STYLE_SHEET_CHARS = 4000  # a trick's own sheet is short; long ones are themes, and slow to scan


def strip_stuffing(document: Document, body: Element) -> set[Element]:
    """Remove hidden keyword stuffing. Return the other hidden elements, but for closed tabs."""
    unseen = [
        each
        for each in body.select("[style], [hidden]")
        if _hides[each.attr("style") or ""] or each.attr("hidden") is not None
    ]
    if selectors := _selectors_that_hide(document):
        unseen += body.select(",".join(selectors))
    hidden = set()
    for element in unseen:
        if not len(element):
            continue
        if _splits_a_number(element):
            _drop_text(element)
        elif _is_closed_tab(element):
            if _is_repetitive(element.text):
                _drop_text(element)
        elif _is_stuffing(element, selectors):
            _drop_text(element)
        else:
            hidden.add(element)
            hidden.update(element.iter_elements(("h1", "h2", "h3", "h4", "h5", "h6")))
    return hidden


def _style_hides(style: str) -> bool:
    style = style[:300].lower().replace(" ", "")
    if _HIDES.search(style):
        return True
    if "background" not in style:
        return False
    colours = {name[0]: colour for name, colour in _COLOURS.findall(style)}
    return len(colours) == 2 and colours["b"] == colours["c"]


_hides = Memo(_style_hides, 4096)


def _selectors_that_hide(document: Document) -> dict[str, str]:
    """Return the classes and ids that the page's own style sheets hide, each with its rule."""
    found: dict[str, str] = {}
    for sheet in document.select("style")[:_STYLE_SHEETS]:
        if len(css := sheet.text) <= _STYLE_SHEET_CHARS:
            css = css.partition("@media")[0].replace(": ", ":")
            for declaration in _HIDING_RULE.finditer(css):
                rule = css[: declaration.start()].rpartition("}")[2]
                for selector in _SIMPLE_SELECTOR.findall(rule.partition("{")[0]):
                    found[selector] = declaration[0]
    return found


def _splits_a_number(element: Element) -> bool:
    """Whether a few hidden characters stand among digits, which a reader sees as one number."""
    before, after = element.previous_sibling, element.next_sibling
    if not (isinstance(before, Text) and isinstance(after, Text)):
        return False
    is_among_digits = before.data[-1:].isdecimal() and after.data[:1].isdecimal()
    return is_among_digits and len(element.text) <= _FILLER_CHARS


def _is_closed_tab(element: Element) -> bool:
    """Whether a hidden element is one of a set of panels, of which a click shows one."""
    if element.attr("role") == "tabpanel" or element.attr("hidden") == "until-found":
        return True
    for each in (element, *islice(element.ancestors, _PANEL_DEPTH)):
        if isinstance(each, Element) and _is_panel(each):
            return True
    if not (kind := _kind(element)):
        return False
    # Whitespace and a comment may stand between two panels.
    before = (each for each in islice(element.previous_siblings, 3) if isinstance(each, Element))
    return any(_kind(sibling) == kind for sibling in before)


def _is_panel(element: Element) -> bool:
    return bool((named[element.attr("class") or ""] | named[element.attr("id") or ""]) & PANEL)


def _kind(element: Element) -> str:
    """Return what the panels of one set share: an id but for its number, or a first class."""
    name = element.attr("id") or ""
    if name[-1:].isdigit():
        return name.rstrip("0123456789")
    return (element.attr("class") or "").partition(" ")[0]


def _is_repetitive(text: str) -> bool:
    """Whether a text is a few words over and over, on one line."""
    text = text[:_SAMPLE_CHARS].strip()
    if len(text) < 20 or "\n" in text:
        return False
    piece = text[len(text) // 2 :][:4]
    return text.count(piece) * 12 > len(text) + 24 and any(map(str.isalpha, piece))


def _is_folded(element: Element, selectors: dict[str, str]) -> bool:
    """Whether an element is hidden in a way that a click commonly undoes."""
    styles = [rule for selector, rule in selectors.items() if element.matches(selector)]
    styles.append((element.attr("style") or "").lower().replace(" ", ""))
    return element.attr("hidden") is not None or any(map(_FOLDS.search, styles))


def _is_stuffing(element: Element, selectors: dict[str, str]) -> bool:
    """Whether a hidden element holds a few words over and over, or a bare list of keywords.

    A list that is merely folded away may as well be of names, so it stays.
    """
    strings = list(islice(element.stripped_strings, _SAMPLE_STRINGS))
    text = " ".join(strings)[:_SAMPLE_CHARS]
    if len(text) < 8:
        return False
    words = _WORD.findall(text)
    is_repeated = 0 < len(set(words)) <= min(len(words) // 3, _FEW_WORDS) or _is_repetitive(text)
    # A closed menu is a list of words too, but each stands in an element of its own.
    is_list = len(strings) * 3 <= len(words) and _is_keyword_list(text)
    if not (is_repeated or (is_list and not _is_folded(element, selectors))):
        return False
    return element.select_one("table, pre, script, style, li a") is None


def _is_keyword_list(text: str) -> bool:
    terms = [term for term in _TERM_GAP.split(text) if term]
    if len(terms) >= _LISTED_TERMS and all(map(_KEYWORD.fullmatch, terms)):
        return True
    # Spaces alone part the words of a sentence too, but that has small words among them.
    words = text.split()
    return len(words) >= 2 * _LISTED_TERMS and all(w.isalpha() and len(w) > 2 for w in words)


def _drop_text(element: Element) -> None:
    """Empty an element of all but its links, which are followed still."""
    links = element.select("a[href]")
    element.clear()
    for link in links:
        link.clear()
        element.append(link)
