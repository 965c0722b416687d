"""Adds what OCR has read to the document whose pictures it came from."""

from collections.abc import Sequence

from indexer.base.reasons import Reason
from indexer.extract.metadata.dates import published
from indexer.extract.metadata.language import language_of
from indexer.extract.metadata.titles import opening_line
from indexer.extract.model.packed import PackedDocument
from indexer.extract.model.pages import add_pages
from indexer.extract.model.text import cut_to_limits


def with_recognized_text(
    document: PackedDocument, url: str, texts: Sequence[tuple[int, str]]
) -> PackedDocument:
    """`texts` has the page and the text of each picture. They follow the document's own text."""
    parsed = document.open()
    own = len(parsed.blocks)
    add_pages(parsed, texts)
    if parsed.problem in (Reason.SCANNED, Reason.NO_TEXT) and len(parsed.blocks) > own:
        parsed.problem = None
    cut_to_limits(parsed)
    blocks = parsed.blocks[own:]
    parsed.recognized_blocks = len(blocks)
    parsed.published = parsed.published or published(url, blocks)
    parsed.language = parsed.language or language_of(parsed.title, blocks)
    if parsed.is_untitled:
        parsed.title = opening_line(blocks) or parsed.title
    return PackedDocument.of(parsed)._replace(
        link_columns=document.link_columns,
        picture_digests=document.picture_digests,
        picture_urls=document.picture_urls,
    )
