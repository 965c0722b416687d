"""Verify the index against the stored pages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import zstandard
from sqlalchemy import Connection

from indexer.analysis.fields import Field
from indexer.analysis.keys import LIKENESS_KEYS, PLACE_BITS, WORD_KEYS, word_key
from indexer.base.arrays import Array, scramble
from indexer.extract.pool import ParserPool
from indexer.index.merger import key_ranges
from indexer.index.reader import NO_SLOT, IndexReader
from indexer.index.segments import TABLE_OF_KIND, Outdated, read_range
from indexer.indexing.batch.pending import PendingPage, parse_all
from indexer.indexing.run import Progress
from indexer.store.copy import read_columns
from indexer.store.database import Database
from indexer.store.raw_pages import digest_of, load_pages
from indexer.store.sql import consistent_read, numbers, run, scalar

_PAGES_AT_ONCE = 200

_DISAGREEMENTS = {
    "is listed as indexed but has no page": """
        SELECT url FROM urls u WHERE state = 'indexed'
        AND NOT EXISTS (SELECT FROM page_entries WHERE url_id = u.id)
        AND NOT EXISTS (SELECT FROM backlog WHERE url_id = u.id)""",
    "is searchable but has no stored page": """
        SELECT url FROM page_entries p
        WHERE NOT EXISTS (SELECT FROM raw_pages WHERE url_id = p.url_id)""",
    "is a copy of no page": """
        SELECT url FROM copies c JOIN urls ON id = url_id
        WHERE NOT EXISTS (SELECT FROM page_entries WHERE digest = c.digest)
        AND NOT EXISTS (SELECT FROM backlog WHERE url_id = c.url_id)""",
}


class CheckReport(NamedTuple):
    pages: int
    waiting: int  # stored and not yet indexed, which is no fault
    faults: list[str]


class _Totals(NamedTuple):
    """What the postings hold for each slot."""

    units: Array  # of content
    words: Array  # the sum of the hashes of its distinct words


def _check_entries(conn: Connection, index: IndexReader) -> Iterator[str]:
    live, kinds = index.column("entry")[index.is_live], index.column("kind")
    for kind, table in TABLE_OF_KIND.items():
        [listed] = read_columns(conn, f"SELECT entry FROM {table} ORDER BY 1", "i4")
        if not np.array_equal(listed, np.sort(live[kinds[index.is_live] == kind])):
            yield f"the segments' live entries are not those that {table} lists"


def _add_up(conn: Connection, index: IndexReader, totals: _Totals) -> Iterator[str]:
    for segment, first_row in zip(index.segments, index.first_rows, strict=True):
        ends = segment.entries["span"].cumsum()
        try:
            for low, high in key_ranges([segment]):
                [lists] = read_range(conn, [segment], low, min(high, LIKENESS_KEYS))
                if low < WORD_KEYS:
                    is_content = lists.marks & PLACE_BITS <= Field.H3
                    docs = ends.searchsorted(lists.values[is_content], "right")
                    slots = index.slot_of_row[first_row + docs]
                    totals.units[:] += np.bincount(slots[slots != NO_SLOT], minlength=index.size)
                else:
                    slots = index.slots_of_entries(lists.values)
                    hashes = scramble(lists.keys).repeat(lists.counts)
                    np.add.at(totals.words, slots[slots != NO_SLOT], hashes[slots != NO_SLOT])
        except (Outdated, ValueError, IndexError):
            yield f"segment {segment.id} is damaged"


def _check_pages(
    conn: Connection, index: IndexReader, totals: _Totals, progress: Progress
) -> Iterator[str]:
    lengths, page_ids = index.by_slot("length"), np.sort(index.page_ids)
    with ParserPool() as parsers:
        for start in range(0, len(page_ids), _PAGES_AT_ONCE):
            rows = run(
                conn,
                """SELECT url_id, p.url, p.digest, r.digest AS raw_digest, words
                   FROM page_entries p
                   JOIN raw_pages r USING (url_id) LEFT JOIN page_words USING (url_id)
                   WHERE url_id = ANY(%(ids)s) AND url_id NOT IN (SELECT url_id FROM backlog)""",
                ids=numbers(page_ids[start : start + _PAGES_AT_ONCE].tolist()),
            )
            try:
                stored = load_pages(conn, [row.url_id for row in rows])
            except zstandard.ZstdError:
                yield f"a stored page at or soon after {rows[0].url} cannot be decompressed"
                continue
            raw_digests = {page.url_id: digest_of(page.body) for page in stored}
            parsed_pages = parse_all(stored, parsers)
            for url_id, url, digest, raw_digest, words in rows:
                [slot] = index.slots_of_pages([url_id])
                keys = np.array([word_key(term) for term in set((words or "").split())], np.int64)
                page = PendingPage(url_id, 0, url, 0, 0, raw_digest, parsed_pages[url_id])
                if raw_digests[url_id] != raw_digest:
                    yield f"{url} has stored bytes that differ from those fetched"
                elif page.digest != digest:
                    yield f"{url} is indexed with other text than its stored page has"
                elif (totals.units[slot], totals.words[slot]) != (
                    lengths[slot],
                    scramble(keys).sum(),
                ):
                    yield f"{url} has postings that do not match its words"
            progress(len(rows))


def check_index(database: Database, progress: Progress = lambda pages: None) -> CheckReport:
    """Read every posting and every stored page, as of one moment, and compare them."""
    with consistent_read(database.engine) as conn:
        index = IndexReader(conn)
        totals = _Totals(np.zeros(index.size, np.int64), np.zeros(index.size, np.uint64))
        faults = [
            *(
                f"{url} {fault}"
                for fault, sql in _DISAGREEMENTS.items()
                for (url,) in run(conn, sql)
            ),
            *_check_entries(conn, index),
            *_add_up(conn, index, totals),
            *_check_pages(conn, index, totals, progress),
        ]
        waiting = scalar(conn, "SELECT count(*) FROM backlog")
    return CheckReport(index.size, waiting, faults)
