"""A page's outgoing links, packed so that millions can be ranked as arrays."""

import struct
from collections.abc import Container, Sequence
from functools import lru_cache

from indexer.extract.parcel import LinkRow
from indexer.extract.reading import LinkKind
from indexer.hashing import hash_bytes, hash_text

LINK_FIELDS = [("target", "<i8"), ("anchor", "<u4"), ("flags", "u1")]
_RECORD = struct.Struct("<qIB")
NOFOLLOW = 1
IN_TEMPLATE = 2

PackedLinks = tuple[int, bytes, str, str, str]
"""A row of `page_links`, but for the page's id."""


@lru_cache(1 << 12)  # most of a site's links are on many of its pages
def _packed(url: str, anchor: str, flags: int) -> bytes:
    return _RECORD.pack(hash_text(url), hash_text(anchor) & 0xFFFFFFFF | 1 if anchor else 0, flags)


def pack_links(
    rows: Sequence[LinkRow], follows_none: bool, boilerplate: Container[int] = ()
) -> PackedLinks | None:
    """`boilerplate` holds the indexes of such blocks."""
    if not rows:
        return None
    page_flags, feed = NOFOLLOW * follows_none, int(LinkKind.FEED)
    links: dict[tuple[str, str], tuple[int, str]] = {}
    for url, anchor, context, nofollow, kind, block in rows:
        if kind != feed:
            flags = NOFOLLOW if nofollow else page_flags
            link = (flags | IN_TEMPLATE, "") if block in boilerplate else (flags, context)
            if links.setdefault((url, anchor), link)[0] > link[0]:
                links[url, anchor] = link
    packed = b"".join([_packed(url, anchor, flags) for (url, anchor), (flags, _) in links.items()])
    return (
        hash_bytes(packed),
        packed,
        _lines([url for url, _ in links]),
        _lines([anchor for _, anchor in links]),
        _lines([context for _, context in links.values()]),
    )


def _lines(texts: list[str]) -> str:
    return "\0".join(texts).replace("\n", " ").replace("\0", "\n")
