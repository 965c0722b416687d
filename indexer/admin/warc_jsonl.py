"""Pages in files: JSON Lines and WARC, plain or compressed."""

import json
import lzma
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote, unquote

import orjson

from indexer.base.errors import ZhusouError
from indexer.base.urls import MAX_URL_CHARS, normalise
from indexer.extract.metadata.dates import parse_date
from indexer.extract.model.document import RECORD_TYPE, RawPage

MAX_PAGE_BYTES = 64 << 20

_ANCHOR_HEADER = "Zhusou-Anchor"
_HEADERS = ("Content-Type", "Content-Disposition", "X-Robots-Tag")


class Page(NamedTuple):
    body: RawPage
    fetched_at: datetime


class BadRow(NamedTuple):
    where: str
    cause: str


def _address(url: object) -> str:
    address = normalise(url.strip()) if isinstance(url, str) else None
    if address is None:
        raise ValueError("needs a `url` that starts with http:// or https://")
    if len(address) > MAX_URL_CHARS:
        raise ValueError(f"its URL is over {MAX_URL_CHARS:,} characters")
    return address


def page_of_record(record: object) -> Page:
    """Return the page for {url, title, text} or {url, html}, or raise ValueError with the cause."""
    if not isinstance(record, Mapping):
        raise ValueError("expected one JSON object on each line")
    url = _address(record.get("url"))
    fields = {
        n: v for n in ("html", "title", "text", "published") if (v := record.get(n)) is not None
    }
    for name, value in fields.items():
        if not isinstance(value, str):
            raise ValueError(f"`{name}` must be a string")
    if fields.get("published") and not parse_date(fields["published"]):
        raise ValueError("`published` must be a date with its year first, such as 2026-05-01")
    html = fields.pop("html", None)
    if html or (html is not None and "text" not in fields):
        body = RawPage(url, html.encode(errors="replace"), "text/html; charset=utf-8")
    elif "text" in fields or "title" in fields:
        content = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
        body = RawPage(url, content, RECORD_TYPE)
    else:
        raise ValueError("needs `text` or `html`")
    return Page(body, datetime.now(UTC))


def _parse(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:  # the standard parser also takes a BOM and lone surrogates
        try:
            return json.loads(line.decode("utf-8-sig"), strict=False)
        except UnicodeDecodeError:
            raise ValueError("not UTF-8; save the file as UTF-8") from None
        except json.JSONDecodeError as error:
            raise ValueError(f"not one JSON object ({error.msg}, column {error.colno})") from None
        except RecursionError:
            raise ValueError("nested too deeply") from None


def _json_lines(stream: IO[bytes]) -> Iterator[Page | BadRow]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_PAGE_BYTES + 1), b""), 1):
        try:
            if len(line) > MAX_PAGE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = stream.readline(1 << 20)
                raise ValueError(f"over the limit of {MAX_PAGE_BYTES >> 20} MiB")
            if line.strip(b"\xef\xbb\xbf \t\r\n\x1a"):
                yield page_of_record(_parse(line))
        except ValueError as error:
            yield BadRow(f"line {number}", str(error))


def _warc_page(record: Any) -> Page:
    url = _address(record.rec_headers.get_header("WARC-Target-URI"))
    headers = (record.http_headers or record.rec_headers).headers
    values = [
        "\n".join(value for name, value in headers if name.lower() == wanted.lower())
        for wanted in _HEADERS
    ]
    content = record.content_stream().read(MAX_PAGE_BYTES + 1)
    if len(content) > MAX_PAGE_BYTES:
        raise ValueError(f"over the limit of {MAX_PAGE_BYTES >> 20} MiB")
    record.raw_stream.read(MAX_PAGE_BYTES)
    if record.raw_stream.limit:
        raise ValueError("the file ends before the record does")
    anchor = unquote(record.rec_headers.get_header(_ANCHOR_HEADER, ""))
    fetched_at = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", ""))
    texts = [text.replace("\0", "") for text in (*values, anchor)]
    return Page(RawPage(url, content, *texts), fetched_at.replace(tzinfo=fetched_at.tzinfo or UTC))


def _warc(stream: IO[bytes]) -> Iterator[Page | BadRow]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(stream), 1):
            is_web = record.rec_headers.get_header("WARC-Target-URI", "").startswith("http")
            is_ok = not record.http_headers or record.http_headers.get_statuscode() == "200"
            if record.rec_type in ("response", "resource") and is_web and is_ok:
                try:
                    yield _warc_page(record)
                except ValueError as error:
                    yield BadRow(f"record {number}", str(error))
    except ArchiveLoadFailed:
        yield BadRow(f"record {number + 1}", "not a WARC record; the rest was not read")


def read_pages(path: Path) -> Iterator[Page | BadRow]:
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as opened:
            stream = BufferedReader(opened, 1 << 20)  # type: ignore[type-var]
            start = stream.peek(8)
            if start.startswith((b"\xff\xfe", b"\xfe\xff")):
                raise ZhusouError(f"{path} is UTF-16; save it as UTF-8")
            if start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"["):
                raise ZhusouError(
                    f"{path} is a JSON array; put one object on each line, with no commas"
                )
            yield from _warc(stream) if start.startswith(b"WARC/") else _json_lines(stream)
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        yield BadRow("its end", f"cannot be read to the end ({error})")


def write_warc(stream: IO[bytes], pages: Iterable[Page], *, gzip: bool) -> int:
    """Write a response record for each page, and return their number."""
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    writer = WARCWriter(stream, gzip=gzip)
    writer.write_record(writer.create_warcinfo_record("", {"software": "Zhusou"}))
    count = 0
    for count, (body, fetched_at) in enumerate(pages, 1):  # noqa: B007
        named = zip(_HEADERS, (body.content_type, body.disposition, body.robots), strict=True)
        headers = [(name, line) for name, value in named for line in value.splitlines()]
        headers.append(("Content-Length", str(len(body.content))))
        fields = {"WARC-Date": fetched_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
        if body.anchor:
            fields[_ANCHOR_HEADER] = quote(body.anchor)
        record = writer.create_warc_record(
            body.url,
            "response",
            BytesIO(body.content),
            len(body.content),
            warc_headers_dict=fields,
            http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
        )
        writer.write_record(record)
    return count
