"""Pick pages by their addresses and those of their equal copies."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array, locate
from indexer.index.reader import NO_SLOT, IndexReader
from indexer.index.segments import Segment, load_urls
from indexer.search.reader.cache import Cache
from indexer.search.reader.visibility import Visibility


class Addresses:
    """Masks here have one element for each entry of the index, unless they say otherwise."""

    def __init__(
        self,
        index: IndexReader,
        visibility: Visibility,
        cache: Cache,
        conn: Callable[[], Connection],
    ) -> None:
        self._index, self._visibility = index, visibility
        self._cache, self._conn = cache, conn

    @cached_property
    def hosts(self) -> tuple[list[str], Array]:
        """Every host, and each entry's index into them."""
        numbers: dict[str, int] = {}
        parts = [np.zeros(0, np.int32)]
        for segment in self._index.segments:
            own = [numbers.setdefault(host, len(numbers)) for host in segment.hosts]
            parts.append(np.array(own, np.int32)[segment.entries["host"]])
        return list(numbers), np.concatenate(parts)

    @cached_property
    def _hosts_by_operand(self) -> dict[str, list[int]]:
        """A name covers its subdomains, on any port unless it has one."""
        found: dict[str, list[int]] = {}
        for number, host in enumerate(self.hosts[0]):
            for name in {host, host.rpartition(":")[0] or host}:
                labels = name.split(".")
                for first in range(len(labels)):
                    found.setdefault(".".join(labels[first:]), []).append(number)
        return found

    def hosts_under(self, wanted: str) -> list[int]:
        """Return the numbers of the hosts that a name covers."""
        return self._hosts_by_operand.get(wanted, [])

    def on_host(self, wanted: str) -> Array:
        _, numbers = self.hosts
        covered = self.hosts_under(wanted)
        mask: Array = numbers == covered[0] if len(covered) == 1 else np.isin(numbers, covered)
        return mask

    def starting(self, prefix: str) -> Array:
        """Match the start of a URL, given in lower case and without its scheme."""
        return self._matching(f"\n[a-z]+://{re.escape(prefix)}")

    def containing(self, needle: str) -> Array:
        """Match lower-case text anywhere in a URL."""
        return self._matching(re.escape(needle))

    def with_path(self, start: str) -> Array:
        """Match the start of a URL's path, given in lower case and without its first slash."""
        return self._matching(f"\n[a-z]+://[^/\n]+/{re.escape(start)}")

    def _matching(self, expression: str) -> Array:
        masks = [self._in_segment(segment, expression) for segment in self._index.segments]
        return np.concatenate([np.zeros(0, bool), *masks])

    def _in_segment(self, segment: Segment, expression: str) -> Array:
        def lines() -> tuple[bytes, Array]:
            text = b"\n" + load_urls(self._conn(), segment)
            return text, (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0]

        def search() -> Array:
            text, line_starts = self._cache.fetch(("urls", segment.id), lines)
            found = re.finditer(f"{expression}.*".encode(), text)  # once in each line
            offsets = np.fromiter(map(re.Match.start, found), np.int64)
            mask = np.zeros(len(segment.entries), bool)
            mask[line_starts.searchsorted(offsets, "right") - 1] = True
            return mask

        return self._cache.fetch(("in urls", segment.id, expression), search)

    @cached_property
    def _slots_of_copies(self) -> Array:
        """For each of the index's copies, the page that it equals."""
        index = self._index
        digests = index.column("digest")
        wanted, held = digests[index.copy_rows], digests[index.page_rows]
        may_be_wanted = np.zeros(1 << 20, bool)  # spares sorting every page's digest
        may_be_wanted[wanted % len(may_be_wanted)] = True
        slots = may_be_wanted[held % len(may_be_wanted)].nonzero()[0]
        slots = slots[held[slots].argsort()]
        at, is_found = locate(held[slots], wanted)
        return np.where(is_found, slots[at] if len(slots) else at, NO_SLOT)

    def copies_of(self, slots: Array, *, insider: bool) -> tuple[Array, Array]:
        """Return the rows of these pages' copies that the visitor may see, and the page of each."""
        rows = self._index.copy_rows
        if not len(rows):
            return rows, rows
        is_wanted = np.isin(self._slots_of_copies, slots, kind="table")
        is_wanted &= self._visibility.admits(rows, insider)
        return rows[is_wanted], self._slots_of_copies[is_wanted]

    def pages(self, mask: Array, *, insider: bool) -> Array:
        """Return, by slot, whether the page or a copy that the visitor may see is in the mask."""
        by_slot: Array = mask[self._index.is_page]
        copies = self._index.copy_rows
        is_match = mask[copies] & self._visibility.admits(copies, insider)
        if is_match.any():
            slots = self._slots_of_copies[is_match]
            by_slot[slots[slots != NO_SLOT]] = True
        return by_slot
