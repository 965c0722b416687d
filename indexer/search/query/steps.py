"""The keys that a pattern needs, each at its distance from the pattern's start."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from indexer.analysis import keys
from indexer.analysis.keys import KeyRange
from indexer.search.query.ast import NUMERAL_END, NUMERAL_START, Pattern, is_han

_GUARDS = {NUMERAL_START: (keys.NUMERAL_STARTS, 0), NUMERAL_END: (keys.NUMERAL_ENDS, -1)}


class Step(NamedTuple):
    """One key range that a pattern needs, and what its marks say of the whole pattern."""

    keys: KeyRange
    offset: int
    end_edge: int  # the bit that is set if a word ends where this step does


@lru_cache(1 << 12)
def steps_of(pattern: Pattern) -> tuple[Step, ...]:
    steps, guards, offset = [], [], 0
    for piece in pattern:
        if piece in _GUARDS:
            key, shift = _GUARDS[piece]
            guards.append(Step((key, key + 1), offset + shift, keys.EDGE_AFTER))
            continue
        if not is_han(piece):
            key = keys.latin_key(piece)
            steps.append(Step((key, key + 1), offset, keys.EDGE_AFTER))
            offset += 1
            continue
        if len(piece) == 1:
            steps.append(Step(keys.character_keys(ord(piece)), offset, keys.EDGE_AFTER))
        for n, (first, second) in enumerate(pairwise(piece)):
            key = keys.pair_key(ord(first), ord(second))
            steps.append(Step((key, key + 1), offset + n, keys.EDGE_AFTER_NEXT))
        offset += len(piece)
    return (steps[0], *guards, *steps[1:])  # the first and the last are at the pattern's ends
