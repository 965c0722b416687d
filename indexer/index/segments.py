"""Segments: immutable sets of entries with their postings, written, read and published.

An entry is one version of one text: a page, the anchors that point to a page, or the bare URL
of an equal copy. It is live until its id is listed in `dead_entries`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array, with_zero
from indexer.base.hashing import hash_bytes
from indexer.base.urls import authority_of
from indexer.index.postings import Postings
from indexer.store.copy import copy_rows, read_bytes
from indexer.store.schema.index import segment_blocks, segments
from indexer.store.sql import numbers, run


class EntryKind(IntEnum):
    PAGE = 0
    ANCHORS = 1
    COPY = 2


TABLE_OF_KIND = {
    EntryKind.PAGE: "page_entries",
    EntryKind.ANCHORS: "page_anchors",
    EntryKind.COPY: "copies",
}
"""Where the live entries of each kind are listed."""

ENTRY = np.dtype(
    [
        ("entry", "<i4"),
        ("url_id", "<i4"),
        ("digest", "<i8"),  # joins a copy to its page
        ("site_id", "<i4"),  # 0 for none
        ("host", "<i4"),  # a line of the segment's hosts
        ("span", "<u4"),  # positions that it takes; entries lie end to end
        ("length", "<u4"),  # units of content
        ("published", "<i4"),  # the date's ordinal; 0 for none
        ("norm", "<f4"),  # length of its vector of 1 + ln(count) by word
        ("expires", "<u4"),  # seconds since 1970, after which it is not to be shown; 0 for never
        ("series", "<i8"),  # this and the next four are those of `Edition`
        ("edition_day", "<i4"),
        ("edition_dates", "<i4"),
        ("edition_year", "<i2"),
        ("title_year", "<i2"),
        ("file_type", "S4"),
        ("title_length", "<u2"),
        ("kind", "u1"),
        ("page_kind", "u1"),
        ("is_home", "?"),
        ("listing", "u1"),  # a `Listing`
    ]
)
DIRECTORY = np.dtype([("first_key", "<i8"), ("postings", "<u4")])


class Outdated(Exception):
    """What a reader asked for belongs to a generation that has since been replaced."""


class Entries:
    """A segment's entries, held field by field: readers take one field of all at a time."""

    def __init__(self, records: Array) -> None:
        self._fields: dict[str, Array] = {}
        for name in ENTRY.names or ():
            field, blank = records[name].copy(), np.zeros(1, ENTRY[name])
            is_used = np.count_nonzero(field)
            self._fields[name] = field if is_used else np.broadcast_to(blank, len(field))

    def __len__(self) -> int:
        return len(self._fields["entry"])

    def __getitem__(self, name: str) -> Array:
        return self._fields[name]

    def records(self, rows: Array | slice) -> Array:
        records = np.zeros(len(self._fields["entry"][rows]), ENTRY)
        for name, field in self._fields.items():
            records[name] = field[rows]
        return records


class Segment:
    def __init__(self, id_: int, directory: memoryview, entries: memoryview, hosts: str) -> None:
        self.id = id_
        self.entries = Entries(np.frombuffer(entries, ENTRY))
        self.digest = hash_bytes(b"%x %x" % (hash_bytes(entries), hash_bytes(directory)))
        self.holds_anchors = bool((self.entries["kind"][:1] == EntryKind.ANCHORS).any())
        """Anchors and pages are never in one segment."""
        self.hosts = hosts.split("\n")
        blocks = np.frombuffer(directory, DIRECTORY)
        self.first_keys: list[int] = blocks["first_key"].tolist()
        self.postings_before: Array = with_zero(blocks["postings"].cumsum())

    @property
    def posting_count(self) -> int:
        return int(self.postings_before[-1])

    def blocks_for(self, low: int, high: int) -> range:
        """Return the blocks that may hold keys from `low` up to `high`."""
        keys = self.first_keys
        return range(max(bisect_right(keys, low) - 1, 0), bisect_left(keys, high))


