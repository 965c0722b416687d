"""Making a local copy from the segment's rows in PostgreSQL."""

import mmap
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np
import zstandard
from sqlalchemy import Connection

from indexer.analysis.analyzer import ALIGNMENT, ALIGNMENT_BITS
from indexer.analysis.fields import ASIDE, SHOWN, Field
from indexer.analysis.keys import CHARACTER_BITS, LATIN_KEYS, WORD_KEYS
from indexer.analysis.masking import mask
from indexer.base.arrays import Array, run_starts, starts_of
from indexer.index.layout import BLOCK, split_layout
from indexer.index.local.compiled import background_kernel, compiled
from indexer.index.local.format import (
    ANY_CHARACTER,
    CODE_BITS,
    DOC,
    FOOTER,
    KEY,
    MARK_BITS,
    PASSAGE,
    UNIT_ASIDE,
    first_slot,
    unit_bits,
)
from indexer.index.local.long_words import common_words, occurrences
from indexer.index.local.passages import LEAST_CHARACTERS, MAX_CHARACTERS, cut_pages
from indexer.index.local.weights import norms_of, weigh_docs
from indexer.index.merger import key_ranges
from indexer.index.segments import Outdated, Segment, read_range
from indexer.store.copy import read_bytes
from indexer.store.sql import numbers

FIELD_SEPARATOR = "\x1f"
STORED_FIELDS = ("url_id", "url", "published - '0001-01-01' + 1", "file_type", "noarchive")
"""The columns of `page_entries` that a hit shows, beside its title and text."""

_JOINED_FIELDS = f", '{FIELD_SEPARATOR}', ".join(STORED_FIELDS)
_PAGES = f"""
SELECT entry, concat({_JOINED_FIELDS}), fragments, title, text, layout,
       id_numbers + mobile_numbers > 0, least(max_snippet, {MAX_CHARACTERS})
FROM page_entries WHERE entry = ANY(%(entries)s)"""
_POSITIONS_AT_ONCE = 1 << 20
_SECTION_ALIGNMENT = 64

_unit_bits, _first_slot = compiled(unit_bits), compiled(first_slot)


@background_kernel
def fill_units(keys: Array, counts: Array, positions: Array, marks: Array, units: Array) -> None:
    """Set the unit at the position of each posting."""
    first = 0
    for number in range(len(keys)):
        bits = _unit_bits(keys[number])
        kept = MARK_BITS if bits & CODE_BITS else 0  # a guard's mark says nothing
        for n in range(first, first + counts[number]):
            units[positions[n]] |= bits | marks[n] & kept
        first += counts[number]


@background_kernel
def _fit_to_units(passages: Array, units: Array) -> None:
    """End each passage at its last unit, and mark the units of those that are aside."""
    for passage in passages:
        while passage.end > passage.start and not units[passage.end - 1]:
            passage.end -= 1
        for position in range(passage.start, passage.end if passage.flags & ASIDE else 0):
            if units[position]:
                units[position] |= UNIT_ASIDE


@background_kernel
def _list_docs(
    keys: Array,
    widths: Array,
    starts: Array,
    units: Array,
    doc_at: Array,
    norms: Array,
    weighing: Array,
) -> Array:
    """Return the lists of keys whose starts lie end to end, and count each one's docs."""
    elements = np.empty(len(starts), np.uint32)
    first = count = 0
    for n in range(len(keys)):
        key, width = keys[n], widths[n] + 0
        own, first = starts[first : first + key.positions], first + key.positions
        key.docs = weigh_docs(own, width, units, doc_at, norms, weighing[0], elements[count:])
        count += key.docs
    return elements[:count]


@background_kernel
def _fill_table(keys: Array, table: Array) -> None:
    for key in keys:
        slot = _first_slot(key.key, len(table))
        while table[slot].key:
            slot = slot + 1 & len(table) - 1
        table[slot] = key


