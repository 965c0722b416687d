"""The one way a string becomes a number that may be stored."""

from xxhash import xxh3_64_intdigest


def hash_text(text: str) -> int:
    """Return a stable 63-bit hash, which fits a PostgreSQL bigint."""
    return xxh3_64_intdigest(text.encode()) >> 1
