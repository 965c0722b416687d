"""Opening a segment's local copy, and making it first if it is missing or damaged."""

import fcntl
import mmap
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
import xxhash

from indexer.base.arrays import Array
from indexer.base.errors import ZhusouError
from indexer.base.hashing import hash_bytes
from indexer.index.local.compiled import source_digest
from indexer.index.local.folder import copies_of
from indexer.index.local.format import CHECKSUM_BYTES, DOC, FOOTER, SECTIONS
from indexer.index.local.weights import norms_of
from indexer.index.local.writer import CopyWriter, Source
from indexer.index.segments import Outdated, Segment

_CHUNK_BYTES = 1 << 18
_SAMPLED_ENTRIES = 100
_TRIES = 4


class SegmentReader:
    """A mapped copy. Its `sections` hold addresses, which are good for as long as it lives."""

    def __init__(self, path: Path, file: BinaryIO, doc_count: int) -> None:
        self.path = path
        self._memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._is_prefaulted = False
        self._stamp = _stamp(os.fstat(file.fileno()))
        data = np.frombuffer(self._memory, np.uint8)
        self.sections = (
            data[-FOOTER.itemsize - CHECKSUM_BYTES : -CHECKSUM_BYTES].view(FOOTER).copy()
        )
        self._stored_at = self.sections["stored"].item()
        self._docs_at = self.sections["docs"].item()
        docs = data[self._docs_at :][: DOC.itemsize * doc_count].view(DOC)
        self._absent = (docs["field_bytes"] == 0).nonzero()[0]
        for name in SECTIONS:
            self.sections[name] += data.ctypes.data

    def prefault(self) -> None:
        """Map every page now, as the checksum has read them, to spare new queries their faults."""
        if not self._is_prefaulted:
            np.frombuffer(self._memory, np.uint8)[:: mmap.PAGESIZE].max()
            self._is_prefaulted = True

    def holds(self, is_page: Array) -> bool:
        """A copy lacks the pages that were deleted by then, which a restore may bring back."""
        return not is_page[self._absent].any()

    def text(self, doc: int, characters: int) -> str:
        [record] = np.frombuffer(self._memory, DOC, 1, self._docs_at + DOC.itemsize * int(doc))
        start, end = self._stored_at + record["text_at"], self._stored_at + record["widths_at"]
        data = self._memory[start : min(end, start + 4 * characters)]
        return data.decode(errors="ignore")[:characters]

    def is_intact(self) -> bool:
        """Tell whether nobody has written to the mapped file. Erasing it does no harm."""
        try:
            stamp = _stamp(self.path.stat())
        except OSError:
            stamp = None
        is_same_file = stamp and stamp[0] == self._stamp[0]
        return stamp == self._stamp if is_same_file else self._memory.size() == len(self._memory)


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def copy_path(folder: Path, segment: Segment, weighing: Array) -> Path:
    """The name covers all that the copy's bytes depend on: segment, settings and our own code."""
    norms = norms_of(segment.entries.records(slice(_SAMPLED_ENTRIES)), weighing)
    parts = b"%x %x %b %b" % (segment.digest, source_digest(), weighing.tobytes(), norms.tobytes())
    return folder / f"{segment.id}-{hash_bytes(parts):x}"


def open_copy(
    source: Source, segment: Segment, is_page: Array, weighing: Array, path: Path
) -> SegmentReader:
    try:
        for _ in range(_TRIES):
            if reader := _open_if_sound(path, is_page):
                return reader
            _make(source, segment, weighing, path)
    except OSError as error:
        raise ZhusouError(
            f"the index's local copy cannot be kept in {path.parent}: {error.strerror}"
        ) from error
    raise Outdated


def _checksum(file: BinaryIO, size: int) -> bytes:
    digest = xxhash.xxh3_64()
    for start in range(0, size, _CHUNK_BYTES):
        digest.update(os.pread(file.fileno(), min(_CHUNK_BYTES, size - start), start))
    return digest.digest()


def _open_if_sound(path: Path, is_page: Array) -> SegmentReader | None:
    with suppress(FileNotFoundError), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size - CHECKSUM_BYTES
        if size > 0 and _checksum(file, size) == os.pread(file.fileno(), CHECKSUM_BYTES, size):
            reader = SegmentReader(path, file, len(is_page))
            if reader.holds(is_page):
                return reader
        path.unlink()
    return None


def _make(source: Source, segment: Segment, weighing: Array, path: Path) -> None:
    """Write the copy, or wait for the process that is writing it."""
    for folder in reversed(path.parents[:3]):
        folder.mkdir(0o700, parents=True, exist_ok=True)  # copies hold internal pages' text
    partial = path.with_suffix(".partial")
    with os.fdopen(os.open(partial, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            if not os.path.samestat(os.fstat(file.fileno()), partial.stat()):
                return
            try:
                if path.exists():
                    return
                file.truncate(0)
                CopyWriter(source, segment, weighing, file).write()
                file.write(_checksum(file, file.tell()))
                file.flush()
                partial.rename(path)
            finally:
                partial.unlink(missing_ok=True)
        except FileNotFoundError:  # another process has finished it, or erased it as stale
            return
    for other in copies_of(path.parent, segment.id):
        if other != path and not other.suffix:
            other.unlink(missing_ok=True)
