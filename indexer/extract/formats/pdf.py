"""Reads a PDF's text page by page, and finds the pages that only OCR can read."""

import re
from contextlib import closing
from functools import cache, partial
from hashlib import sha256
from itertools import islice
from threading import Lock
from typing import TYPE_CHECKING

import pypdfium2
from pypdfium2 import raw

from indexer.base.reasons import Reason
from indexer.extract.formats.errors import Unreadable
from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.pages import CAPTION_CHARS, add_pages
from indexer.extract.model.pictures import MAX_PICTURES, Picture
from indexer.extract.model.text import MAX_TEXT_CHARS, one_line

if TYPE_CHECKING:
    from PIL.Image import Image

_PDFIUM = Lock()  # PDFium is not thread-safe
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_SAMPLED_CHARS = 30
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_ENGLISH = re.compile(r"\b(?:the|and|of|to|in|is|for)\b")
_OUTLINES = 30  # a page of so many shapes and no text has had its letters turned into curves
_SCAN_SHARE = 0.2  # of a page, which its pictures cover
_OBJECTS_SEEN = 2000
_DPI = 150
_LONGEST_SIDE = 5000  # in pixels


def read_pdf(content: bytes) -> ParsedDocument:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as pdf:
            return _read(pdf, content)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in _LOCKED
        raise Unreadable(Reason.ENCRYPTED if is_locked else Reason.BROKEN) from error


def _read(pdf: pypdfium2.PdfDocument, content: bytes) -> ParsedDocument:
    parsed = ParsedDocument(one_line(pdf.get_metadata_value("Title")))
    file_digest = cache(lambda: sha256(content).digest())
    texts: list[str] = []
    size = 0
    for index, page in enumerate(pdf):
        with closing(page), closing(page.get_textpage()) as characters:
            text = characters.get_text_range()
            is_gibberish = _is_gibberish(characters, text)
            is_bare = len(text.strip()) < CAPTION_CHARS
            if (is_gibberish or is_bare) and len(parsed.pictures) < MAX_PICTURES:
                digest = None if is_gibberish else _scan_digest(page)
                if not digest and (is_gibberish or (not text.strip() and _is_drawn(page))):
                    digest = sha256(b"%b %d" % (file_digest(), index)).digest()
                if digest:
                    load = partial(_render, content, index)
                    parsed.pictures.append(Picture(digest, index + 1, load))
        texts.append("" if is_gibberish else text)
        size += len(text)
        if size > 2 * MAX_TEXT_CHARS:
            break
    add_pages(parsed, list(enumerate(texts, 1)))
    parsed.problem = None if parsed.blocks else Reason.SCANNED  # found by its title, even so
    return parsed


def _is_gibberish(characters: pypdfium2.PdfTextPage, text: str) -> bool:
    """Whether the page's fonts do not say which characters they draw."""
    if len(_NO_LETTER.findall(text)) * 3 > len(text):
        return True
    count = characters.count_chars()
    sample = range(0, count, count // _SAMPLED_CHARS + 1)
    unmapped = sum(raw.FPDFText_HasUnicodeMapError(characters, at) == 1 for at in sample)
    # PDFium then takes the codes for characters, which is right for some old English fonts.
    return unmapped * 3 > len(sample) and len(_ENGLISH.findall(text)) < 3


def _scan_digest(page: pypdfium2.PdfPage) -> bytes | None:
    """Return a digest of the pictures on a page, if they cover much of it."""
    digest, area = sha256(b"%d" % page.get_rotation()), 0.0
    for picture in islice(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), _OBJECTS_SEEN):
        matrix, outer = picture.get_matrix(), picture.container
        while outer is not None:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        digest.update(bytes(picture.get_data()))
    width, height = page.get_size()
    return digest.digest() if area > _SCAN_SHARE * width * height else None


def _is_drawn(page: pypdfium2.PdfPage) -> bool:
    return any(True for _ in islice(page.get_objects(), _OUTLINES, None))


def _render(content: bytes, index: int) -> "Image":
    with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as pdf, closing(pdf[index]) as page:
        scale = min(_DPI / 72, _LONGEST_SIDE / max(page.get_size()))
        picture: Image = page.render(scale=scale).to_pil().convert("RGB")
        return picture
