"""Reads a fetched body of any kind, known by its bytes first and its headers second."""

import json
import logging
import re
from pathlib import PurePosixPath

import orjson
from w3lib.encoding import html_to_unicode

from indexer.base.reasons import Reason
from indexer.extract.html.directives import obey_robots_headers
from indexer.extract.html.gates import is_garbled
from indexer.extract.html.parser import read_page
from indexer.extract.metadata.dates import parse_date, published
from indexer.extract.metadata.language import language_of
from indexer.extract.metadata.titles import file_name, title_for
from indexer.extract.model.document import RECORD_TYPE, ParsedDocument, RawPage
from indexer.extract.model.text import cut_to_limits, one_line, paragraphs

logger = logging.getLogger(__name__)

_OLE = b"\xd0\xcf\x11\xe0"
_ZIP = b"PK\x03\x04"
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_PDF_START = re.compile(rb"[^<]{0,1000}?%PDF-\d\.\d\s*[%\d]")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,500}?-->\s*){0,5}"
    rb"<(?:!doctype html|html|head|body|title|meta|script|h1|div|table|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_DOCUMENT_TYPES = {
    "application/pdf": "pdf",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt",
    "application/vnd.ms-works": "wps",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
}
_CODE_EXTENSIONS = ("css", "js", "json", "map", "svg", "xml")


def parse(body: RawPage) -> ParsedDocument:
    """Return what a body holds. It never raises: an error that no parser expects is a FAULT."""
    try:
        parsed = _read_record(body) if body.content_type == RECORD_TYPE else _read_file(body)
    except MemoryError:
        return unread(body, Reason.READ_MEMORY)
    except RecursionError:
        return unread(body, Reason.TOO_DEEP)
    except Exception:
        logger.debug("Could not read %s", body.url, exc_info=True)
        return unread(body, Reason.FAULT)
    cut_to_limits(parsed)
    obey_robots_headers(parsed, body.robots)
    return parsed


def unread(body: RawPage, problem: Reason) -> ParsedDocument:
    """Return what is known of a body without opening it."""
    parsed = ParsedDocument(file_type=_claimed_type(body) or "html", problem=problem)
    parsed.title = title_for(body, parsed)
    obey_robots_headers(parsed, body.robots)
    return parsed


def decode(body: RawPage) -> str:
    """Return the text of an HTML or plain-text body."""
    return _decode(body)[1]


def _decode(body: RawPage) -> tuple[str, str]:
    return html_to_unicode(body.content_type, body.content, url=body.url)


def _read_record(body: RawPage) -> ParsedDocument:
    try:
        record = orjson.loads(body.content)
    except orjson.JSONDecodeError:  # it refuses lone surrogates, which only need dropping
        record = json.loads(body.content)
    blocks = paragraphs(record.get("text") or "")
    parsed = ParsedDocument(one_line(record.get("title") or ""), blocks)
    if not blocks and not parsed.title:
        parsed.problem = Reason.NO_TEXT
    parsed.language = language_of(parsed.title, blocks[:8])
    parsed.title = parsed.title or title_for(body, parsed)
    ends = blocks if len(blocks) <= 6 else blocks[:3] + blocks[-3:]
    parsed.published = parse_date(str(record.get("published") or "")) or published(body.url, ends)
    return parsed


def _read_file(body: RawPage) -> ParsedDocument:
    file_type = _file_type(body)
    if file_type is None:
        return unread(body, Reason.UNSUPPORTED)
    if file_type in ("html", "txt"):
        parsed = _read_text(body, file_type)
    elif file_type == "pdf":
        from indexer.extract.formats.pdf import read_pdf

        parsed = read_pdf(body.content)
    else:
        from indexer.extract.formats.office import read_office

        parsed = read_office(body.content)
    parsed.file_type = file_type
    if file_type != "html":
        parsed.language = language_of(parsed.title, parsed.blocks)
        parsed.published = published(body.url, parsed.blocks)
    is_legible = parsed.problem != Reason.GARBLED
    parsed.title = title_for(body, parsed if is_legible else ParsedDocument(file_type=file_type))
    return parsed


def _read_text(body: RawPage, file_type: str) -> ParsedDocument:
    encoding, text = _decode(body)
    if file_type == "html":
        parsed = read_page(body.url, text, encoding)
    else:
        blocks = paragraphs(text)
        parsed = ParsedDocument(blocks=blocks, problem=None if blocks else Reason.NO_TEXT)
    if is_garbled(parsed.blocks, encoding):
        parsed.problem = Reason.GARBLED
    return parsed


def _file_type(body: RawPage) -> str | None:
    """Return the type to read a body as, or None for one that is not read."""
    head = body.content[:1024]
    media_type = _media_type(body)
    if head.startswith(b"%PDF-") or (b"%PDF-" in head and _PDF_START.match(head)):
        return "pdf"
    if head.startswith((_OLE, _ZIP, b"{\\rtf")):
        return _office_type(body)
    is_binary = len(_CONTROL_BYTES.findall(head)) > 20 or head.startswith((b"\x89PNG", b"GIF8"))
    if not is_binary or head.startswith(_UTF16_MARKS):
        if media_type in ("text/html", "application/xhtml+xml"):
            return "html"
        extension = _extension(body)
        if _HTML_START.match(head) and (media_type, extension) != ("text/plain", "txt"):
            return "html"
        is_vague = not media_type or "stream" in media_type or "download" in media_type
        if media_type == "text/plain" or (is_vague and extension == "txt"):
            return _claimed_document(body) or (None if extension in _CODE_EXTENSIONS else "txt")
        if not media_type and extension in ("", "htm", "html"):
            return "html"
    return _claimed_document(body)


def _office_type(body: RawPage) -> str | None:
    from indexer.extract.formats.office import office_format

    found, claimed = office_format(body.content), _claimed_document(body)
    if found in ("doc", "docx") and _extension(body) == "wps":
        return "wps"
    if found == "xlsx" and body.content.startswith(_OLE):
        return "xls"
    # An encrypted or cut-off file has lost what tells its kind.
    return found or claimed


def _claimed_document(body: RawPage) -> str | None:
    claimed = _claimed_type(body)
    return claimed if claimed in _DOCUMENT_TYPES.values() else None


def _claimed_type(body: RawPage) -> str:
    extension, media_type = _extension(body), _media_type(body)
    if "html" in media_type:
        return "html"
    if extension in _DOCUMENT_TYPES.values():
        return extension
    return _DOCUMENT_TYPES.get(media_type, extension if extension.isalnum() else "")


def _media_type(body: RawPage) -> str:
    return body.content_type.partition(";")[0].strip().lower()


def _extension(body: RawPage) -> str:
    return PurePosixPath(file_name(body)).suffix[1:9].lower()
