"""Look many pages up in a term's list, in the way that suits its length."""

from collections.abc import Sequence

import numpy as np

from indexer.base.arrays import Array, locate, spread, starts_of
from indexer.search.match.term_cache import TermList
from indexer.search.reader.view import View

_FEW_SLOTS = 300  # are simply searched for
_SMALL_INDEX = 100_000  # up to which a term may have an impact for every slot
_BITMAP_SHARE = 200  # lists that all hold this share of the pages are intersected as bitmaps


def _bitmap(view: View, pages: TermList) -> tuple[Array, Array]:
    """Return a bit for each slot, in words of 64, and how many are set before each word."""

    def make() -> tuple[Array, Array]:
        is_held = np.zeros((view.snapshot.size | 63) + 1, bool)
        is_held[pages.slots] = True
        words = np.packbits(is_held, bitorder="little").view("<i8")
        return words, starts_of(np.bitwise_count(words.view("<u8"))).astype(np.int32)

    return view.derived.fetch((pages.name, "bitmap"), make)


def are_long(view: View, lists: Sequence[TermList]) -> bool:
    size = view.snapshot.size
    return size > _SMALL_INDEX and all(len(pages.slots) * _BITMAP_SHARE > size for pages in lists)


def common_slots(view: View, lists: Sequence[TermList]) -> Array:
    """Return the slots that two lists or more all hold."""
    words = _bitmap(view, lists[0])[0] & _bitmap(view, lists[1])[0]
    for pages in lists[2:]:
        words &= _bitmap(view, pages)[0]
    used = (words != 0).nonzero()[0]
    bits = np.unpackbits(words.take(used).view(np.uint8), bitorder="little").view(bool).nonzero()[0]
    slots: Array = used.take(bits >> 6) << 6 | bits & 63
    return slots


class Finder:
    """Looks the same slots up in any number of lists."""

    def __init__(self, view: View, slots: Array) -> None:
        self._view, self._slots = view, slots
        self._places: tuple[Array, Array] | None = None

    def look_up(self, pages: TermList) -> tuple[Array, Array]:
        """Return the indexes of those of the slots that hold the term, and its impacts there."""
        view, slots = self._view, self._slots
        size = view.snapshot.size
        if len(slots) <= _FEW_SLOTS or (size > _SMALL_INDEX and not are_long(view, [pages])):
            rows, is_held = locate(pages.slots, slots)
            held = is_held.nonzero()[0]
            return held, pages.impacts.take(rows.take(held))
        if size <= _SMALL_INDEX:
            name = pages.name, "by slot"
            by_slot = view.derived.fetch(name, lambda: spread(pages.impacts, pages.slots, size))
            impacts = by_slot.take(slots)
            held = (impacts != 0).nonzero()[0]
            return held, impacts.take(held)
        if self._places is None:
            self._places = slots >> 6, ~slots & 63
        (numbers, shifts), (words, before) = self._places, _bitmap(view, pages)
        up_to_slot = words.take(numbers) << shifts  # whose own bit is now the sign
        held = (up_to_slot < 0).nonzero()[0]
        rows = before.take(numbers.take(held))
        rows += np.bitwise_count(up_to_slot.take(held).view(np.uint64))
        rows -= 1
        return held, pages.impacts.take(rows)