def load_segments(conn: Connection, ids: Iterable[int]) -> dict[int, Segment]:
    query = "SELECT id, directory, entries, hosts FROM segments WHERE id = ANY(%(ids)s)"
    loaded = (
        Segment(int.from_bytes(id_), directory, entries, str(hosts, "utf-8"))
        for id_, directory, entries, hosts in read_bytes(conn, query, ids=numbers(ids))
    )
    return {segment.id: segment for segment in loaded}


def load_urls(conn: Connection, segment: Segment) -> bytes:
    """Return the entries' URLs in lower case, one to a line."""
    rows = read_bytes(conn, "SELECT urls FROM segments WHERE id = %(id)s", id=segment.id)
    if not rows:
        raise Outdated
    return bytes(rows[0][0])


def read_blocks(
    conn: Connection, wanted: Sequence[tuple[Segment, Sequence[int]]]
) -> list[list[list[memoryview]]]:
    """Return the blocks with the given numbers, for each segment, in one statement."""
    names = [(segment.id, segment.first_keys[n]) for segment, blocks in wanted for n in blocks]
    rows = read_bytes(
        conn,
        """SELECT b.* FROM unnest(%(ids)s::bigint[], %(keys)s::bigint[]) AS wanted (id, key),
           LATERAL (SELECT keys, ends, postings, marks FROM segment_blocks
                    WHERE segment_id = wanted.id AND first_key = wanted.key OFFSET 0) b""",
        ids=numbers(id_ for id_, _ in names),
        keys=numbers(key for _, key in names),
    )
    if len(rows) != len(names):
        raise Outdated
    found = iter(rows)  # a lateral join keeps the order of its left side
    return [[next(found) for _ in blocks] for _, blocks in wanted]


def read_range(conn: Connection, parts: Sequence[Segment], low: int, high: int) -> list[Postings]:
    """Return each segment's lists for the keys from `low` up to `high`."""
    found = read_blocks(conn, [(segment, segment.blocks_for(low, high)) for segment in parts])
    return [Postings.from_blocks(blocks).between(low, high) for blocks in found]


class SegmentWriter:
    """Writes one segment, which nobody sees until its transaction commits."""

    def __init__(self, conn: Connection) -> None:
        self._conn = conn
        self._id = run(conn, "SELECT nextval('segments_id_seq')")[0][0]
        self._directory: list[tuple[int, int]] = []

    def add(self, postings: Postings) -> None:
        """Add lists whose keys follow all those added so far."""
        blocks = list(postings.blocks())
        self._directory += [(block.first_key, len(block.marks)) for block in blocks]
        rows = ((self._id, *block) for block in blocks)
        copy_rows(self._conn, segment_blocks, segment_blocks.c.keys(), rows)

    def finish(self, entries: Array, urls: Sequence[str]) -> None:
        hosts: dict[str, int] = {}
        entries["host"] = [hosts.setdefault(url and authority_of(url), len(hosts)) for url in urls]
        directory = np.array(self._directory, DIRECTORY)
        row = (
            self._id,
            directory.tobytes(),
            entries.tobytes(),
            "\n".join(hosts),
            "\n".join(urls).lower(),
        )
        copy_rows(self._conn, segments, segments.c.keys(), [row])


def new_entry_ids(conn: Connection, count: int) -> list[int]:
    query = "SELECT nextval('entry_ids') FROM generate_series(1, %(count)s)"
    return [id_ for (id_,) in run(conn, query, count=count)]


def kill_entries(conn: Connection, entries: Iterable[int]) -> None:
    statement = "INSERT INTO dead_entries SELECT unnest(%(ids)s::int[]) ON CONFLICT DO NOTHING"
    run(conn, statement, ids=numbers(entries))


def next_generation(conn: Connection) -> int:
    """Number the change that this transaction publishes. The caller holds the writers' lock."""
    statement = "UPDATE index_state SET generation = generation + 1 RETURNING generation"
    generation: int = run(conn, statement)[0][0]
    return generation
