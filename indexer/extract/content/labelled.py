"""All that the index takes from a page, once the page is labelled in the light of its site."""

import marshal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import compress, count
from operator import xor
from typing import Any, NamedTuple, Self

from indexer.analysis.fields import Field, Passage
from indexer.base.hashing import hash_each, pack_hashes, read_hashes
from indexer.extract.content.classifier import content_text, label_in_site
from indexer.extract.metadata.titles import best_title
from indexer.extract.model.document import Label, ParsedDocument, Template, TextBlock
from indexer.extract.model.packed import PLAIN_MARSHAL, LinkRow, PackedDocument
from indexer.extract.model.packed_links import PackedLinks, pack_links

_IS = [bytes(number == label for number in range(256)) for label in Label]


def _digest(template: Template, hashes: Iterable[int]) -> int:
    """Sum up which of a page's blocks are in a template. Labels depend on nothing else of it."""
    return reduce(xor, _as_set(template.packed).intersection(hashes), 0)


@lru_cache(64)
def _as_set(packed: bytes) -> frozenset[int]:
    return frozenset(read_hashes(packed))


def block_hashes(packed_document: PackedDocument) -> list[int]:
    """Return the hash of the title, and then of each block."""
    return hash_each([b"<title>" + packed_document.title.encode(), *packed_document.block_texts()])


def in_place(blocks: Iterable[TextBlock], place: Field) -> list[Passage]:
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
        cls,
        packed_document: PackedDocument,
        parsed: ParsedDocument,
        links: Sequence[LinkRow],
        template: Template,
    ) -> Self:
        """Take a page both packed and open, and its links."""
        hashes = block_hashes(packed_document) if packed_document.has_layout else [0]
        has_common_title, *is_repeated = map(_as_set(template.packed).__contains__, hashes)
        labels = label_in_site(parsed, is_repeated)
        title, text = best_title(parsed, labels, has_common_title), content_text(parsed, labels)
        packed_labels = bytes(labels)
        is_content, is_doubtful, is_boilerplate = map(packed_labels.translate, _IS)
        content = compress(zip(parsed.blocks, packed_document.styles, strict=True), is_content)
        passages: list[Passage] = [(title, int(Field.TITLE), (), ())]
        passages += [(words, style, bold, spans) for (words, _, bold, spans), style in content]
        if not packed_document.has_layout:
            return cls(
                title, text, passages, pack_links(links, packed_document.nofollow), packed_labels
            )
        passages += in_place(compress(parsed.blocks, is_doubtful), Field.DOUBTFUL)
        return cls(
            title,
            text,
            passages,
            pack_links(links, packed_document.nofollow, set(compress(count(), is_boilerplate))),
            packed_labels,
            pack_hashes(set(hashes)),
            list(map(template.salt.__xor__, compress(hashes[1:], is_boilerplate))),
            template.salt,
            _digest(template, hashes),
        )

    def boilerplate_blocks(
        self, packed_document: PackedDocument
    ) -> Iterable[tuple[int, TextBlock]]:
        """Return each such block with its key."""
        blocks = compress(
            packed_document.open().blocks, self.labels.translate(_IS[Label.BOILERPLATE])
        )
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
