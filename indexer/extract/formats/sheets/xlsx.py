"""Reads XLSX, and the XML that Excel 2003 saves. Only the cells that a file holds are visited."""

import re
from collections.abc import Iterator

from indexer.extract.formats.office import read_office
from indexer.extract.formats.package import Package, Xml, attribute, local_name, parse_xml
from indexer.extract.formats.sheets.cells import BUILT_IN_FORMATS, shown_number
from indexer.extract.formats.sheets.writer import SheetWriter
from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.pictures import large_picture
from indexer.extract.model.text import has_little_text

_BOOK = "xl/workbook.xml"
_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read_xlsx(content: bytes) -> ParsedDocument:
    if not content.startswith(b"PK") or _BOOK not in (package := Package(content)):
        return read_office(content, "xlsx")  # a binary or a locked workbook
    parsed = _Workbook(package).read()
    if has_little_text(parsed.blocks):
        for path in package:
            parsed.pictures += large_picture(package.read(path)) if "/media/" in path else []
    return parsed


def read_excel_xml(content: bytes) -> ParsedDocument:
    writer = SheetWriter()
    for sheet in parse_xml(content).iterfind("{*}Worksheet"):
        if not sheet.findtext("{*}WorksheetOptions/{*}Visible", "").endswith("Hidden"):
            writer.write_name(attribute(sheet, "Name"))
            for row in sheet.iter("{*}Row"):
                if attribute(row, "Hidden") not in _TRUE:
                    cells = ("".join(data.itertext()) for data in row.iter("{*}Data"))
                    writer.write_row(cell.removesuffix("T00:00:00.000") for cell in cells)
    return writer.document()


class _Workbook:
    def __init__(self, package: Package) -> None:
        self._package, self._root = package, package.xml(_BOOK)
        self._parts = package.related(_BOOK)
        self._from_1904 = attribute(self._root.find("{*}workbookPr"), "date1904") in _TRUE
        self._strings: dict[str, str] = {}
        self._formats: dict[str, str] = {}  # by the number of a cell's style
        for path in self._parts.values():
            if path.endswith("sharedstrings.xml"):
                strings = map(_text, package.elements(path, "si"))
                self._strings = {str(n): text for n, text in enumerate(strings)}
            elif path.endswith("styles.xml"):
                self._formats = _formats(package.xml(path))
        self._writer = SheetWriter()

    def read(self) -> ParsedDocument:
        for sheet in self._root.iterfind("{*}sheets/{*}sheet"):
            path = self._parts.get(attribute(sheet, "id"))
            if path and sheet.get("state", "visible") == "visible":
                self._writer.write_name(sheet.get("name", ""))
                self._write_cells(path)
                self._write_notes(path)
        return self._writer.document()

    def _write_cells(self, path: str) -> None:
        hidden: list[range] = []
        for element in self._package.elements(path, "col", "row", "headerFooter"):
            if self._writer.is_full:
                return
            name, is_hidden = local_name(element), element.get("hidden") in _TRUE
            if name == "row" and not is_hidden:
                self._writer.write_row(self._cells(element, hidden))
            elif name == "col" and is_hidden:
                hidden.append(range(_integer(element.get("min")), _integer(element.get("max")) + 1))
            elif name == "headerFooter":
                for header in dict.fromkeys(each.text for each in element):
                    self._writer.write_header(header or "")

    def _cells(self, row: Xml, hidden: list[range]) -> Iterator[str]:
        for place, cell in enumerate(row, 1):
            if not len(cell):
                continue
            if hidden:
                column = _column(cell.get("r", "")) or place
                if any(column in columns for columns in hidden):
                    continue
            kind, value = cell.get("t", "n"), cell.findtext("{*}v") or ""
            if kind == "s":
                yield self._strings.get(value, "")
            elif kind == "inlineStr":
                yield _text(cell)
            elif kind == "b":
                yield "TRUE" if value in _TRUE else "FALSE"
            elif kind == "n":
                yield self._number(value, cell.get("s", "0"))
            elif kind != "e":
                yield value

    def _number(self, value: str, style: str) -> str:
        try:
            number = float(value)
        except ValueError:
            return value
        return shown_number(number, self._formats.get(style, ""), self._from_1904)

    def _write_notes(self, sheet: str) -> None:
        """Write the sheet's text boxes and comments."""
        for path in self._package.related(sheet).values():
            if re.search(r"/(?:drawing|comments?)\d*\.xml$", path):
                for text in self._package.xml(path).iter("{*}p", "{*}comment"):
                    self._writer.write_text(_text(text))


def _formats(styles: Xml) -> dict[str, str]:
    codes = BUILT_IN_FORMATS | {
        _integer(each.get("numFmtId")): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(n): codes.get(_integer(style.get("numFmtId")), "") for n, style in used}


def _text(element: Xml) -> str:
    """Join the runs of a rich text, but for their phonetic guides."""
    runs = [run.text or "" for run in element.iter("{*}t") if local_name(run.getparent()) != "rPh"]
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), "".join(runs))


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789")[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _integer(text: str | None) -> int:
    return int(text[:9]) if text and text.isdecimal() else 0