def _groups(sizes: Array) -> Iterator[slice]:
    """Cut a run of things into groups of about `_POSITIONS_AT_ONCE`."""
    firsts = run_starts(starts_of(sizes.astype(np.int64)) // _POSITIONS_AT_ONCE).tolist()
    return (slice(first, end) for first, end in pairwise([*firsts, len(sizes)]))


def _character_keys(keys: Array) -> Array:
    """Return a key for each character, which has the positions of all the pairs that it starts."""
    pairs = keys[keys["key"] < LATIN_KEYS]
    firsts = run_starts(pairs["key"] >> CHARACTER_BITS)
    characters: Array = pairs[firsts]
    characters["key"] |= ANY_CHARACTER
    characters["positions"] = np.add.reduceat(pairs["positions"], firsts)
    return characters


def _occurrences(keys: Array, units: Array, positions: Array) -> Iterator[tuple[Array, ...]]:
    """Yield all that gets a list, a group at a time: keys, their widths, and where they start."""
    characters = _character_keys(keys)
    for kind in (keys, characters):
        for some in (kind[part] for part in _groups(kind["positions"])):
            first, second = some["first_position"][0], some["key"] & ANY_CHARACTER
            starts = positions[first : first + some["positions"].sum()]
            if kind is characters:
                starts = starts.copy()
                for one in np.split(starts, some["first_position"][1:] - first):
                    one.sort()
            is_pair = (some["key"] < LATIN_KEYS) & (second > 0) & (second < ANY_CHARACTER)
            yield some, 1 + is_pair.astype(np.int32), starts
    words, sorted_keys = common_words(units), keys["key"].copy()
    for some in (words[part] for part in _groups(words["count"])):
        found = [
            occurrences(units[start : start + width], sorted_keys, keys, positions, units)
            for start, width in some[["start", "width"]].tolist()
        ]
        records = np.zeros(len(some), KEY)
        records["key"], records["positions"] = some["key"], list(map(len, found))
        yield records, some["width"].copy(), np.concatenate(found)


class Source(NamedTuple):
    """A connection that sees the index as of one moment, on which threads take turns."""

    conn: Connection
    turn: AbstractContextManager[object]


class CopyWriter:
    def __init__(self, source: Source, segment: Segment, weighing: Array, file: BinaryIO) -> None:
        self._source, self._segment, self._weighing, self._file = source, segment, weighing, file
        self._footer = np.zeros(1, FOOTER)
        self._norms = norms_of(segment.entries, weighing)

    def write(self) -> None:
        """Write all but the checksum."""
        spans = self._segment.entries["span"]
        unit_count = int(spans.sum()) + ALIGNMENT
        # The file is its own working memory. Claiming its space makes a full disk an error.
        size = 4 * (unit_count + self._segment.posting_count)
        os.posix_fallocate(self._file.fileno(), 0, size)
        memory = mmap.mmap(self._file.fileno(), size)
        units, positions = np.split(np.frombuffer(memory, np.uint32), [unit_count])
        keys = self._read_postings(units, positions := positions.view(np.int32))
        self._footer["positions"] = units.nbytes
        self._file.truncate(units.nbytes + 4 * int(keys["positions"].sum()))
        self._file.seek(0, os.SEEK_END)

        doc_at = np.arange(len(spans), dtype=np.int32).repeat(spans >> ALIGNMENT_BITS)
        self._start("doc_at").write(doc_at.data)
        self._start("norms").write(self._norms.data)
        self._write_pages(units)
        self._write_lists(keys, units, positions, doc_at)
        self._file.write(self._footer.data)
        self._file.flush()

    def _start(self, section: str) -> BinaryIO:
        self._file.write(bytes(-self._file.tell() % _SECTION_ALIGNMENT))
        self._footer[section] = self._file.tell()
        return self._file

    def _read_postings(self, units: Array, positions: Array) -> Array:
        """Fill both arrays, and return the keys."""
        parts, count = [np.zeros(0, KEY)], 0
        for low, high in key_ranges([self._segment]):
            if low >= WORD_KEYS:
                break
            with self._source.turn:
                [lists] = read_range(self._source.conn, [self._segment], low, high)
            is_sound = lists.counts.sum() == len(lists.values) == len(lists.marks)
            if not is_sound or (lists.values >= len(units) - ALIGNMENT).any():
                raise Outdated
            fill_units(lists.keys, lists.counts, lists.values, lists.marks.copy(), units)
            positions[count : count + len(lists.values)] = lists.values
            parts.append(keys := np.zeros(len(lists.keys), KEY))
            keys["key"], keys["positions"] = lists.keys, lists.counts
            keys["first_position"] = count + starts_of(lists.counts)
            count += len(lists.values)
        return np.concatenate(parts)

    def _write_pages(self, units: Array) -> None:
        entries, file = self._segment.entries, self._start("stored")
        docs, parts, first_byte = np.zeros(len(entries), DOC), [], file.tell()
        count = 0
        for some in _groups(entries["span"]):
            own = docs[some]
            stored, blocks, block_counts = self._read_pages(entries["entry"][some].tolist(), own)
            most = len(blocks) + int(blocks["characters"].sum()) // LEAST_CHARACTERS
            passages = np.zeros(most, PASSAGE)
            passages = passages[
                : cut_pages(own, self._norms[some], blocks, block_counts, stored, passages)
            ]
            _fit_to_units(passages, units)
            passages["heading"] += count * (passages["heading"] >= 0)
            own["first_passage"] += count
            for name in ("fields_at", "text_at", "widths_at"):
                own[name] += file.tell() - first_byte
            file.write(stored.data)
            parts.append(passages)
            count += len(passages)
            is_prose = (passages["field"] == Field.BODY) & (passages["flags"] & SHOWN != 0)
            self._footer["body_units"] += (passages["end"] - passages["start"])[is_prose].sum()
            self._footer["body_passages"] += is_prose.sum()
        self._start("passages").writelines(part.data for part in parts)
        self._start("docs").write(docs.data)

    def _read_pages(self, entries: list[int], docs: Array) -> tuple[Array, Array, Array]:
        """Return what is stored of these entries, their blocks, and how many each has."""
        with self._source.turn:
            rows = read_bytes(self._source.conn, _PAGES, entries=numbers(entries))
        by_entry = {int.from_bytes(row[0]): row[1:] for row in rows}
        decompress = zstandard.ZstdDecompressor().decompress
        pieces: list[bytes] = []
        blocks: list[bytes] = []
        sizes: list[tuple[int, int]] = []
        for entry in entries:
            if entry not in by_entry:
                pieces += (b"", b"", b"")
                blocks.append(b"")
                sizes.append((0, 0))
                continue
            fields, fragments, title, content, packed, is_personal, limit = by_entry[entry]
            own_blocks, widths = split_layout(decompress(packed))
            text = b"\n".join((title, content, b""))
            characters = text.decode()
            if is_personal[0]:
                text = mask(characters).encode()
            text += b" " * (len(widths) - len(characters))  # if damaged, kernels stay within it
            names = bytes(fragments).replace(b"\n", b"\0")
            pieces += (b"\0".join((fields, names, b"")), text, widths)
            blocks.append(own_blocks)
            sizes.append((len(fields), int.from_bytes(limit)))
        docs["field_bytes"], docs["snippet_characters"] = np.array(sizes).T
        starts = starts_of(np.fromiter(map(len, pieces), np.int64, len(pieces)))
        docs["fields_at"], docs["text_at"], docs["widths_at"] = starts.reshape(-1, 3).T
        counts = np.fromiter(map(len, blocks), np.int64, len(blocks)) // BLOCK.itemsize
        stored, records = b"".join(pieces), b"".join(blocks)
        return np.frombuffer(stored, np.uint8), np.frombuffer(records, BLOCK), counts

    def _write_lists(self, keys: Array, units: Array, positions: Array, doc_at: Array) -> None:
        file, count, parts = self._start("lists"), 0, [keys[:0]]
        for some, widths, starts in _occurrences(keys, units, positions):
            elements = _list_docs(some, widths, starts, units, doc_at, self._norms, self._weighing)
            some["first_doc"] = count + starts_of(some["docs"])
            file.write(elements.data)
            parts.append(some)
            count += len(elements)
        listed = np.concatenate(parts)
        table = np.zeros(1 << (len(listed) * 5 // 4).bit_length(), KEY)
        _fill_table(listed, table)
        self._start("keys").write(table.data)
        self._footer["key_slots"] = len(table)
