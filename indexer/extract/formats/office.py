"""Reads office files."""

from collections.abc import Iterable

import anydoc

from indexer.base.reasons import Reason
from indexer.extract.model.block_writer import BlockWriter
from indexer.extract.model.document import ParsedDocument, Style
from indexer.extract.model.text import MAX_BLOCKS

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")  # all that a locked DOCX shows
_HEADINGS = {1: Style.H1, 2: Style.H2}
_OFFICE_PROBLEMS: dict[type[Exception], Reason] = {
    anydoc.EncryptedError: Reason.ENCRYPTED,
    anydoc.ResourceLimitError: Reason.READ_MEMORY,
}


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
        return ParsedDocument(blocks=writer.blocks, row_continuations=writer.row_continuations)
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
            for row in table.grid:
                first = len(writer.blocks)
                for slot in row:
                    _write_blocks(writer, slot.cell.blocks if slot.cell else ())
                writer.end_row(first, len(row))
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
