"""The smallest DOCX and XLSX files that hold a text."""

from html import escape
from io import BytesIO
from zipfile import ZipFile, ZipInfo

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_OFFICE = "application/vnd.openxmlformats-officedocument"

CONTENT_TYPES = {
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}


def _relationship(kind: str, target: str) -> str:
    return (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{_RELATIONS}/{kind}" Target="{target}"/></Relationships>'
    )


def _package(types: dict[str, str], parts: dict[str, str]) -> bytes:
    """Zip the parts, of which the first is the main one."""
    overrides = "".join(
        f'<Override PartName="/{name}" ContentType="{type_}+xml"/>' for name, type_ in types.items()
    )
    listing = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        "_rels/.rels": _relationship("officeDocument", next(iter(parts))),
    }
    stream = BytesIO()
    with ZipFile(stream, "w") as archive:
        for name, xml in (listing | parts).items():
            archive.writestr(ZipInfo(name), f'<?xml version="1.0" encoding="UTF-8"?>{xml}')
    return stream.getvalue()


def docx(text: str) -> bytes:
    def paragraph(line: str) -> str:
        return f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>"

    def table(line: str) -> str:
        cells = "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in line.split("|"))
        return f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"

    body = "".join(table(line) if "|" in line else paragraph(line) for line in text.splitlines())
    document = (
        f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>"
    )
    name = "word/document.xml"
    return _package({name: f"{CONTENT_TYPES['docx']}.main"}, {name: document})


def xlsx(text: str) -> bytes:
    def row(number: int, line: str) -> str:
        cells = "".join(
            f'<c r="{chr(letter)}{number}" t="inlineStr"><is><t>{escape(cell)}</t></is></c>'
            for letter, cell in enumerate(line.split("|"), ord("A"))
        )
        return f'<row r="{number}">{cells}</row>'

    rows = "".join(row(number, line) for number, line in enumerate(text.splitlines(), 1))
    namespace = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
    book, sheet = "xl/workbook.xml", "xl/sheet1.xml"
    return _package(
        {book: f"{CONTENT_TYPES['xlsx']}.main", sheet: f"{_OFFICE}.spreadsheetml.worksheet"},
        {
            book: f'<workbook {namespace} xmlns:r="{_RELATIONS}"><sheets>'
            '<sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": _relationship("worksheet", "sheet1.xml"),
            sheet: f"<worksheet {namespace}><sheetData>{rows}</sheetData></worksheet>",
        },
    )


WRITERS = {"docx": docx, "xlsx": xlsx}
