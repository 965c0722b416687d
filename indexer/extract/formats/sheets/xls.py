"""Reads the binary workbooks of Excel 97 to 2003, and of WPS. See [MS-XLS]."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress

import olefile
import xlrd

from indexer.extract.formats.errors import Unreadable, blaming_the_file
from indexer.extract.formats.office import read_office
from indexer.extract.formats.sheets.cells import BUILT_IN_FORMATS, shown_number
from indexer.extract.formats.sheets.writer import SheetWriter
from indexer.extract.model.document import ParsedDocument

_HEADER, _FOOTER, _CONTINUE, _SHEET, _TEXT_BOX, _BEGIN, _END = (
    0x14,
    0x15,
    0x3C,
    0x85,
    0x1B6,
    0x809,
    0xA,
)


def read_xls(content: bytes) -> ParsedDocument:
    try:
        with blaming_the_file():
            book = xlrd.open_workbook(
                file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
    except Unreadable:
        return read_office(content, "xls")  # which forgives more, and tells locked from broken
    codes = {number: each.format_str or "" for number, each in book.format_map.items()}
    codes |= BUILT_IN_FORMATS  # xlrd knows only the American ones
    formats = {n: codes.get(style.format_key, "") for n, style in enumerate(book.xf_list)}
    writer = SheetWriter()
    for sheet in book.sheets():
        if not sheet.visibility:
            writer.write_name(sheet.name)
            for row in range(sheet.nrows):
                is_hidden = row in sheet.rowinfo_map and sheet.rowinfo_map[row].hidden
                if not is_hidden and not writer.is_full:
                    writer.write_row(_cells(sheet, row, formats))
    with suppress(Unreadable), blaming_the_file(), olefile.OleFileIO(content) as ole:
        _write_margins(writer, ole.openstream("Workbook").read())
    return writer.document()


def _cells(sheet: xlrd.sheet.Sheet, row: int, formats: dict[int, str]) -> Iterator[str]:
    for column, cell in enumerate(sheet.row(row)):
        if column in sheet.colinfo_map and sheet.colinfo_map[column].hidden:
            continue
        if cell.ctype == xlrd.XL_CELL_TEXT:
            yield cell.value
        elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            code = formats.get(cell.xf_index, "")
            yield shown_number(float(cell.value), code, bool(sheet.book.datemode))
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            yield "TRUE" if cell.value else "FALSE"


def _write_margins(writer: SheetWriter, stream: bytes) -> None:
    """Write the headers, text boxes and comments of the visible sheets. xlrd passes over them."""
    sheets = [
        struct.unpack_from("<IB", data) for kind, data in _records(stream, 0) if kind == _SHEET
    ]
    for start in {start: None for start, hidden in sheets if not hidden & 3}:
        text, length = "", 0
        for kind, data in _records(stream, start):
            if kind in (_HEADER, _FOOTER) and data:
                writer.write_header(_string(data[2:]))
            elif kind == _TEXT_BOX:
                text, (length,) = "", struct.unpack_from("<H", data, 10)
            elif kind == _CONTINUE and len(text) < length:
                text += _string(data)
                if len(text) >= length:
                    writer.write_text(text)


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Yield the records of the sheet, or of the workbook's own part, that starts here."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<2H", stream, at)
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _string(data: bytes) -> str:
    return data[1:].decode("utf-16-le" if data[0] & 1 else "latin-1", "ignore")
