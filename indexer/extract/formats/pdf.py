"""Reads a PDF's text, page by page."""

from contextlib import closing
from threading import Lock

import pypdfium2

from indexer.base.reasons import Reason
from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.pages import add_pages
from indexer.extract.model.text import MAX_TEXT_CHARS, one_line

_PDFIUM = Lock()  # PDFium is not thread-safe
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


def read_pdf(content: bytes) -> ParsedDocument:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as pdf:
            parsed = ParsedDocument(one_line(pdf.get_metadata_value("Title")))
            add_pages(parsed, _page_texts(pdf))
    except pypdfium2.PdfiumError as error:
        return ParsedDocument(
            problem=Reason.ENCRYPTED if error.err_code in _LOCKED else Reason.BROKEN
        )
    parsed.problem = None if parsed.blocks else Reason.SCANNED
    return parsed


def _page_texts(pdf: pypdfium2.PdfDocument) -> list[str]:
    pages: list[str] = []
    size = 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as text:
            pages.append(text.get_text_range())
        size += len(pages[-1])
        if size > 2 * MAX_TEXT_CHARS:
            break
    return pages
