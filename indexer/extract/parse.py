"""Reads a fetched body of any kind."""

import json
import logging
import re
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import quote, urljoin

import orjson
from w3lib.encoding import html_to_unicode

from indexer.base.reasons import Reason
from indexer.extract.content.classifier import says_little
from indexer.extract.formats.errors import Unreadable
from indexer.extract.formats.file_types import ARCHIVE_TYPES, claimed_type, format_of, shown_type
from indexer.extract.formats.mht import read_mht
from indexer.extract.html.directives import obey_robots_headers
from indexer.extract.html.gates import is_garbled
from indexer.extract.html.parser import read_page
from indexer.extract.metadata.dates import parse_date, published
from indexer.extract.metadata.language import language_of
from indexer.extract.metadata.titles import give_title
from indexer.extract.model.document import (
    LINK_TYPE,
    RECORD_TYPE,
    LinkKind,
    ParsedDocument,
    RawPage,
    TextBlock,
)
from indexer.extract.model.pictures import PICTURE_TYPE, large_picture
from indexer.extract.model.text import cut_to_limits, one_line, paragraphs

logger = logging.getLogger(__name__)

_ASCII_WORDS = re.compile(r"[A-Za-z\d][!-~]{3,}(?: [!-~]+)*", re.ASCII)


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
    _drop_needless_pictures(parsed)
    return parsed


def unread(body: RawPage, problem: Reason) -> ParsedDocument:
    """Return what is known of a body without opening it."""
    parsed = ParsedDocument(file_type=claimed_type(body) or "html", problem=problem)
    give_title(body, parsed)
    obey_robots_headers(parsed, body.robots)
    return parsed


def decode(body: RawPage) -> str:
    """Return the text of an HTML or plain-text body."""
    return _decode(body)[1]


def _decode(body: RawPage) -> tuple[str, str]:
    return html_to_unicode(body.content_type, body.content, url=body.url)


def _drop_needless_pictures(parsed: ParsedDocument) -> None:
    """A web page's pictures are read only if it allows that, and says little without them."""
    links = parsed.links
    first = len(links)
    while first and links[first - 1].kind is LinkKind.PICTURE:  # they come last
        first -= 1
    if (first < len(links) or parsed.pictures) and (
        parsed.noimageindex or (parsed.file_type == "html" and not says_little(parsed))
    ):
        del links[first:], parsed.pictures[:]


def _read_record(body: RawPage) -> ParsedDocument:
    try:
        record = orjson.loads(body.content)
    except orjson.JSONDecodeError:  # it refuses lone surrogates, which only need dropping
        record = json.loads(body.content)
    blocks = paragraphs(record.get("text") or "")
    parsed = ParsedDocument(one_line(record.get("title") or ""), blocks)
    if "link_result" in record:
        parsed.file_type, parsed.problem = LINK_TYPE, Reason.LINK
    if not blocks and not parsed.title:
        parsed.problem = Reason.NO_TEXT
    parsed.language = language_of(parsed.title, blocks[:8])
    if not parsed.title:
        give_title(body, parsed)
    ends = blocks if len(blocks) <= 6 else blocks[:3] + blocks[-3:]
    parsed.published = parse_date(str(record.get("published") or "")) or published(body.url, ends)
    return parsed


def _read_file(body: RawPage) -> ParsedDocument:
    file_format = format_of(body)
    if file_format is None:
        return unread(body, Reason.UNSUPPORTED)
    try:
        parsed = _read_as(body, file_format)
    except Unreadable as error:
        parsed = ParsedDocument(problem=error.reason)
    parsed.file_type = shown_type(body, file_format)
    if file_format != "html":
        parsed.language = language_of(parsed.title, parsed.blocks)
        parsed.published = published(body.url, parsed.blocks)
        if not parsed.blocks and not parsed.problem:
            parsed.problem = Reason.SCANNED if parsed.pictures else Reason.NO_TEXT
    give_title(body, parsed)
    return parsed


def _read_as(body: RawPage, file_format: str) -> ParsedDocument:
    if file_format in ("html", "txt"):
        return _read_text(body, file_format)
    if file_format == PICTURE_TYPE:
        return ParsedDocument(problem=Reason.PICTURE, pictures=large_picture(body.content))
    if file_format == "mht":
        return read_mht(
            body.content, lambda page, label: _read_text(RawPage(body.url, page, label), "html")
        )
    from indexer.extract.formats.readers import read_document

    return read_document(body.content, file_format, partial(_read_member, body.url))


def _read_member(archive_url: str, name: str, content: bytes) -> ParsedDocument:
    """Read a file from an archive. One archive in another is unpacked before it comes here."""
    member = RawPage(urljoin(archive_url, quote(PurePosixPath(name).name)), content)
    file_format = format_of(member)
    if file_format is None or file_format in ARCHIVE_TYPES:
        raise Unreadable(Reason.UNSUPPORTED)
    return _read_as(member, file_format)


def _keep_legible(parsed: ParsedDocument) -> None:
    """A wrong charset spares only ASCII, and leaves stray letters even of that."""
    lines = ((block, " ".join(_ASCII_WORDS.findall(block.text))) for block in parsed.blocks)
    parsed.blocks = [TextBlock(text, block.style) for block, text in lines if text]
    parsed.links = [
        link._replace(anchor=link.anchor * link.anchor.isascii(), context="", block=-1)
        for link in parsed.links
    ]
    parsed.max_snippet = 0 if parsed.unquotable else parsed.max_snippet
    parsed.regions, parsed.fragments, parsed.row_continuations, parsed.unquotable = [], [], [], []
    parsed.site_name, parsed.breadcrumb = "", []


def _read_text(body: RawPage, file_type: str) -> ParsedDocument:
    encoding, text = _decode(body)
    if file_type == "html":
        parsed = read_page(body.url, text, encoding)
    else:
        blocks = paragraphs(text)
        parsed = ParsedDocument(blocks=blocks, problem=None if blocks else Reason.NO_TEXT)
    if is_garbled(parsed.blocks, encoding):
        parsed.problem = Reason.GARBLED
        _keep_legible(parsed)
    return parsed
