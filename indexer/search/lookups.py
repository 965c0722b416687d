"""Look many pages up in a term's list, in the way that suits its length."""

import numpy as np

from indexer.arrays import Array, locate, spread
from indexer.search.term_weights import TermList
from indexer.search.view import View

_FEW_SLOTS = 300  # are simply searched for
_DENSE_SHARE = 8  # a term on this share of the pages gets an impact for every slot…
_SMALL_INDEX = 100_000  # …as does any term that many are looked up in, where that is cheap
_BIT_BY_PLACE = (1 << np.arange(8)).astype(np.uint8)


def _bitmap(slots: Array, size: int) -> Array:
    is_held = np.zeros(size, bool)
    is_held[slots] = True
    return np.packbits(is_held, bitorder="little")


def look_up(view: View, pages: TermList, slots: Array) -> tuple[Array, Array]:
    """Return the indexes of those of the slots that hold the term, and its impacts there."""
    size, name = view.snapshot.size, (pages.term, pages.weights, "by slot")
    if len(slots) <= _FEW_SLOTS:
        rows, is_held = locate(pages.slots, slots)
        held = is_held.nonzero()[0]
        return held, pages.impacts.take(rows.take(held))
    if size <= _SMALL_INDEX or len(pages.slots) * _DENSE_SHARE > size:
        by_slot = view.derived.fetch(name, lambda: spread(pages.impacts, pages.slots, size))
        impacts = by_slot.take(slots)
        held = (impacts != 0).nonzero()[0]
        return held, impacts.take(held)
    bits = view.derived.fetch(name, lambda: _bitmap(pages.slots, size))
    held = (bits.take(slots >> 3) & _BIT_BY_PLACE.take(slots & 7) != 0).nonzero()[0]
    return held, pages.impacts.take(pages.slots.searchsorted(slots.take(held).astype(np.int32)))
