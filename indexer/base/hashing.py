"""The one way a string becomes a number that may be stored."""

import struct
from collections.abc import Collection, Iterable

from xxhash import xxh3_64_intdigest


def hash_text(text: str) -> int:
    """Return a stable 63-bit hash, which fits a PostgreSQL bigint."""
    return xxh3_64_intdigest(text.encode()) >> 1


def hash_bytes(data: bytes | memoryview) -> int:
    """Return the same for text in UTF-8."""
    return xxh3_64_intdigest(data) >> 1


def hash_each(pieces: Iterable[bytes]) -> list[int]:
    return [digest >> 1 for digest in map(xxh3_64_intdigest, pieces)]


def pack_hashes(hashes: Collection[int]) -> bytes:
    return struct.pack(f"<{len(hashes)}q", *hashes)


def read_hashes(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 8}q", packed)
