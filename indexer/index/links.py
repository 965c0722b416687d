"""A page's outgoing links, packed so that millions can be ranked as arrays."""

import re
import struct
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.extract.parcel import Parcel
from indexer.extract.reading import LinkKind
from indexer.hashing import hash_bytes, hash_text

LINK = np.dtype([("target", "<i8"), ("anchor", "<u4"), ("flags", "u1")])
_RECORD = struct.Struct("<qIB")
NOFOLLOW = 1
IN_TEMPLATE = 2

_DIRECTION = re.compile(
    r"^[<«‹\s]*(?:[上下前后後]一[页頁篇条條章节節则個个步]|(?i:next|prev|previous)(?=\s*[:：]|$))[\s:：]*"
)


class PackedLinks(NamedTuple):
    """A row of `page_links`."""

    url_id: int
    digest: int
    packed: bytes
    targets: str
    anchors: str
    contexts: str


def naming_part(anchor: str) -> str:
    """Return an anchor's text without a leading "next page", which says nothing of the target."""
    return _DIRECTION.sub("", anchor, 1)


@lru_cache(1 << 15)  # most of a site's links are on many of its pages
def _packed(url: str, anchor: str, flags: int) -> bytes:
    return _RECORD.pack(hash_text(url), hash_text(anchor) & 0xFFFFFFFF | 1 if anchor else 0, flags)


def pack_links(
    url_id: int, reading: Parcel, boilerplate: Container[int] = ()
) -> PackedLinks | None:
    """`boilerplate` holds the indexes of such blocks."""
    if not (rows := reading.links()):
        return None
    page_flags, feed = NOFOLLOW * reading.nofollow, int(LinkKind.FEED)
    links: dict[tuple[str, str], tuple[int, str]] = {}
    for url, anchor, context, nofollow, kind, block in rows:
        if kind != feed:
            flags = NOFOLLOW if nofollow else page_flags
            link = (flags | IN_TEMPLATE, "") if block in boilerplate else (flags, context)
            if links.setdefault((url, anchor), link)[0] > link[0]:
                links[url, anchor] = link
    packed = b"".join([_packed(url, anchor, flags) for (url, anchor), (flags, _) in links.items()])
    return PackedLinks(
        url_id,
        hash_bytes(packed),
        packed,
        _lines([url for url, _ in links]),
        _lines([anchor for _, anchor in links]),
        _lines([context for _, context in links.values()]),
    )


def _lines(texts: list[str]) -> str:
    return "\0".join(texts).replace("\n", " ").replace("\0", "\n")
