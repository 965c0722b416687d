"""Pages as JSON objects, one to a line."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from io import BufferedReader, TextIOWrapper
from itertools import count, filterfalse, islice
from typing import Any

import orjson
from w3lib.encoding import html_to_unicode, read_bom

from indexer.admin.page_files.rows import (
    MAX_PAGE_BYTES,
    TOO_LARGE,
    BadRow,
    DamagedError,
    Page,
    page_url,
)
from indexer.base.messages import Message
from indexer.extract.metadata.dates import parse_date
from indexer.extract.model.document import RECORD_TYPE, RawPage

_ROUTE = re.compile(r"[^#]*#(?:!/?|/)[^/]")
_FRAGMENT = Message(
    "what follows # is no part of a page's URL, so such rows would overwrite one another;"
    " give each a path or query of its own"
)
_SAMPLE_ROWS = 20
_NOT_ASCII = bytes(range(0x80, 0x100))
_BLANK = "\ufeff \t\r\n\x1a"


def page_of_record(record: object) -> Page:
    """Return the page for {url, title, text} or {url, html}, or raise ValueError with the cause."""
    if not isinstance(record, Mapping):
        raise ValueError(Message("expected one JSON object on each line"))
    url = page_url(record.get("url"))
    if _ROUTE.match(record["url"]):
        raise ValueError(_FRAGMENT)
    fields = {
        n: v for n in ("html", "title", "text", "published") if (v := record.get(n)) is not None
    }
    for name, value in fields.items():
        if not isinstance(value, str):
            raise ValueError(Message("`%(name)s` must be a string", name=name))
    if fields.get("published") and not parse_date(fields["published"]):
        raise ValueError(
            Message("`published` must be a date with its year first, such as 2026-05-01")
        )
    html = fields.pop("html", None)
    if html or (html is not None and "text" not in fields):
        body = RawPage(url, html.encode(errors="replace"), "text/html; charset=utf-8")
    elif "text" in fields or "title" in fields:
        content = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
        body = RawPage(url, content, RECORD_TYPE)
    else:
        raise ValueError(Message("needs `text` or `html`"))
    return Page(body, datetime.now(UTC))


def read_json_lines(stream: "BufferedReader[Any]") -> Iterator[Page | BadRow]:
    encoding = _encoding_of(stream.peek())
    lines = TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    fragments: dict[str, str] = {}  # of the URLs that have had one
    is_first = True
    for number in count(1):
        try:
            if not (line := lines.readline(MAX_PAGE_BYTES + 1)):
                return
            if len(line) > MAX_PAGE_BYTES:
                while line and not line.endswith(("\n", "\r")):
                    line = lines.readline(1 << 20)
                raise ValueError(TOO_LARGE)
            if not (line := line.strip(_BLANK)):
                continue
            if is_first and line.startswith("["):
                yield BadRow(
                    "", "a JSON array; put one object on each line, with no commas", ends_file=True
                )
                return
            is_first = False
            page = page_of_record(record := _parse(line, encoding))
            fragment = record["url"].partition("#")[2]
            if fragment and fragments.setdefault(page.body.url, fragment) != fragment:
                raise ValueError(_FRAGMENT)
            yield page
        except (DamagedError, UnicodeError) as error:
            yield BadRow(f"line {number}", f"the rest cannot be read: {error}", ends_file=True)
            return
        except ValueError as error:
            yield BadRow(f"line {number}", str(error))


def _encoding_of(start: bytes) -> str:
    """Judge by most of the first rows, so that one damaged row garbles no other."""
    if named := read_bom(start)[0]:
        return named
    votes = Counter({"utf-8": 0})
    for line in islice(filterfalse(bytes.isascii, start.splitlines()), _SAMPLE_ROWS):
        # A page's <meta charset> says nothing of the file, and the last character may be cut.
        sample = line.replace(b"<", b" ").rstrip(_NOT_ASCII)
        encoding, _ = html_to_unicode(None, sample, url="http://example.cn/")
        votes[encoding] += len(sample) - len(sample.translate(None, _NOT_ASCII))
    return votes.most_common(1)[0][0]


def _parse(line: str, encoding: str) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:  # the standard parser also takes escaped lone surrogates
        try:
            line.encode()
            return json.loads(line, strict=False)
        except UnicodeEncodeError:
            raise ValueError(f"not {encoding.upper()}, as the other rows are") from None
        except json.JSONDecodeError as error:
            raise ValueError(f"not one JSON object ({error.msg}, column {error.colno})") from None
        except RecursionError:
            raise ValueError("nested too deeply") from None
