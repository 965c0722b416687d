"""A page's own markup, cut down to its structure, with terms marked and details masked."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html import escape, unescape
from urllib.parse import unquote, urldefrag, urljoin

import nh3
import turbohtml

from indexer.analysis.masking import mask
from indexer.extract.html.hidden import strip_stuffing
from indexer.extract.model.document import Span

_INLINE = {"a", "abbr", "b", "cite", "code", "del", "em", "i", "ins", "kbd", "q", "s", "samp"}
_INLINE |= {"small", "span", "strong", "sub", "sup", "u", "var"}
_BLOCKS = {"blockquote", "br", "caption", "dd", "div", "dl", "dt", "figcaption", "figure", "hr"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "li", "ol", "p", "pre", "ul"}
_BLOCKS |= {"table", "tbody", "td", "tfoot", "th", "thead", "tr"}
# Shown as plain blocks: landmarks would vie with our own, and <details> would hide a match.
_BOXES = {"address", "article", "aside", "center", "details", "fieldset", "footer", "form"}
_BOXES |= {"header", "legend", "main", "nav", "section", "summary"}
_DROPPED = {"iframe", "noembed", "noscript", "script", "select", "style", "svg", "template"}
_DROPPED |= {"textarea", "title"}
_NUMBERING = {  # the attributes that say where a cell lies, and what number a clause bears
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "ol": {"start", "type", "reversed"},
    "li": {"value"},
}
_NUMBER = re.compile(r"-?[0-9]{0,6}|[aAiI]")
_UNSHOWN = "data-unshown"
_FOLDED_CHARS = 200  # hidden prose of this length is what a "read more" button unfolds

_CLEANER = nh3.Cleaner(
    tags=_INLINE | _BLOCKS | _BOXES | {"base", "img"},
    clean_content_tags=_DROPPED,
    attributes={"*": {"id", _UNSHOWN}, "a": {"href", "name"}, "base": {"href"}, "img": {"alt"}}
    | _NUMBERING,
    url_schemes={"http", "https"},
    link_rel=None,
)
# Enough for nh3's output, in which every value is in double quotes and text holds no "<".
_TAG = re.compile(r'<(/?)(\w+)((?: [\w-]+="[^"]*")*)>')
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')
_EMPTY_LINK = re.compile(r"<a [^>]*>((?:\s|<(?!/?a\b)[^>]*>)*+)</a>")


def sanitise(html: str, url: str, find_spans: Callable[[str], Sequence[Span]]) -> str:
    """Text is marked and masked as a reader sees it, across the inline tags that split it."""
    # nh3's time grows with the square of the nesting, which turbohtml caps as browsers do.
    document = turbohtml.parse(html)
    for unquotable in document.select("[data-nosnippet]"):
        unquotable.clear()
        if unquotable.tag == "img":
            unquotable.extract()
    _drop_hidden_text(document, find_spans)
    pieces = list(_pieces(_CLEANER.clean(document.serialize()), url))
    text = mask("".join(text + gap for text, gap, _ in pieces))
    spans = find_spans(text)
    ends = [end for _, end in spans]
    parts, at = [], 0
    for piece, gap, tag in pieces:
        stop, n = at + len(piece), bisect_right(ends, at)
        while at < stop and n < len(spans) and spans[n][0] < stop:
            start, end = max(spans[n][0], at), min(spans[n][1], stop)
            parts += [escape(text[at:start]), "<mark>", escape(text[start:end]), "</mark>"]
            at, n = end, n + 1
        parts += [escape(text[at:stop]), tag]
        at = stop + len(gap)
    return _EMPTY_LINK.sub(r"\1", "".join(parts))


def _drop_hidden_text(
    document: turbohtml.Document, find_spans: Callable[[str], Sequence[Span]]
) -> None:
    """What the page hid is left out, or is set apart if it holds a term or is folded prose."""
    if (body := document.select_one("body")) is None:
        return
    hidden = strip_stuffing(document, body)
    for element in [each for each in hidden if hidden.isdisjoint(each.ancestors)]:
        prose = len("".join(element.stripped_strings))
        prose -= sum(len(link.text.strip()) for link in element.select("a"))
        if prose < _FOLDED_CHARS and not find_spans(element.text):
            element.extract()
        else:
            element.attrs[_UNSHOWN] = ""
            if element.tag not in _INLINE | _BLOCKS | _BOXES:
                element.tag = "span"


def _pieces(clean: str, url: str) -> Iterator[tuple[str, str, str]]:
    """Each run of text, the gap that a reader sees after it, and the markup that follows it."""
    tags = [(tag, _attributes(tag[3])) for tag in _TAG.finditer(clean)]
    names = {given.get(key) for _, given in tags for key in ("id", "name")}
    linked = (_fragment(url, given["href"]) for _, given in tags if "href" in given)
    places = {name: f"part-{n}" for n, name in enumerate(linked) if name and name in names}
    unplaced, base, at = dict(places), url, 0
    for tag, given in tags:
        text, at = unescape(clean[at : tag.start()]), tag.end()
        slash, name, _ = tag.groups()
        href, alt = given.get("href", ""), given.get("alt", "")
        if place := unplaced.pop(given.get("id") or given.get("name", ""), None):
            yield text, "", f'<span id="{place}"></span>'
            text = ""
        if name == "base":
            base = _resolve(base, href) or base
            yield text, "", ""
        elif name == "img" and alt.strip():
            yield text, "\n", '<span class="picture">'
            yield alt, "\n", "</span>"
        elif name == "img":
            yield text, "", ""
        elif href and (place := places.get(_fragment(url, href))):
            yield text, "", f'<a href="#{place}">'
        elif href and (target := _resolve(base, href)):
            yield text, "", f'<a href="{escape(target)}" target="_blank" rel="noreferrer nofollow">'
        else:
            opening = f"<{slash}{'div' if name in _BOXES else name}{_kept(name, given)}"
            focus = ' tabindex="0"' if name == "table" and not slash else ""  # it may scroll
            yield text, "" if name in _INLINE else "\n", f"{opening}{focus}>"
    yield unescape(clean[at:]), "", ""


def _attributes(markup: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(markup)}


def _kept(tag: str, given: dict[str, str]) -> str:
    numbering = (
        f' {name}="{value.strip()}"'
        for name, value in given.items()
        if name in _NUMBERING.get(tag, ()) and _NUMBER.fullmatch(value.strip())
    )
    return "".join(numbering) + (' class="unshown"' if _UNSHOWN in given else "")


def _fragment(url: str, href: str) -> str:
    """The name of the place that a link leads to on the page itself, if it does."""
    if "#" not in href:
        return ""
    page, fragment = urldefrag(_resolve(url, href) or "")
    return unquote(fragment) if page == url else ""


def _resolve(base: str, link: str) -> str | None:
    try:
        url = urljoin(base, link.strip())
    except ValueError:
        return None
    return mask(url) if url.startswith(("http://", "https://")) else None
