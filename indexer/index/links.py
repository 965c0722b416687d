"""A page's outgoing links, packed so that millions can be ranked as arrays."""

import re
import struct
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from indexer.extract.reading import LinkKind
from indexer.hashing import hash_text
from indexer.index.drafts import Draft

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


def pack_links(draft: Draft) -> PackedLinks:
    page_flags, feed = NOFOLLOW * draft.reading.nofollow, LinkKind.FEED
    links: dict[tuple[str, str], tuple[int, str]] = {}
    for url, anchor, context, nofollow, kind, block in draft.reading.links:
        if kind is not feed:
            flags = NOFOLLOW if nofollow else page_flags
            link = (flags | IN_TEMPLATE, "") if block in draft.boilerplate else (flags, context)
            if links.setdefault((url, anchor), link)[0] > link[0]:
                links[url, anchor] = link
    packed = b"".join([_packed(url, anchor, flags) for (url, anchor), (flags, _) in links.items()])
    return PackedLinks(
        draft.url_id,
        xxh3_64_intdigest(packed) >> 1,
        packed,
        _lines([url for url, _ in links]),
        _lines([anchor for _, anchor in links]),
        _lines([context for _, context in links.values()]),
    )


def _lines(texts: list[str]) -> str:
    return "\0".join(texts).replace("\n", " ").replace("\0", "\n")
