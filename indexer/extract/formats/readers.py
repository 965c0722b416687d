"""The reader of each format. Imported on first use, as their libraries are large."""

from indexer.extract.formats.archive import ReadFile, read_archive
from indexer.extract.formats.file_types import ARCHIVE_TYPES
from indexer.extract.formats.ofd import read_ofd
from indexer.extract.formats.office import read_office
from indexer.extract.formats.pdf import read_pdf
from indexer.extract.formats.sheets.xls import read_xls
from indexer.extract.formats.sheets.xlsx import read_excel_xml, read_xlsx
from indexer.extract.formats.word_xml import read_word_xml
from indexer.extract.model.document import ParsedDocument

_READERS = {
    "pdf": read_pdf,
    "ofd": read_ofd,
    "xls": read_xls,
    "xlsx": read_xlsx,
    "word xml": read_word_xml,
    "excel xml": read_excel_xml,
}


def read_document(content: bytes, file_format: str, read_member: ReadFile) -> ParsedDocument:
    """Raises `Unreadable`. `read_member` reads the files of an archive."""
    if file_format in ARCHIVE_TYPES:
        return read_archive(content, read_member)
    if file_format in _READERS:
        return _READERS[file_format](content)
    return read_office(content, file_format)
