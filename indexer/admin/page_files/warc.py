"""Pages as WARC records."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from io import SEEK_END, BytesIO
from itertools import count
from typing import IO, Any, NamedTuple
from urllib.parse import quote, unquote

import zstandard
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from indexer.admin.page_files.rows import (
    MAX_PAGE_BYTES,
    TOO_LARGE,
    BadRow,
    DamagedError,
    Omission,
    Page,
    Row,
    page_url,
)
from indexer.base.content_encoding import decode_content
from indexer.base.urls import origin_of
from indexer.extract.model.document import RawPage

_ANCHOR_HEADER = "Zhusou-Anchor"
_HEADERS = ("Content-Type", "Content-Disposition", "X-Robots-Tag")
_ASSET_TYPE = re.compile(
    r"(?:image|video|audio|font)/|text/css|(?:text|application)/(?:x-)?(?:javascript|json)\b",
    re.IGNORECASE,
)
_MAX_LINE_BYTES = 4096


class _Original(NamedTuple):
    offset: int
    size: int
    headers: list[str]


class _Revisit(NamedTuple):
    original: str  # its payload's digest, or its record's id
    url: str
    headers: list[str] | None
    fetched_at: datetime


class WarcReader:
    """Reads one import's archives. `spool` keeps bodies for the revisit records that name them."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
        self._spool = spool
        self._originals: dict[str, _Original] = {}
        self._revisits: list[_Revisit] = []

    def read(self, stream: IO[bytes]) -> Iterator[Row]:
        """warcio's own iterator would pass over damage in silence."""
        for number in count(1):
            try:
                if not (framed := self._next_record(stream)):
                    return
                if row := self._row(*framed):
                    yield row
            except DamagedError as error:
                yield BadRow(
                    f"record {number}", f"the rest cannot be read: {error}", ends_file=True
                )
                return
            except ValueError as error:
                yield BadRow(f"record {number}", str(error))

    def revisits(self) -> Iterator[Row]:
        """Yield what the revisit records stand for, once all the archives have been read."""
        for revisit in self._revisits:
            if original := self._originals.get(revisit.original):
                self._spool.seek(original.offset)
                content = zstandard.decompress(self._spool.read(original.size))
                body = RawPage(revisit.url, content, *(revisit.headers or original.headers))
                yield Page(body, revisit.fetched_at)
            else:
                yield Omission.NO_ORIGINAL

    def _next_record(self, stream: IO[bytes]) -> tuple[Any, bytes] | None:
        """Return a record and its block, or as much of that as shows it to be too large."""
        while (line := stream.readline(_MAX_LINE_BYTES)).isspace():
            pass
        if not line:
            return None
        try:
            record = self._loader.parse_record_stream(stream, line, "warc", no_record_parse=True)
        except (ArchiveLoadFailed, EOFError):
            raise DamagedError("this is not a WARC record") from None
        if not record.rec_headers.get_header("Content-Length", "").isdecimal():
            has_more = stream.read(1)
            raise DamagedError("it has no length" if has_more else "the file ends in its header")
        block = record.raw_stream.read(MAX_PAGE_BYTES + 1)
        while record.raw_stream.read(1 << 20):
            pass
        if record.raw_stream.limit:
            raise DamagedError("the file ends before the record does")
        if stream.readline(_MAX_LINE_BYTES).strip():
            raise DamagedError("its length is wrong")
        return record, block

    def _row(self, record: Any, block: bytes) -> Row | None:
        field = record.rec_headers.get_header
        target, kind = field("WARC-Target-URI", ""), record.rec_type
        if kind not in ("response", "resource", "revisit") or not target.startswith("http"):
            return None
        url, payload = page_url(target), BytesIO(block)
        http = self._loader.load_http_headers(kind, url, payload, len(block))
        status = http.get_statuscode() if http else "200"
        headers = [_values(http or record.rec_headers, name) for name in _HEADERS]
        is_asset = _ASSET_TYPE.match(headers[0]) and not headers[1]
        is_whole = status in ("200", "203") or (kind, status) == ("revisit", "304")
        if is_asset or not is_whole or url == f"{origin_of(url)}/robots.txt":
            return Omission.NOT_A_PAGE
        headers.append(unquote(field(_ANCHOR_HEADER, "")).replace("\0", ""))
        fetched_at, digest = _moment(field("WARC-Date", "")), field("WARC-Payload-Digest")
        if kind == "revisit":
            original = digest if status != "304" and digest else field("WARC-Refers-To", digest)
            own = headers if http and status != "304" else None
            self._revisits.append(_Revisit(original, url, own, fetched_at))
            return None
        if field("WARC-Truncated"):
            raise ValueError("the archive holds only the start of this page")
        content = _content(http, payload) if http else block
        if max(len(block), len(content)) > MAX_PAGE_BYTES:
            raise ValueError(TOO_LARGE)
        self._keep(content, headers, [digest, field("WARC-Record-ID")])
        return Page(RawPage(url, content, *headers), fetched_at)

    def _keep(self, content: bytes, headers: list[str], names: list[str | None]) -> None:
        offset = self._spool.seek(0, SEEK_END)
        original = _Original(offset, self._spool.write(zstandard.compress(content, -1)), headers)
        self._originals |= dict.fromkeys(filter(None, names), original)


def _values(headers: StatusAndHeaders, wanted: str) -> str:
    values = (value for name, value in headers.headers if name.lower() == wanted.lower())
    return "\n".join(values).replace("\0", "")


def _content(http: StatusAndHeaders, payload: IO[bytes]) -> bytes:
    is_chunked = "chunked" in _values(http, "Transfer-Encoding").lower()
    body: bytes = (ChunkedDataReader(payload) if is_chunked else payload).read()
    encoding = _values(http, "Content-Encoding").replace("\n", ", ")
    try:
        return decode_content(body, encoding, MAX_PAGE_BYTES + 1)
    except ValueError:
        if not body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"%PDF", b"PK")):
            raise
        return body  # some archivers decode a body and keep its header


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("it has no valid WARC-Date") from None
    return min(moment.replace(tzinfo=moment.tzinfo or UTC), datetime.now(UTC))


def write_warc(stream: IO[bytes], pages: Iterable[Page], *, gzip: bool) -> int:
    """Write a response record for each page, and return their number."""
    writer = WARCWriter(stream, gzip=gzip)
    writer.write_record(writer.create_warcinfo_record("", {"software": "Zhusou"}))
    written = 0
    for written, (body, fetched_at) in enumerate(pages, 1):  # noqa: B007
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
    return written
