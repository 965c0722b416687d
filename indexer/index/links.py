"""A page's outgoing links, packed so that millions can be ranked as arrays."""

import re
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from indexer.extract.reading import Label, LinkKind
from indexer.hashing import hash_text
from indexer.index.drafts import Draft

LINK = np.dtype([("target", "<i8"), ("anchor", "<u4"), ("flags", "u1")])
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


def pack_links(draft: Draft) -> PackedLinks:
    reading, labels = draft.reading, draft.labels
    links: dict[tuple[str, str], tuple[int, str]] = {}
    for url, anchor, context, nofollow, kind, block in reading.links:
        if kind is LinkKind.FEED:
            continue
        flags = NOFOLLOW if nofollow or reading.nofollow else 0
        if 0 <= block < len(labels) and labels[block] is Label.BOILERPLATE:
            flags, context = flags | IN_TEMPLATE, ""
        earlier = links.get((url, anchor))
        if earlier is None or flags < earlier[0]:
            links[url, anchor] = flags, context
    records = [
        (hash_text(url), hash_text(anchor) & 0xFFFFFFFF | 1 if anchor else 0, flags)
        for (url, anchor), (flags, _) in links.items()
    ]
    packed = np.array(records, LINK).tobytes()
    return PackedLinks(
        draft.url_id,
        xxh3_64_intdigest(packed) >> 1,
        packed,
        "\n".join([url for url, _ in links]),
        "\n".join([anchor.replace("\n", " ") for _, anchor in links]),
        "\n".join([context.replace("\n", " ") for _, context in links.values()]),
    )
