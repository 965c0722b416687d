"""Find the blocks that repeat across a site."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array, locate, starts_of, unpack_hashes
from indexer.base.hashing import pack_hashes, read_hashes
from indexer.extract.content.labelled import block_hashes
from indexer.extract.model.document import Template
from indexer.indexing.batch.pending import PendingPage
from indexer.indexing.batch.template_store import load_template
from indexer.store.copy import read_bytes, read_columns
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import numbers, run

SAMPLE_PAGES = 400
MIN_REPEATS = 3

_GROWTH_WHILE_INDEXING = 1.0
_GROWTH_AT_REST = 0.05
_PAGES_AT_ONCE = 2000


def _repeating(sample: Sequence[memoryview | bytes], before: Template, is_settled: bool) -> Array:
    """Return the hashes on a large share of the pages.

    So that a block near the line does not keep sending its pages back to be indexed, one that is
    in needs half the share to stay, and one that a large sample left out needs twice to enter.
    """
    needed = max(MIN_REPEATS, min(0.3 * len(sample), 18), 0.15 * len(sample))
    hashes, pages = np.unique(unpack_hashes(sample)[0], return_counts=True)
    stays = np.isin(hashes, read_hashes(before.packed)) & (pages >= max(MIN_REPEATS, needed / 2))
    repeating: Array = hashes[(pages >= needed * (1 + is_settled)) | stays]
    return repeating


def _resample(conn: Connection, scope: str, arriving: Sequence[PendingPage] = ()) -> None:
    fresh = {pending_page.digest: pending_page for pending_page in arriving}
    stored = read_bytes(
        conn,
        """SELECT blocks, count(*) OVER () FROM page_blocks
           WHERE scope = %(scope)s AND url_id <> ALL(%(ids)s::int[])
             AND url_id NOT IN (SELECT url_id FROM page_entries WHERE digest = ANY(%(digests)s))
           ORDER BY hashint4(url_id) LIMIT %(limit)s""",
        scope=scope,
        ids=[pending_page.url_id for pending_page in arriving],
        digests=list(fresh),
        limit=SAMPLE_PAGES,
    )
    sample: list[memoryview | bytes] = [
        *(row[0] for row in stored),
        *(
            pack_hashes(set(block_hashes(pending_page.parsed)))
            for pending_page in islice(fresh.values(), SAMPLE_PAGES)
        ),
    ]
    query = "SELECT 1 FROM templates WHERE scope = %(scope)s AND sampled >= %(large)s"
    is_settled = bool(run(conn, query, scope=scope, large=SAMPLE_PAGES // 2))
    run(
        conn,
        """INSERT INTO templates VALUES (%(scope)s, %(pages)s, 0, %(blocks)s)
           ON CONFLICT (scope) DO UPDATE
           SET sampled = excluded.sampled, changed = 0, blocks = excluded.blocks""",
        scope=scope,
        pages=len(fresh) + (int.from_bytes(stored[0][1]) if stored else 0),
        blocks=pack_hashes(_repeating(sample, load_template(conn, scope), is_settled).tolist()),
    )


def update_template(conn: Connection, scope: str, arriving: Sequence[PendingPage]) -> Template:
    """Return a site's template, worked out anew each time the site has doubled."""
    counted = run(
        conn,
        """UPDATE templates SET changed = changed + %(count)s WHERE scope = %(scope)s
           RETURNING changed >= sampled * %(growth)s""",
        scope=scope,
        count=len(arriving),
        growth=_GROWTH_WHILE_INDEXING,
    )
    if not counted or counted[0][0]:
        _resample(conn, scope, arriving)
        run(conn, "UPDATE templates SET is_applied = false WHERE scope = %(scope)s", scope=scope)
    return load_template(conn, scope)


def apply_templates(conn: Connection) -> None:
    """Send back to the backlog every page that was labelled under another template."""
    due = run(
        conn,
        """UPDATE templates SET is_applied = true
           WHERE NOT is_applied OR changed > sampled * %(growth)s
           RETURNING scope, changed > sampled * %(growth)s""",
        growth=_GROWTH_AT_REST,
    )
    for scope, has_grown in due:
        if has_grown:
            _resample(conn, scope)
        add_to_backlog(conn, _labelled_otherwise(conn, scope))


def _labelled_otherwise(conn: Connection, scope: str) -> Iterator[int]:
    template = np.array(sorted(read_hashes(load_template(conn, scope).packed)), np.int64)
    [ids] = read_columns(
        conn, "SELECT url_id FROM page_blocks WHERE scope = %(scope)s", "i4", scope=scope
    )
    for start in range(0, len(ids), _PAGES_AT_ONCE):
        query = "SELECT url_id, template, blocks FROM page_blocks WHERE url_id = ANY(%(ids)s)"
        rows = read_bytes(conn, query, ids=numbers(ids[start : start + _PAGES_AT_ONCE].tolist()))
        hashes, counts = unpack_hashes(row[2] for row in rows)
        digests = np.bitwise_xor.reduceat(hashes * locate(template, hashes)[1], starts_of(counts))
        for (url_id, used, _), digest in zip(rows, digests.tolist(), strict=True):
            if int.from_bytes(used) != digest:
                yield int.from_bytes(url_id)
