"""A page's outgoing links, packed so that millions can be ranked as arrays."""

import struct
from collections.abc import Container, Sequence
from functools import lru_cache

from indexer.base.hashing import hash_bytes, hash_text, pack_hashes
from indexer.extract.model.document import LinkKind
from indexer.extract.model.packed import LinkRow

LINK_FIELDS = [("target", "<i8"), ("anchor", "<u4"), ("flags", "u1")]
LINK_RECORD = struct.Struct("<qIB")
NOFOLLOW = 1
IN_TEMPLATE = 2
UNVOUCHED = 4  # in a comment, out of sight, or not to be quoted

PackedLinks = tuple[int, bytes, str, str, str]
"""A row of `page_links`, but for the page's id."""


def pack_links(
    rows: Sequence[LinkRow],
    follows_none: bool,
    boilerplate: Container[int] = (),
    unvouched: Container[int] = (),
) -> PackedLinks | None:
    """`boilerplate` and `unvouched` hold the indexes of such blocks."""
    if not rows:
        return None
    page_flags, feed = NOFOLLOW * follows_none, int(LinkKind.FEED)
    links: dict[tuple[str, str], tuple[int, str]] = {}
    in_template = (page_flags | IN_TEMPLATE, ""), (NOFOLLOW | IN_TEMPLATE, "")
    for url, anchor, context, nofollow, kind, block in rows:
        if kind != feed:
            if block in boilerplate:
                link = in_template[nofollow]
            else:
                link = NOFOLLOW if nofollow else page_flags, context
            if block in unvouched:
                link = link[0] | UNVOUCHED, link[1]
            if (first := links.setdefault((url, anchor), link)) is not link and first[0] > link[0]:
                links[url, anchor] = link
    urls, anchors = zip(*links, strict=True) if links else ((), ())
    flags, contexts = zip(*links.values(), strict=True) if links else ((), ())
    packed = b"".join(map(_packed, urls, anchors, flags))
    return hash_bytes(packed), packed, _lines(urls), _lines(anchors), _lines(contexts)


def content_anchors(links: PackedLinks) -> list[str]:
    """Return the texts of the links that are not in the site's template."""
    _, packed, _, anchors, _ = links
    flags = packed[LINK_RECORD.size - 1 :: LINK_RECORD.size]
    pairs = zip(anchors.split("\n"), flags, strict=False)
    return [anchor for anchor, flag in pairs if anchor and not flag & IN_TEMPLATE]


def packed_target(url: str) -> bytes:
    """Return the bytes with which each link to a URL begins."""
    return pack_hashes([hash_text(url)])


@lru_cache(1 << 12)  # most of a site's links are on many of its pages
def _packed(url: str, anchor: str, flags: int) -> bytes:
    return LINK_RECORD.pack(
        hash_text(url), hash_text(anchor) & 0xFFFFFFFF | 1 if anchor else 0, flags
    )


def _lines(texts: Sequence[str]) -> str:
    lines = "\n".join(texts)
    if lines.count("\n") < len(texts):
        return lines
    return "\n".join([text.replace("\n", " ") for text in texts])
