"""Opening files of pages, whose kind and compression are known by their bytes."""

from collections.abc import Iterable, Iterator
from io import BufferedReader, RawIOBase
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from xopen import xopen

from indexer.admin.page_files.jsonl import read_json_lines
from indexer.admin.page_files.rows import BadRow, DamagedError, Row
from indexer.admin.page_files.warc import WarcReader

_BUFFER_BYTES = 1 << 20
_STEP_BYTES = 1024  # a step that meets damage gives nothing, so steps are small


def read_pages(paths: Iterable[Path]) -> Iterator[Row]:
    """Yield the files' rows. A bad row's `where` begins with its file."""
    with TemporaryFile() as spool:
        warc = WarcReader(spool)
        for path in paths:
            yield from _named(str(path), _read_file(path, warc))
        yield from warc.revisits()


def _read_file(source: Path | IO[bytes], warc: WarcReader) -> Iterator[Row]:
    try:
        with xopen("-" if source == Path("-") else source, "rb", threads=0) as opened:
            stream = BufferedReader(_Unpacked(opened), _BUFFER_BYTES)
            start = stream.peek().lstrip()
            if not stream.peek():
                yield BadRow("", "it is empty", ends_file=True)
            elif start.startswith(b"WARC/"):
                yield from warc.read(stream)
            elif not start.startswith(b"PK\x03\x04"):
                yield from read_json_lines(stream)
            elif isinstance(source, Path) and source.is_file():
                yield from _read_wacz(source, warc)
            else:
                yield BadRow("", "a WACZ archive must be a file of its own", ends_file=True)
    except (DamagedError, BadZipFile, OSError, RuntimeError) as error:
        yield BadRow(
            "", f"cannot be read: {getattr(error, 'strerror', None) or error}", ends_file=True
        )


def _read_wacz(path: Path, warc: WarcReader) -> Iterator[Row]:
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith((".warc", ".warc.gz"))]
        if not names:
            yield BadRow(
                "",
                "a ZIP archive with no WARC file in it; give JSON Lines, WARC or WACZ",
                ends_file=True,
            )
        for name in names:
            with archive.open(name) as member:
                yield from _named(name, _read_file(member, warc))


def _named(name: str, rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, BadRow):
            row = row._replace(where=f"{name}, {row.where}" if row.where else name)
        yield row


class _Unpacked(RawIOBase):
    """Gives all that comes before any damage, and then one error, whichever library unpacks."""

    def __init__(self, opened: Any) -> None:
        self._opened = opened
        self._damage: DamagedError | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        try:
            while not self._damage and (
                chunk := self._opened.read1(min(_STEP_BYTES, len(buffer) - size))
            ):
                buffer[size : size + len(chunk)] = chunk
                size += len(chunk)
        except Exception as error:
            self._damage = DamagedError(f"the file is damaged or cut short ({error})")
        if self._damage and not size:
            raise self._damage
        return size
