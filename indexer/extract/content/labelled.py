"""All that the index takes from a page, once the page is labelled in the light of its site."""

import marshal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import compress, count
from operator import xor
from typing import Any, NamedTuple, Self

from indexer.analysis.fields import Field, FieldText
from indexer.base.hashing import hash_each, pack_hashes, read_hashes
from indexer.extract.content.classifier import label_in_site
from indexer.extract.content.indexed_blocks import indexed_blocks
from indexer.extract.metadata.own_title import split_title, title_ends
from indexer.extract.metadata.titles import best_title
from indexer.extract.model.document import Label, ParsedDocument, Region, Template, TextBlock
from indexer.extract.model.hints import COMMENTS, FURNITURE, HIDDEN
from indexer.extract.model.packed import PLAIN_MARSHAL, LinkRow, PackedDocument
from indexer.extract.model.packed_links import PackedLinks, pack_links

_IS_BOILERPLATE = bytes(number == Label.BOILERPLATE for number in range(256))


def _digest(template: Template, hashes: Iterable[int]) -> int:
    """Sum up which of a page's blocks are in a template. Labels depend on nothing else of it."""
    return reduce(xor, _as_set(template.packed).intersection(hashes), 0)


@lru_cache(64)
def _as_set(packed: bytes) -> frozenset[int]:
    return frozenset(read_hashes(packed))


def block_hashes(packed: PackedDocument) -> list[int]:
    """Return the hash of the title, of its first and its last part, and then of each block."""
    first, last = title_ends(packed.title)
    titles = f"<title>{packed.title}", f"<first>{first}", f"<last>{last}"
    return hash_each([*map(str.encode, titles), *packed.block_texts()])


def in_place(blocks: Iterable[TextBlock], place: Field) -> list[FieldText]:
    number = int(place)
    return [(text, number, (), anchors) for text, _, _, anchors in blocks]


def _unvouched(parsed: ParsedDocument) -> set[int]:
    """Return the blocks whose links others may have planted, or that may not be quoted."""
    blocks = set(parsed.unquotable)
    if doubtful := [region for region in parsed.regions if region[2] & (COMMENTS | HIDDEN)]:
        menus = _blocks_in(parsed.regions, FURNITURE)  # which open on a click
        blocks |= _blocks_in(doubtful, COMMENTS) | (_blocks_in(doubtful, HIDDEN) - menus)
    return blocks


def _blocks_in(regions: Iterable[Region], mark: int) -> set[int]:
    return set().union(*(range(first, end) for first, end, marks in regions if marks & mark))


class Labelled(NamedTuple):
    """It holds plain values alone, which marshal can pack."""

    title: str = ""
    text: str = ""
    # See `IndexedBlocks`:
    blocks: Sequence[FieldText] = ()
    flags: bytes = b""
    fragments: str = ""
    links: PackedLinks | None = None
    labels: bytes = b""  # one for each block
    # Only of a page that has a layout:
    block_hashes: bytes = b""  # once each
    boilerplate: Sequence[int] = ()  # a key for each such block
    salt: int = 0
    template: int = 0  # its digest

    @classmethod
    def of(
        cls,
        packed_document: PackedDocument,
        parsed: ParsedDocument,
        links: Sequence[LinkRow],
        template: Template,
    ) -> Self:
        """Take a page both packed and open, and its links."""
        hashes = block_hashes(packed_document) if packed_document.has_layout else [0, 0, 0]
        is_common, starts_alike, ends_alike, *is_repeated = map(
            _as_set(template.packed).__contains__, hashes
        )
        labels = label_in_site(parsed, is_repeated)
        title, site_name = best_title(parsed, labels, is_common), ""
        if packed_document.has_layout and title == parsed.title:
            headings = {block.text for block in parsed.blocks if block.style or block.bold}
            ends = starts_alike and not is_common, ends_alike and not is_common
            title, site_name = split_title(title, ends, headings)
        blocks, flags, text, fragments = indexed_blocks(parsed, labels, title, site_name)
        own = title, text, blocks, flags, fragments
        packed_labels = bytes(labels)
        if not packed_document.has_layout:
            return cls(*own, pack_links(links, packed_document.nofollow), packed_labels)
        is_boilerplate = packed_labels.translate(_IS_BOILERPLATE)
        return cls(
            *own,
            pack_links(
                links,
                packed_document.nofollow,
                set(compress(count(), is_boilerplate)),
                _unvouched(parsed),
            ),
            packed_labels,
            pack_hashes(set(hashes)),
            list(map(template.salt.__xor__, compress(hashes[3:], is_boilerplate))),
            template.salt,
            _digest(template, hashes),
        )

    def boilerplate_blocks(
        self, packed_document: PackedDocument
    ) -> Iterable[tuple[int, TextBlock]]:
        """Return each such block with its key."""
        blocks = compress(packed_document.open().blocks, self.labels.translate(_IS_BOILERPLATE))
        return zip(self.boilerplate, blocks, strict=True)


def packed_document_with_labels(
    parsed: ParsedDocument, template: Template | None
) -> PackedDocument:
    """Label a page while it is open, if its site's template is known, and pack it."""
    packed_document = PackedDocument.of(parsed)
    if template is None or not packed_document.has_layout or packed_document.noindex:
        return packed_document
    with suppress(Exception):  # the indexer then labels it, and reports what goes wrong
        fields: tuple[Any, ...] = tuple(
            Labelled.of(packed_document, parsed, parsed.links, template)
        )
        return packed_document._replace(labelled=marshal.dumps(fields, PLAIN_MARSHAL))
    return packed_document


def label(packed_document: PackedDocument, template: Template) -> Labelled:
    """Use the labels that came with a page, unless its template has changed since."""
    if packed_document.labelled:
        known = Labelled._make(marshal.loads(packed_document.labelled))
        digest = _digest(template, read_hashes(known.block_hashes))
        if (known.salt, known.template) == (template.salt, digest):
            return known
    return Labelled.of(packed_document, packed_document.open(), packed_document.links(), template)
