"""All that the index takes from a page, once the page is labelled in the light of its site."""

import marshal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import compress, count
from operator import xor
from typing import Any, NamedTuple, Self

from indexer.analysis.fields import Passage, Place
from indexer.base.hashing import hash_each, pack_hashes, read_hashes
from indexer.extract.content.classifier import content_text, label_in_site
from indexer.extract.metadata.titles import best_title
from indexer.extract.model.document import Block, Label, Reading, Template
from indexer.extract.model.packed import PLAIN_MARSHAL, LinkRow, Parcel
from indexer.extract.model.packed_links import PackedLinks, pack_links

_IS = [bytes(number == label for number in range(256)) for label in Label]


def _digest(template: Template, hashes: Iterable[int]) -> int:
    """Sum up which of a page's blocks are in a template. Labels depend on nothing else of it."""
    return reduce(xor, _as_set(template.packed).intersection(hashes), 0)


@lru_cache(64)
def _as_set(packed: bytes) -> frozenset[int]:
    return frozenset(read_hashes(packed))


def block_hashes(parcel: Parcel) -> list[int]:
    """Return the hash of the title, and then of each block."""
    return hash_each([b"<title>" + parcel.title.encode(), *parcel.block_texts()])


def in_place(blocks: Iterable[Block], place: Place) -> list[Passage]:
    number = int(place)
    return [(text, number, (), anchors) for text, _, _, anchors in blocks]


class Labelled(NamedTuple):
    """It holds plain values alone, which marshal can pack."""

    title: str = ""
    text: str = ""
    passages: Sequence[Passage] = ()  # what matches on this page, but for boilerplate
    links: PackedLinks | None = None
    labels: bytes = b""  # one for each block
    # Only of a page that has a layout:
    block_hashes: bytes = b""  # once each
    boilerplate: Sequence[int] = ()  # a key for each such block
    salt: int = 0
    template: int = 0  # its digest

    @classmethod
    def of(
        cls, parcel: Parcel, reading: Reading, links: Sequence[LinkRow], template: Template
    ) -> Self:
        """Take a page both packed and open, and its links."""
        hashes = block_hashes(parcel) if parcel.has_layout else [0]
        has_common_title, *is_repeated = map(_as_set(template.packed).__contains__, hashes)
        labels = label_in_site(reading, is_repeated)
        title, text = best_title(reading, labels, has_common_title), content_text(reading, labels)
        packed_labels = bytes(labels)
        is_content, is_doubtful, is_boilerplate = map(packed_labels.translate, _IS)
        content = compress(zip(reading.blocks, parcel.styles, strict=True), is_content)
        passages: list[Passage] = [(title, int(Place.TITLE), (), ())]
        passages += [(words, style, bold, spans) for (words, _, bold, spans), style in content]
        if not parcel.has_layout:
            return cls(title, text, passages, pack_links(links, parcel.nofollow), packed_labels)
        passages += in_place(compress(reading.blocks, is_doubtful), Place.DOUBTFUL)
        return cls(
            title,
            text,
            passages,
            pack_links(links, parcel.nofollow, set(compress(count(), is_boilerplate))),
            packed_labels,
            pack_hashes(set(hashes)),
            list(map(template.salt.__xor__, compress(hashes[1:], is_boilerplate))),
            template.salt,
            _digest(template, hashes),
        )

    def boilerplate_blocks(self, parcel: Parcel) -> Iterable[tuple[int, Block]]:
        """Return each such block with its key."""
        blocks = compress(parcel.open().blocks, self.labels.translate(_IS[Label.BOILERPLATE]))
        return zip(self.boilerplate, blocks, strict=True)


def parcel_with_labels(reading: Reading, template: Template | None) -> Parcel:
    """Label a page while it is open, if its site's template is known, and pack it."""
    parcel = Parcel.of(reading)
    if template is None or not parcel.has_layout or parcel.noindex:
        return parcel
    with suppress(Exception):  # the indexer then labels it, and reports what goes wrong
        fields: tuple[Any, ...] = tuple(Labelled.of(parcel, reading, reading.links, template))
        return parcel._replace(labelled=marshal.dumps(fields, PLAIN_MARSHAL))
    return parcel


def label(parcel: Parcel, template: Template) -> Labelled:
    """Use the labels that came with a page, unless its template has changed since."""
    if parcel.labelled:
        known = Labelled._make(marshal.loads(parcel.labelled))
        digest = _digest(template, read_hashes(known.block_hashes))
        if (known.salt, known.template) == (template.salt, digest):
            return known
    return Labelled.of(parcel, parcel.open(), parcel.links(), template)
