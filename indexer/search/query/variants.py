"""Turn other spellings of stretches of a query into patterns."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from indexer.search.query.ast import GUARDS, Pattern, pattern_of

MAX_STRETCHES = 12
"""Of a query. Later ones match only as they were typed."""
MAX_VARIANTS = 48
"""Of a phrase."""

_GUARD = re.compile(f"([{re.escape(''.join(GUARDS))}])")


class Stretch(NamedTuple):
    """Part of a folded text that can be spelt otherwise."""

    start: int
    end: int
    spellings: Sequence[str]  # which may hold guards
    is_one_term: bool = False  # however it would be cut into words


def _guarded_pattern(text: str) -> Pattern:
    return tuple(
        piece
        for part in _GUARD.split(text)
        for piece in ((part,) if part in GUARDS else pattern_of(part))
    )


def respelt(folded: str, start: int, end: int, stretches: Sequence[Stretch]) -> list[Pattern]:
    """Return the other patterns of the text from start to end. The stretches are in order."""
    folded = _GUARD.sub(" ", folded)

    def spellings(start: int, stretches: Sequence[Stretch]) -> Iterator[str]:
        yield folded[start:end]
        for n, stretch in enumerate(stretches):
            if stretch.start >= start:
                for rest in spellings(stretch.end, stretches[n + 1 :]):
                    before = folded[start : stretch.start]
                    yield from (before + spelling + rest for spelling in stretch.spellings)

    return [*map(_guarded_pattern, islice(spellings(start, stretches), 1, MAX_VARIANTS + 1))]
