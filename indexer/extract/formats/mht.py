"""Reads MHT, a web page and its pictures in one file, which Word also saves as `.doc`."""

import email
from collections.abc import Callable

from indexer.extract.formats.errors import Unreadable, blaming_the_file
from indexer.extract.model.document import ParsedDocument, Style
from indexer.extract.model.pictures import large_picture
from indexer.extract.model.text import has_little_text


def read_mht(content: bytes, read_html: Callable[[bytes, str], ParsedDocument]) -> ParsedDocument:
    """`read_html` takes a page and its content type. A header or a sheet is a page of its own."""
    with blaming_the_file():
        message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())
        parts = [
            (part.get_content_type(), part.get_content_charset(), payload)
            for part in message.walk()
            if isinstance(payload := part.get_payload(decode=True), bytes)
        ]
    pages = [
        read_html(payload, f"text/html; charset={charset}" if _says_more(charset) else "text/html")
        for media_type, charset, payload in parts
        if media_type == "text/html"
    ]
    if not pages:
        raise Unreadable
    parsed = ParsedDocument(pages[0].title)
    for page in pages:
        parsed.row_continuations += [len(parsed.blocks) + n for n in page.row_continuations]
        parsed.blocks += [block for block in page.blocks if block.style != Style.KEYWORDS]
    if has_little_text(parsed.blocks):
        parsed.pictures = [picture for *_, payload in parts for picture in large_picture(payload)]
    return parsed


def _says_more(charset: str | None) -> bool:
    """Whether a part's label should outrank the page's own `<meta>`."""
    return charset not in (None, "us-ascii")
