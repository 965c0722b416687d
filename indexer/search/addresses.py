"""Pick pages by their addresses and those of their equal copies."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from indexer.arrays import Array, locate
from indexer.index.segments import Segment, load_urls
from indexer.index.snapshot import Snapshot
from indexer.search.cache import Cache
from indexer.store.privacy import Privacy, is_private_host


class Addresses:
    """Masks here have one element for each entry of the snapshot, unless they say otherwise."""

    def __init__(
        self, snapshot: Snapshot, privacy: Privacy, cache: Cache, conn: Callable[[], Connection]
    ) -> None:
        self._snapshot, self._privacy, self._cache, self._conn = snapshot, privacy, cache, conn

    @cached_property
    def hosts(self) -> tuple[list[str], Array]:
        """Every host, and each entry's index into them."""
        numbers: dict[str, int] = {}
        parts = [np.zeros(0, np.int32)]
        for segment in self._snapshot.segments:
            own = [numbers.setdefault(host, len(numbers)) for host in segment.hosts]
            parts.append(np.array(own, np.int32)[segment.entries["host"]])
        return list(numbers), np.concatenate(parts)

    @cached_property
    def is_internal(self) -> Array:
        site_ids = self._snapshot.column("site_id")
        mask = np.isin(site_ids, list(self._privacy.site_ids))
        hosts = (host for segment in self._snapshot.segments for host in segment.hosts if host)
        if any(map(is_private_host, hosts)):
            names, numbers = self.hosts
            is_private = np.array([bool(name) and is_private_host(name) for name in names])
            mask |= is_private[numbers] & (site_ids == 0)
        for prefix in self._privacy.prefixes:
            mask |= self.containing(f"\nhttp{prefix}") | self.containing(f"\nhttps{prefix}")
        return mask

    def on_host(self, wanted: str) -> Array:
        """Match a host and its subdomains, on any port unless one is named."""
        names, numbers = self.hosts
        endings = (f".{wanted}",)
        matches = [
            f".{name}".endswith(endings) or f".{name.rpartition(':')[0]}".endswith(endings)
            for name in names
        ]
        mask: Array = np.array(matches, bool)[numbers]
        return mask

    def containing(self, needle: str) -> Array:
        """Match lower-case text in an address. A leading newline stands for its start."""
        masks = [self._containing(segment, needle) for segment in self._snapshot.segments]
        return np.concatenate([np.zeros(0, bool), *masks])

    def _containing(self, segment: Segment, needle: str) -> Array:
        def lines() -> tuple[bytes, Array]:
            text = b"\n" + load_urls(self._conn(), segment)
            return text, (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0]

        def search() -> Array:
            text, line_starts = self._cache.fetch(("urls", segment.id), lines)
            wanted = needle.encode()
            lengths = np.fromiter(map(len, text.split(wanted)), np.int64)
            offsets = (lengths[:-1] + len(wanted)).cumsum() - len(wanted)
            mask = np.zeros(len(segment.entries), bool)
            mask[line_starts.searchsorted(offsets, "right") - 1] = True
            return mask

        return self._cache.fetch(("in urls", segment.id, needle), search)

    def pages(self, mask: Array, *, insider: bool) -> Array:
        """Return, by slot, whether the page or a copy that the visitor may see is in the mask."""
        snapshot = self._snapshot
        by_slot: Array = mask[snapshot.page_rows]
        copies = snapshot.copy_rows[mask[snapshot.copy_rows]]
        if not insider:
            copies = copies[~self.is_internal[copies]]
        if len(copies):
            digests = snapshot.column("digest")
            by_slot |= locate(np.sort(digests[copies]), digests[snapshot.page_rows])[1]
        return by_slot
