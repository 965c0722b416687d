"""A page's links: anchors, frames, feeds, embedded documents and pagers written by script."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from turbohtml import Document

from indexer.base.urls import Base, resolve
from indexer.extract.html.anchor_text import ANCHOR_CHARS, Anchor
from indexer.extract.model.document import DOCUMENT_EXTENSIONS, Link, LinkKind, make_row
from indexer.extract.model.memo import Memo
from indexer.extract.model.text import one_line

MAX_LINKS = 50_000
MAX_PAGER_PAGES = 5_000

_EXTENSION = rf"\.(?:{DOCUMENT_EXTENSIONS})"
_DOCUMENT = re.compile(rf"{_EXTENSION}(?:$|[?#])", re.IGNORECASE)
_DOCUMENT_END = re.compile(rf"""{_EXTENSION}(?:\?[^"'\s<>]{{0,500}})?(?=\\?["'])""", re.IGNORECASE)
_NOT_A_PATH = re.compile(r"[<>{}*,;|\n]|^[.\s]\w+$|^\s")
_VIEWER_FILE = re.compile(r"[?&]file=([^&#]+)")
_PAGER = re.compile(
    r"""createPageHTML\(\s*["']?(\d{1,9})["']?\s*,\s*["']?\d+["']?\s*,"""
    r"""\s*["']([\w-]+)["']\s*,\s*["'](\w+)["']"""
)
_SOURCES = "frame[src], iframe[src], embed[src], object[data], [pdfsrc], noframes, noscript"


@lru_cache(16)
def _links_from_root(origin: str, encoding: str) -> Memo[str | None]:
    """Most links are a site's own menus, which lead to the same places from every page."""
    return Memo(Base(origin, encoding).resolve, 4096)


class LinkFinder(Base):
    __slots__ = ("links",)

    def __init__(self, base: str, encoding: str) -> None:
        super().__init__(base, encoding)
        self.links: list[Link] = []

    def add_anchors(self, anchors: list[Anchor], block_count: int) -> None:
        links, known = self.links, _links_from_root(self._origin, self._encoding)
        kind = LinkKind.ANCHOR
        for href, text, context, nofollow, block in anchors[:MAX_LINKS]:
            if url := known[href] if href[:1] == "/" else self.resolve(href):
                block = block if block < block_count else -1
                links.append(make_row(Link, (url, text, context, nofollow, kind, block)))

    def add_embedded(self, document: Document) -> None:
        for element in document.select(_SOURCES):
            attr = element.attr
            title = one_line(attr("title") or "", ANCHOR_CHARS)
            source = attr("pdfsrc") or attr("src") or attr("data") or ""
            if element.tag in ("noframes", "noscript"):
                for anchor in element.select("a[href]"):
                    self.add(anchor.attr("href") or "", LinkKind.ANCHOR, one_line(anchor.text))
            elif (viewed := _VIEWER_FILE.search(source)) and _DOCUMENT.search(viewed[1]):
                self._add_viewed(source, viewed[1], title)
            elif attr("pdfsrc") or _DOCUMENT.search(source) or attr("type") == "application/pdf":
                self.add(source, LinkKind.EMBED, title)
            elif element.tag in ("frame", "iframe"):
                self.add(source, LinkKind.FRAME, title)
        for feed in document.select("link[rel~=alternate i][type][href]"):
            if (feed.attr("type") or "").lower() in ("application/rss+xml", "application/atom+xml"):
                self.add(feed.attr("href") or "", LinkKind.FEED)

    def add_scripted(self, script: str) -> None:
        for path in dict.fromkeys(_document_strings(script)):
            self.add(path, LinkKind.EMBED)
        for count, name, extension in dict.fromkeys(_PAGER.findall(script)):
            for page in range(1, min(int(count), MAX_PAGER_PAGES)):
                if len(self.links) >= MAX_LINKS:
                    return
                self.add(f"{name}_{page}.{extension}", LinkKind.PAGER)

    def _add_viewed(self, viewer: str, file: str, title: str) -> None:
        """Add the document that a PDF.js frame shows, which is named relative to the viewer."""
        if (base := self.resolve(viewer)) and (url := resolve(base, unquote(file))):
            self.add(url, LinkKind.EMBED, title)

    def add(self, href: str, kind: LinkKind, anchor: str = "") -> None:
        if href and len(self.links) < MAX_LINKS and (url := self.resolve(href)):
            self.links.append(Link(url, anchor, kind=kind))


def _document_strings(script: str) -> Iterator[str]:
    """Yield the string literals that name a document. Their ends are far quicker to find."""
    for end in _DOCUMENT_END.finditer(script):
        before = script[max(end.start() - 500, 0) : end.start()]
        quote = max(before.rfind('"'), before.rfind("'"))
        path = (before[quote + 1 :] + end[0]).replace("\\/", "/").rstrip("\\")
        is_joined = before[:quote].rstrip().endswith("+")
        if quote >= 0 and not is_joined and not _NOT_A_PATH.search(path):
            yield path
