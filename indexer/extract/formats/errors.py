"""How a parser says that a file cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from indexer.base.reasons import Reason


class Unreadable(Exception):
    def __init__(self, reason: Reason = Reason.BROKEN) -> None:
        self.reason = reason


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Wrap a call into a library that raises errors of any kind on a damaged file."""
    try:
        yield
    except (Unreadable, MemoryError, RecursionError):
        raise
    except Exception as error:
        raise Unreadable from error
