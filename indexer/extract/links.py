"""A page's links: anchors, frames, feeds, embedded documents and pagers written by script."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from turbohtml import Document, Element

from indexer.extract.memo import Memo
from indexer.extract.plain import one_line
from indexer.extract.reading import Block, Link, LinkKind, Style
from indexer.extract.urls import Base, resolve
from indexer.extract.walk import Anchor

MAX_LINKS = 50_000
MAX_PAGER_PAGES = 5_000
_ANCHOR_CHARS = 200
_CONTEXT_CHARS = 24  # on each side

_NOFOLLOW = re.compile(r"\b(?:nofollow|ugc|sponsored)\b", re.IGNORECASE)
_is_nofollow = Memo(lambda rel: bool(_NOFOLLOW.search(rel)), 256)
_ALT = Style.ALT
_EXTENSION = r"\.(?:pdf|docx?|wps|xlsx?|pptx?)"
_DOCUMENT = re.compile(rf"{_EXTENSION}(?:$|[?#])", re.IGNORECASE)
_DOCUMENT_END = re.compile(rf"""{_EXTENSION}(?:\?[^"'\s<>]{{0,500}})?(?=\\?["'])""", re.IGNORECASE)
_NOT_A_PATH = re.compile(r"[<>{}*,;|\n]|^[.\s]\w+$|^\s")
_VIEWER_FILE = re.compile(r"[?&]file=([^&#]+)")
_PAGER = re.compile(
    r"""createPageHTML\(\s*["']?(\d{1,9})["']?\s*,\s*["']?\d+["']?\s*,"""
    r"""\s*["']([\w-]+)["']\s*,\s*["'](\w+)["']"""
)
_SOURCES = "frame[src], iframe[src], embed[src], object[data], [pdfsrc], noframes, noscript"


class LinkFinder(Base):
    __slots__ = ("links",)

    def __init__(self, base: str, encoding: str) -> None:
        super().__init__(base, encoding)
        self.links: list[Link] = []

    def add_anchors(self, anchors: list[Anchor], blocks: list[Block]) -> None:
        links, count = self.links, len(blocks)
        make, kind = tuple.__new__, LinkKind.ANCHOR  # a third of the cost of `Link(...)`
        for element, href, block, start, last_block, end in anchors[:MAX_LINKS]:
            if (href and href[0] == "#") or not (url := self.resolve(href)):
                continue
            text = context = ""
            if block != last_block:
                parts = [each[0] for each in blocks[block:last_block] if each[1] != _ALT]
                if end:
                    parts.append(blocks[last_block][0][:end])
                text = one_line(" ".join(parts)[start:], _ANCHOR_CHARS)
            elif end > start:
                text = whole = blocks[block][0]
                if end - start < len(whole):
                    text = whole[start:end].lstrip()
                    before = whole[start - _CONTEXT_CHARS if start > _CONTEXT_CHARS else 0 : start]
                    context = " ".join(f"{before} {whole[end : end + _CONTEXT_CHARS]}".split())
                if "\n" in text or len(text) > _ANCHOR_CHARS:
                    text = text[:_ANCHOR_CHARS].replace("\n", " ")
            if not text or (text[-1] in ".…" and text.endswith(("...", "…"))):
                text = _label(element) or text
            rel = element.attr("rel")
            nofollow = _is_nofollow[rel] if rel else False
            block = block if block < count else -1
            links.append(make(Link, (url, text, context, nofollow, kind, block)))

    def add_embedded(self, document: Document) -> None:
        for element in document.select(_SOURCES):
            attr = element.attr
            title = one_line(attr("title") or "", _ANCHOR_CHARS)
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


def _label(anchor: Element) -> str:
    """Return what stands for a link's text. Lists cut long titles short, and keep them here."""
    label = anchor.attr("title") or anchor.attr("alt")
    if not label and (image := next(anchor.iter_elements("img"), None)) is not None:
        label = image.attr("alt")
    return one_line(label, _ANCHOR_CHARS) if label else ""


def _document_strings(script: str) -> Iterator[str]:
    """Yield the string literals that name a document. Their ends are far quicker to find."""
    for end in _DOCUMENT_END.finditer(script):
        before = script[max(end.start() - 500, 0) : end.start()]
        quote = max(before.rfind('"'), before.rfind("'"))
        path = (before[quote + 1 :] + end[0]).replace("\\/", "/").rstrip("\\")
        is_joined = before[:quote].rstrip().endswith("+")
        if quote >= 0 and not is_joined and not _NOT_A_PATH.search(path):
            yield path
