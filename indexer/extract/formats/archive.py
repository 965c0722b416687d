"""Reads the names in a ZIP, 7z or RAR archive, and the documents among them."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes.util import find_library
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from indexer.base.reasons import Reason
from indexer.extract.formats.errors import Unreadable, blaming_the_file
from indexer.extract.formats.file_types import ZIP
from indexer.extract.metadata.titles import decode_name
from indexer.extract.model.document import DOCUMENT_EXTENSIONS, ParsedDocument, Style, TextBlock
from indexer.extract.model.pictures import NO_PAGE
from indexer.extract.model.text import MAX_TEXT_CHARS, one_line

MAX_NAMES = 2000
MAX_DOCUMENTS = 200
MAX_MEMBER_BYTES = 50 << 20
MAX_UNPACKED_BYTES = 200 << 20
MAX_DEPTH = 3  # the archive itself, and two levels of archives inside it

_DOCUMENT = re.compile(
    rf"\.(?:{DOCUMENT_EXTENSIONS}|txt|mht|html?|jpe?g|png|gif|webp|bmp|tiff?)$",
    re.IGNORECASE,
)
_ARCHIVE = re.compile(r"\.(?:zip|7z|rar)$", re.IGNORECASE)
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX/|\._|~\$|\.DS_Store$|Thumbs\.db$)")
_UTF8_NAME = 0x800

ReadFile = Callable[[str, bytes], ParsedDocument]
"""Reads a file that is no archive, given its name and its bytes."""


class _Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


def read_archive(content: bytes, read_file: ReadFile) -> ParsedDocument:
    unpacking = _Unpacking(read_file, ParsedDocument())
    try:
        unpacking.add(content, 1)
    except Unreadable:
        if not unpacking.parsed.blocks:
            raise
    if not unpacking.parsed.blocks:
        raise Unreadable(Reason.NO_TEXT)
    return unpacking.parsed


@dataclass
class _Unpacking:
    """The limits hold for an archive and all that it nests, together."""

    read_file: ReadFile
    parsed: ParsedDocument
    names: int = 0
    documents: int = 0
    unpacked_bytes: int = 0
    characters: int = 0

    def add(self, archive: bytes, depth: int) -> None:
        for member in _zip_members(archive) if archive.startswith(ZIP) else _other_members(archive):
            self.names += 1
            if self.names > MAX_NAMES:
                self.parsed.problem = Reason.TEXT_CUT
                return
            if _LITTER.search(member.name) or not (name := one_line(member.name)):
                continue
            self.parsed.blocks.append(TextBlock(name, Style.H2))
            is_archive = _ARCHIVE.search(name)
            if not is_archive and not _DOCUMENT.search(name):
                continue
            if not self._has_room(member.size) or (is_archive and depth == MAX_DEPTH):
                self.parsed.problem = Reason.TEXT_CUT
                continue
            self.documents += 1
            self.unpacked_bytes += member.size
            with suppress(Unreadable):  # a locked or broken file is still found by its name
                if is_archive:
                    self.add(member.read(), depth + 1)
                else:
                    self._append(self.read_file(name, member.read()))

    def _has_room(self, size: int) -> bool:
        return (
            size <= min(MAX_MEMBER_BYTES, MAX_UNPACKED_BYTES - self.unpacked_bytes)
            and self.documents < MAX_DOCUMENTS
            and self.characters < MAX_TEXT_CHARS
        )

    def _append(self, inner: ParsedDocument) -> None:
        if inner.problem is Reason.GARBLED:
            return
        parsed, first = self.parsed, len(self.parsed.blocks)
        # The file's name is the heading of all that it says.
        parsed.blocks += [
            block._replace(style=Style.H3) if block.style in (Style.H1, Style.H2) else block
            for block in inner.blocks
        ]
        parsed.row_continuations += [first + block for block in inner.row_continuations]
        parsed.unquotable += [first + block for block in inner.unquotable]
        parsed.pictures += [picture._replace(page=NO_PAGE) for picture in inner.pictures]
        self.characters += sum(len(block.text) for block in inner.blocks)


def _zip_members(content: bytes) -> Iterator[_Member]:
    with blaming_the_file():
        archive = zipfile.ZipFile(io.BytesIO(content))
    for entry in archive.infolist():
        name = entry.orig_filename
        if not entry.flag_bits & _UTF8_NAME:  # Windows writes names in its own code page
            name = decode_name(name.encode("cp437"))
        if not name.endswith(("/", "\\")):
            yield _Member(name, entry.file_size, partial(_unzip, archive, entry))


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with blaming_the_file(), archive.open(entry) as member:
        return member.read(entry.file_size)


def _other_members(content: bytes) -> Iterator[_Member]:
    """A member can be read only until the next is asked for."""
    if not find_library("archive"):
        raise Unreadable(Reason.UNSUPPORTED)
    import libarchive

    with blaming_the_file(), libarchive.memory_reader(content) as archive:
        for entry in archive:
            if entry.isreg:
                name = entry.pathname or ""
                name = decode_name(
                    name if isinstance(name, bytes) else name.encode(errors="replace")
                )
                size = entry.size or 0
                yield _Member(name, size, partial(_joined, entry.get_blocks(1 << 16), size))


def _joined(blocks: Iterator[bytes], size: int) -> bytes:
    content = bytearray()
    with blaming_the_file():
        for block in blocks:
            content += block
            if len(content) > size:
                raise Unreadable
    return bytes(content)
