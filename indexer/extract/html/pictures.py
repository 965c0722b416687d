"""The pictures that may be a page's text, as when a notice was scanned and pasted."""

import re
from base64 import b64decode
from contextlib import suppress

from turbohtml import Document, Element

from indexer.base.urls import MAX_URL_CHARS
from indexer.extract.html.links import LinkFinder
from indexer.extract.model.block_writer import linked_chars
from indexer.extract.model.document import Link, LinkKind, ParsedDocument, TextBlock
from indexer.extract.model.hints import BY_TAG, FURNITURE, WIDGET, named
from indexer.extract.model.pictures import large_picture
from indexer.extract.model.text import LITTLE_TEXT

MAX_SHOWN_PICTURES = 30

_WITH_FURNITURE = 5 * LITTLE_TEXT  # the characters outside links that such a page may have in all
_LEAST_SIDE = 200
_SOURCES = ("data-src", "data-original", "orisrc", "src")  # a lazy or a larger one comes first
_DECORATION = re.compile(
    r"logo|banner|icon|qrcode|erweima|avatar|loading|spinner|\.(?:svg|ico)\b", re.IGNORECASE
)
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|bmp)(?:$|\?)", re.IGNORECASE)
_PIXELS = re.compile(r"\s*(\d{1,6})(?:px)?\s*")


def add_pictures(parsed: ParsedDocument, document: Document, finder: LinkFinder) -> None:
    """Link to each picture that may be the page's text, or take it if it is in the markup."""
    if parsed.noindex or not _may_say_little(parsed.blocks):
        return
    images = filter(_may_be_content, document.select("body img"))
    for source in list(dict.fromkeys(map(_source, images)))[:MAX_SHOWN_PICTURES]:
        if source.startswith("data:"):
            with suppress(ValueError):
                parsed.pictures += large_picture(b64decode(source.partition(";base64,")[2]))
        else:
            _link(parsed, finder.resolve(source))


def _link(parsed: ParsedDocument, url: str | None) -> None:
    link = Link(url or "", kind=LinkKind.PICTURE)
    if url and len(url) <= MAX_URL_CHARS and link not in parsed.links:
        parsed.links.append(link)


def _may_say_little(blocks: list[TextBlock]) -> bool:
    """A quick test, which most pages fail within a few paragraphs."""
    size = 0
    for text, _, _, anchors in blocks:
        size += len(text) - linked_chars(anchors) if anchors else len(text)
        if size > _WITH_FURNITURE:
            return False
    return True


def _source(image: Element) -> str:
    return next(filter(None, map(image.attr, _SOURCES)), "").strip()


def _may_be_content(image: Element) -> bool:
    source = _source(image)
    if not source or (not source.startswith("data:") and _DECORATION.search(source)):
        return False
    for side in ("width", "height"):
        if (pixels := _PIXELS.fullmatch(image.attr(side) or "")) and int(pixels[1]) < _LEAST_SIDE:
            return False
    for outer in image.ancestors:
        if not isinstance(outer, Element) or outer.tag == "body":
            break
        marks = BY_TAG.get(outer.tag, 0) | named[outer.attr("class") or ""]
        if (marks | named[outer.attr("id") or ""]) & (FURNITURE | WIDGET):
            return False
        if (href := outer.attr("href")) and not _IMAGE_FILE.search(href) and href[0] != "#":
            return href.startswith("javascript:")  # else it is a button that leads to a page
    return True
