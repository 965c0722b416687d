"""A parsed document, packed to pass between processes and to wait in a queue.

A page is hundreds of small objects. Packed, it is a few strings of bytes, which cost next to
nothing to send, and each of its users unpacks only the part that it needs.
"""

import marshal
from datetime import date, datetime
from itertools import compress, repeat
from typing import NamedTuple, Self

from indexer.base.reasons import Reason
from indexer.extract.model.document import (
    Genre,
    Link,
    LinkKind,
    ParsedDocument,
    Region,
    Style,
    TextBlock,
    make_row,
)

LinkRow = tuple[str, str, str, int, int, int]
"""The fields of a `Link`, with plain numbers for `nofollow` and `kind`."""

_PICTURE = LinkKind.PICTURE
_STYLES = tuple(Style)
_IS_VISIBLE = bytes(style <= Style.H3 for style in range(256))
_NO_BLOCKS = ((),) * len(TextBlock._fields)
PLAIN_MARSHAL = 2  # the last version that does not look for shared objects


class PackedDocument(NamedTuple):
    """It has a parsed document's plain fields under their own names. No text holds a NUL."""

    title: str
    published: date | None
    language: str
    file_type: str
    canonical: str | None
    refresh: str | None
    noindex: bool
    nofollow: bool
    noarchive: bool
    problem: Reason | None
    genre: Genre
    fragments: list[tuple[int, str]]
    row_continuations: list[int]
    unquotable: list[int]
    max_snippet: int | None
    expires: datetime | None
    recognized_blocks: int
    is_untitled: bool
    picture_digests: list[tuple[bytes, int]]  # each with its page
    picture_urls: list[str]
    site_name: str
    breadcrumb: list[str]
    has_layout: bool  # it is a web page, in which some text may be other than content
    characters: int
    texts: bytes  # the blocks' texts in UTF-8, parted by NULs
    styles: bytes  # one for each block
    layout: bytes
    link_columns: bytes
    labelled: bytes = b""  # see `indexer.extract.content.labelled`

    @classmethod
    def of(cls, parsed: ParsedDocument) -> Self:
        texts, styles, bold, anchors = (
            zip(*parsed.blocks, strict=True) if parsed.blocks else _NO_BLOCKS
        )
        text = "\0".join(texts)
        return cls(
            **{name: getattr(parsed, name) for name in _SHARED_FIELDS},
            picture_digests=[(picture.digest, picture.page) for picture in parsed.pictures],
            picture_urls=[link.url for link in parsed.links if link.kind is _PICTURE],
            has_layout=bool(parsed.regions),
            characters=len(text),
            texts=text.encode(),
            styles=bytes(styles),
            layout=marshal.dumps((bold, anchors, parsed.regions), PLAIN_MARSHAL),
            link_columns=_pack_links(parsed.links) if parsed.links else b"",
        )

    def without_contents(self) -> "PackedDocument":
        emptied = self._replace(fragments=[], row_continuations=[], unquotable=[])
        return PackedDocument.of(emptied._parsed([], []))

    def open(self) -> ParsedDocument:
        """Return the parsed document, but for its links."""
        bold, anchors, regions = marshal.loads(self.layout)
        texts = self.texts.decode().split("\0") if self.styles else ()
        rows = zip(texts, map(_STYLES.__getitem__, self.styles), bold, anchors, strict=True)
        return self._parsed(list(map(make_row, repeat(TextBlock), rows)), regions)

    def block_texts(self) -> list[bytes]:
        return self.texts.split(b"\0") if self.styles else []

    def lines(self) -> bytes:
        """Return all the text, a block to a line."""
        return self.texts.replace(b"\0", b"\n")

    def visible_text(self) -> bytes:
        """Return what a browser shows, a block to a line."""
        is_visible = self.styles.translate(_IS_VISIBLE)
        if 0 not in is_visible:
            return self.lines()
        return b"\n".join(compress(self.block_texts(), is_visible))

    def links(self) -> list[LinkRow]:
        if not self.link_columns:
            return []
        urls, anchors, contexts, *numbers = marshal.loads(self.link_columns)
        texts = urls.split("\0"), anchors.split("\0"), contexts.split("\0")
        return list(zip(*texts, *numbers, strict=True))

    def _parsed(self, blocks: list[TextBlock], regions: list[Region]) -> ParsedDocument:
        shared = {name: getattr(self, name) for name in _SHARED_FIELDS}
        return ParsedDocument(blocks=blocks, regions=regions, **shared)


_SHARED_FIELDS = [name for name in PackedDocument._fields if name in ParsedDocument.__annotations__]


def _pack_links(links: list[Link]) -> bytes:
    urls, anchors, contexts, nofollows, kinds, blocks = zip(*links, strict=True)
    texts = "\0".join(urls), "\0".join(anchors), "\0".join(contexts)
    return marshal.dumps((*texts, bytes(nofollows), bytes(kinds), blocks), PLAIN_MARSHAL)
