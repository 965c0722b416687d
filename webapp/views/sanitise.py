"""A page's own markup, cut down to its structure, with terms marked and details masked."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html import escape, unescape
from urllib.parse import urljoin

import nh3
import turbohtml

from indexer.analysis.masking import mask
from indexer.extract.model.document import Span

_INLINE = {"a", "abbr", "b", "cite", "code", "del", "em", "i", "ins", "kbd", "q", "s", "samp"}
_INLINE |= {"small", "strong", "sub", "sup", "u", "var"}
_BLOCKS = {"blockquote", "br", "caption", "dd", "div", "dl", "dt", "figcaption", "figure", "hr"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "li", "ol", "p", "pre", "ul"}
_BLOCKS |= {"table", "tbody", "td", "tfoot", "th", "thead", "tr"}
# Shown as plain blocks: landmarks would vie with our own, and <details> would hide a match.
_BOXES = {"address", "article", "aside", "center", "details", "fieldset", "footer", "form"}
_BOXES |= {"header", "legend", "main", "nav", "section", "summary"}
_DROPPED = {"iframe", "noembed", "noscript", "script", "select", "style", "svg", "template"}
_DROPPED |= {"textarea", "title"}
_CELL = {"colspan", "rowspan"}

_CLEANER = nh3.Cleaner(
    tags=_INLINE | _BLOCKS | _BOXES | {"base", "img"},
    clean_content_tags=_DROPPED,
    attributes={"*": set(), "a": {"href"}, "base": {"href"}, "img": {"alt"}}
    | {"td": _CELL, "th": _CELL},
    url_schemes={"http", "https"},
    link_rel=None,
)
# Enough for nh3's output, in which every value is in double quotes and text holds no "<".
_TAG = re.compile(r'<(/?)(\w+)((?: [\w-]+="[^"]*")*)>')
_EMPTY_LINK = re.compile(r"<a [^>]*>((?:\s|<(?!/?a\b)[^>]*>)*+)</a>")


def sanitise(html: str, url: str, find_spans: Callable[[str], Sequence[Span]]) -> str:
    """Text is marked and masked as a reader sees it, across the inline tags that split it."""
    # nh3's time grows with the square of the nesting, which turbohtml caps as browsers do.
    document = turbohtml.parse(html)
    for unquotable in document.select("[data-nosnippet]"):
        unquotable.clear()
        if unquotable.tag == "img":
            unquotable.extract()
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


def _pieces(clean: str, base: str) -> Iterator[tuple[str, str, str]]:
    """Each run of text, the gap that a reader sees after it, and the markup that follows it."""
    at = 0
    for tag in _TAG.finditer(clean):
        text, at = unescape(clean[at : tag.start()]), tag.end()
        slash, name, attributes = tag.groups()
        value = unescape(attributes.partition('"')[2].removesuffix('"'))
        if name == "base":
            base = _resolve(base, value) or base
            yield text, "", ""
        elif name == "img" and value.strip():
            yield text, "\n", '<span class="picture">'
            yield value, "\n", "</span>"
        elif name == "img":
            yield text, "", ""
        elif name == "a" and value and (target := _resolve(base, value)):
            yield text, "", f'<a href="{escape(target)}" target="_blank" rel="noreferrer nofollow">'
        elif name in _INLINE:
            yield text, "", f"<{slash}{name}>"
        else:
            cell = "".join(re.findall(r' \w+="\d{1,3}"', attributes))
            yield text, "\n", f"<{slash}{'div' if name in _BOXES else name}{cell}>"
    yield unescape(clean[at:]), "", ""


def _resolve(base: str, link: str) -> str | None:
    try:
        url = urljoin(base, link.strip())
    except ValueError:
        return None
    return mask(url) if url.startswith(("http://", "https://")) else None
