"""Reads the files of word processors and presentation programs."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import anydoc

from indexer.base.reasons import Reason
from indexer.extract.formats import word_binary, word_xml
from indexer.extract.formats.errors import Unreadable
from indexer.extract.formats.numbering import Level, Numbering, plain_label
from indexer.extract.formats.package import Package
from indexer.extract.model.block_writer import BlockWriter
from indexer.extract.model.document import ParsedDocument, Style
from indexer.extract.model.pages import is_page_number
from indexer.extract.model.pictures import large_picture
from indexer.extract.model.text import MAX_BLOCKS, has_little_text

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")  # all that a locked DOCX shows
_HEADINGS = {1: Style.H1, 2: Style.H2}
_PROBLEMS: dict[type[Exception], Reason] = {
    anydoc.EncryptedError: Reason.ENCRYPTED,
    anydoc.ResourceLimitError: Reason.READ_MEMORY,
}
_MARGIN_READERS = {"doc": word_binary.read_margins, "docx": word_xml.read_margins}
_SLIDE = re.compile(r"ppt/slides/[^/]+\.xml")
_SLIDE_TITLE_CHARS = 30


def read_office(content: bytes, file_format: str) -> ParsedDocument:
    try:
        document = anydoc.to_document(content)
    except anydoc.ConvertError as error:
        problem = _PROBLEMS.get(type(error), Reason.BROKEN)
        raise Unreadable(Reason.ENCRYPTED if _ENCRYPTED_STREAM in content else problem) from error
    margins: list[str] = []
    levels: list[Level] = []
    if file_format in _MARGIN_READERS:
        with suppress(Unreadable):  # the body is worth having without them
            margins, levels = _MARGIN_READERS[file_format](content)

    writer = _Writer(Numbering(levels))
    writer.write(document.blocks)
    for note in document.notes:
        writer.write(note.blocks)
    writer.write_margins(margins)
    parsed = ParsedDocument(blocks=writer.blocks, row_continuations=writer.row_continuations)
    if not parsed.blocks and document.assets:
        parsed.problem = Reason.SCANNED
    if has_little_text(parsed.blocks):
        parsed.pictures = [each for asset in document.assets for each in large_picture(asset.data)]
    elif file_format == "pptx":
        with suppress(Unreadable):
            for picture in _pictures_of_bare_slides(Package(content)):
                parsed.pictures += large_picture(picture)
    return parsed


def _pictures_of_bare_slides(package: Package) -> Iterable[bytes]:
    paths = [
        target
        for slide in filter(_SLIDE.fullmatch, package)
        if len("".join(package.xml(slide).itertext("{*}t", with_tail=False))) < _SLIDE_TITLE_CHARS
        for target in package.related(slide).values()
        if "/media/image" in target
    ]
    return map(package.read, dict.fromkeys(paths))


class _Writer(BlockWriter):
    def __init__(self, numbering: Numbering) -> None:
        super().__init__()
        self._numbering = numbering

    def write(self, blocks: Iterable[anydoc.Block], depth: int = 0) -> None:
        """`depth` is the number of lists around the blocks."""
        for block in blocks:
            if len(self.blocks) > MAX_BLOCKS:
                return
            if (content := block.content) and block.level:
                self._write_heading(content, block.level)
            elif content:
                self._write_inlines(content)
            elif text := block.text:
                self.verbatim = True
                self.add(text)
            elif table := block.table:
                for row in table.grid:
                    first = len(self.blocks)
                    for slot in row:
                        self.write(slot.cell.blocks if slot.cell else ())
                    self.end_row(first, len(row))
            elif listing := block.list:
                for number, item in enumerate(listing.items, listing.start):
                    self.end_block()
                    label = item.marker_label or plain_label(listing.marker, number)
                    self.add(f"{self._numbering.as_shown(label, depth)} ")
                    self.write(item.blocks, depth + 1)
            else:
                self.write(block.blocks or (), depth)
            self.end_block()
            self.style, self.bold, self.verbatim = Style.BODY, False, False

    def write_margins(self, paragraphs: Iterable[str]) -> None:
        """Each section repeats its header, which is worth one block."""
        for paragraph in dict.fromkeys(paragraphs):
            if not is_page_number(paragraph.strip()):
                self.add(paragraph)
                self.end_block()

    def _write_heading(self, inlines: Sequence[anydoc.Inline], level: int) -> None:
        self.style = _HEADINGS.get(level, Style.H3)
        if (label := inlines[0].text) and label.endswith(" "):  # as an automatic number does
            self.add(self._numbering.as_shown(label, level - 1))
            inlines = inlines[1:]
        self._write_inlines(inlines)

    def _write_inlines(self, inlines: Iterable[anydoc.Inline]) -> None:
        for inline in inlines:
            if text := inline.text:
                self.bold = bool(inline.style and inline.style.bold)
                self.add(text)
            elif inline.kind == "line_break":
                self.break_line()
            else:
                self._write_inlines(inline.content or ())
