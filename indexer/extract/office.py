"""Reads PDF and office files. Imported on first use, as its libraries are large."""

import re
from collections.abc import Iterable
from contextlib import closing
from threading import Lock

import anydoc
import pypdfium2

from indexer.base.reasons import Reason
from indexer.extract.model.block_writer import BlockWriter
from indexer.extract.model.document import ParsedDocument, Style
from indexer.extract.model.text import MAX_BLOCKS, MAX_TEXT_CHARS, one_line, paragraphs

_PDFIUM = Lock()  # PDFium is not thread-safe
_PDF_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_PARAGRAPH_END = re.compile(r"(?<=[。！？.!?]) ?\n")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")  # all that a locked DOCX shows
_HEADINGS = {1: Style.H1, 2: Style.H2}
_OFFICE_PROBLEMS: dict[type[Exception], Reason] = {
    anydoc.EncryptedError: Reason.ENCRYPTED,
    anydoc.ResourceLimitError: Reason.READ_MEMORY,
}


def read_pdf(content: bytes) -> ParsedDocument:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as pdf:
            title = one_line(pdf.get_metadata_value("Title"))
            text = _pdf_text(pdf)
    except pypdfium2.PdfiumError as error:
        return ParsedDocument(
            problem=Reason.ENCRYPTED if error.err_code in _PDF_LOCKED else Reason.BROKEN
        )
    # A PDF has lines, not paragraphs: only one that ends a sentence is sure to end no word.
    blocks = [block._replace(text=block.text.strip()) for block in paragraphs(text)]
    return ParsedDocument(title, blocks, problem=None if blocks else Reason.SCANNED)


def _pdf_text(pdf: pypdfium2.PdfDocument) -> str:
    pages: list[str] = []
    size = 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as text:
            pages.append(text.get_text_range().strip())
        size += len(pages[-1])
        if size > 2 * MAX_TEXT_CHARS:
            break
    return _PARAGRAPH_END.sub("\n\n", "\n".join(pages).replace("\r\n", "\n"))


def office_format(content: bytes) -> str | None:
    """Return the family that the bytes belong to: "doc", "docx", "xlsx", "odt" and so on."""
    return anydoc.format_from_bytes(content)


def read_office(content: bytes) -> ParsedDocument:
    try:
        document = anydoc.to_document(content)
    except anydoc.ConvertError as error:
        if _ENCRYPTED_STREAM in content:
            return ParsedDocument(problem=Reason.ENCRYPTED)
        return ParsedDocument(problem=_OFFICE_PROBLEMS.get(type(error), Reason.BROKEN))
    writer = BlockWriter()
    _write_blocks(writer, document.blocks)
    for note in document.notes:
        _write_blocks(writer, note.blocks)
    if writer.blocks:
        return ParsedDocument(blocks=writer.blocks)
    return ParsedDocument(problem=Reason.SCANNED if document.assets else Reason.NO_TEXT)


def _write_blocks(writer: BlockWriter, blocks: Iterable[anydoc.Block]) -> None:
    for block in blocks:
        if len(writer.blocks) > MAX_BLOCKS:
            return
        if content := block.content:
            writer.style = _HEADINGS.get(block.level, Style.H3) if block.level else Style.BODY
            _write_inlines(writer, content)
        elif text := block.text:
            writer.verbatim = True
            writer.add(text)
        elif table := block.table:
            for cell in (slot.cell for row in table.grid for slot in row):
                _write_blocks(writer, cell.blocks if cell else ())
        elif listing := block.list:
            for item in listing.items:
                _write_blocks(writer, item.blocks)
        else:
            _write_blocks(writer, block.blocks or ())
        writer.end_block()
        writer.style, writer.bold, writer.verbatim = Style.BODY, False, False


def _write_inlines(writer: BlockWriter, inlines: Iterable[anydoc.Inline]) -> None:
    for inline in inlines:
        if text := inline.text:
            writer.bold = bool(inline.style and inline.style.bold)
            writer.add(text)
        elif inline.kind == "line_break":
            writer.break_line()
        else:
            _write_inlines(writer, inline.content or ())
