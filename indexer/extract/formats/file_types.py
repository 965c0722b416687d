"""Tells what kind of file a body is: by its bytes first, and by its headers and name second."""

import re
from pathlib import PurePosixPath

from indexer.extract.metadata.titles import file_name
from indexer.extract.model.document import RawPage
from indexer.extract.model.pictures import PICTURE_TYPE, is_picture

_OLE = b"\xd0\xcf\x11\xe0"
ZIP = b"PK\x03\x04"
ARCHIVE_TYPES = ("zip", "7z", "rar")

_ARCHIVES = {b"7z\xbc\xaf\x27\x1c": "7z", b"Rar!\x1a\x07": "rar"}
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_PDF_START = re.compile(rb"[^<]{0,1000}?%PDF-\d\.\d\s*[%\d]")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,500}?-->\s*){0,5}"
    rb"<(?:!doctype html|html|head|body|title|meta|script|h1|div|table|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_MHT_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type:\s*multipart/related",
    re.IGNORECASE,
)
_OFFICE_XML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?[^>]*>\s*)*"
    rb"<(?:(w:wordDocument|pkg:package)|(?:ss:)?Workbook)\s"
)
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_DOCUMENT_TYPES = {
    "application/pdf": "pdf",
    "application/ofd": "ofd",
    "application/zip": "zip",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt",
    "application/vnd.ms-works": "wps",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
}
_CODE_EXTENSIONS = ("css", "js", "json", "map", "svg", "xml")


def format_of(body: RawPage) -> str | None:
    """Return the format to read a body as, or None for one that is not read."""
    head = body.content[:1024]
    if head.startswith(b"%PDF-") or (b"%PDF-" in head and _PDF_START.match(head)):
        return "pdf"
    if head.startswith((_OLE, ZIP, b"{\\rtf")):
        return _container_format(body)
    if archive := _ARCHIVES.get(head[:6]):
        return archive
    if is_picture(head):
        return PICTURE_TYPE
    if office_xml := _OFFICE_XML_START.match(head):
        return "word xml" if office_xml[1] else "excel xml"
    if _MHT_START.match(head):
        return "mht"
    if len(_CONTROL_BYTES.findall(head)) <= 20 or head.startswith(_UTF16_MARKS):
        media_type = _media_type(body)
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


def shown_type(body: RawPage, file_format: str) -> str:
    """Return what visitors call a file: a `.doc` is one, whatever Word saved in it."""
    if file_format in ("doc", "docx") and _extension(body) == "wps":
        return "wps"
    if file_format == "mht":
        return _claimed_document(body) or file_format
    return {"word xml": "doc", "excel xml": "xls"}.get(file_format, file_format)


def claimed_type(body: RawPage) -> str:
    """Return the type that a body's name and headers give it."""
    extension, media_type = _extension(body), _media_type(body)
    if "html" in media_type:
        return "html"
    if extension in _DOCUMENT_TYPES.values():
        return extension
    return _DOCUMENT_TYPES.get(media_type, extension if extension.isalnum() else "")


def _container_format(body: RawPage) -> str | None:
    from anydoc import format_from_bytes

    from indexer.extract.formats.package import member_names

    found, claimed = format_from_bytes(body.content), _claimed_document(body)
    if found == "xlsx" and body.content.startswith(_OLE):
        return "xls"
    if not found and (names := member_names(body.content)):
        if "ofd.xml" in names:
            return "ofd"
        # An installer or a library is a ZIP file too, but not one that anybody opens to read.
        is_program = not {"meta-inf/manifest.mf", "androidmanifest.xml"}.isdisjoint(names)
        return None if is_program else "zip"
    # An encrypted or cut-off file has lost what tells its kind.
    return found or claimed


def _claimed_document(body: RawPage) -> str | None:
    claimed = claimed_type(body)
    return claimed if claimed in _DOCUMENT_TYPES.values() else None


def _media_type(body: RawPage) -> str:
    return body.content_type.partition(";")[0].strip().lower()


def _extension(body: RawPage) -> str:
    return PurePosixPath(file_name(body)).suffix[1:9].lower()
