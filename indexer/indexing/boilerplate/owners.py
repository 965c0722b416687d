"""Elect, for each block of boilerplate, the one page on which it matches."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import unpack_hashes
from indexer.indexing.batch.pending import PendingPage
from indexer.ledger.policy import Policy
from indexer.store.copy import copy_rows, read_bytes
from indexer.store.raw_pages import add_to_backlog
from indexer.store.schema.index import boilerplate
from indexer.store.sql import numbers, run

HIDDEN_DEPTH = 1000
"""Added to the depth of a page that is not public, so that blocks go to public pages first."""


class Owner(NamedTuple):
    url_id: int
    depth: int
    shared: bool


def elect(conn: Connection, pages: Sequence[PendingPage]) -> dict[int, set[int]]:
    """Give each block to the page nearest the home page. Return the blocks that each now holds.

    A page that loses a block goes back to the backlog. The caller holds the writers' lock.
    """
    keys = {page.url_id: set(page.labelled.boilerplate) for page in pages}
    rows = run(
        conn,
        "SELECT * FROM boilerplate WHERE block = ANY(%(keys)s) OR url_id = ANY(%(ids)s)",
        keys=numbers(set().union(*keys.values())),
        ids=numbers(keys),
    )
    before = {key: Owner(*owner) for key, *owner in rows}
    owners = {key: owner for key, owner in before.items() if key in keys.get(owner.url_id, (key,))}
    vacated = before.keys() - owners.keys()
    decided: set[int] = set()  # shared, and held no farther from home than any page to come
    for page in sorted(pages, key=lambda page: (page.depth, len(page.url))):
        for key in keys[page.url_id] - decided:
            owner = owners.get(key)
            if owner is None:
                owners[key] = Owner(page.url_id, page.depth, key in vacated)
            elif page.depth < owner.depth:
                owners[key] = Owner(page.url_id, page.depth, True)
            elif owner.shared:
                decided.add(key)
            elif owner.url_id != page.url_id:
                owners[key] = owner._replace(shared=True)
    held: dict[int, set[int]] = {}
    for key, owner in owners.items():
        held.setdefault(owner.url_id, set()).add(key)

    changed = {key: owner for key, owner in owners.items() if before.get(key) != owner}
    replaced = changed.keys() & before.keys()
    statement = "DELETE FROM boilerplate WHERE block = ANY(%(keys)s)"
    run(conn, statement, keys=numbers(vacated | replaced))
    copy_rows(
        conn, boilerplate, boilerplate.c.keys(), [(k, *owner) for k, owner in changed.items()]
    )
    losers = {before[key].url_id for key in replaced if before[key].url_id != owners[key].url_id}
    add_to_backlog(conn, losers - keys.keys())
    orphans = [key for key in vacated if before[key].shared]
    _call_heirs(conn, orphans, {page.scope for page in pages}, keys.keys())
    return held


def release(conn: Connection, url_ids: Collection[int], scopes: Iterable[str] = ()) -> None:
    """Forget these pages' blocks, and pass on those that they held, in their sites or these."""
    statement = "DELETE FROM page_blocks WHERE url_id = ANY(%(ids)s) RETURNING scope"
    scopes = {*scopes, *(scope for (scope,) in run(conn, statement, ids=numbers(url_ids)))}
    statement = "DELETE FROM boilerplate WHERE url_id = ANY(%(ids)s) RETURNING block, shared"
    orphans = [key for key, shared in run(conn, statement, ids=numbers(url_ids)) if shared]
    _call_heirs(conn, orphans, scopes, url_ids)


def reconsider_owners(conn: Connection) -> None:
    """Elect again on the sites where pages have been hidden or made public since."""
    policy = Policy.load(conn)
    pages = run(
        conn,
        "SELECT url_id, url, site_id, b.depth, scope FROM page_blocks b JOIN urls ON id = url_id",
    )
    turned = [
        page
        for page in pages
        if bool(policy.audience(page.url, page.site_id, page.url_id))
        != (page.depth >= HIDDEN_DEPTH)
    ]
    if not turned:
        return
    scopes = {page.scope for page in turned}
    for table in ("page_blocks", "boilerplate"):
        run(
            conn,
            f"""UPDATE {table} SET depth = (depth + %(step)s) %% (2 * %(step)s)
                WHERE url_id = ANY(%(ids)s)""",
            step=HIDDEN_DEPTH,
            ids=numbers(page.url_id for page in turned),
        )
    held = run(
        conn,
        """SELECT block, url_id FROM boilerplate JOIN page_blocks p USING (url_id)
           WHERE shared AND p.depth >= %(step)s AND scope = ANY(%(scopes)s)""",
        step=HIDDEN_DEPTH,
        scopes=list(scopes),
    )
    _call_heirs(conn, [row.block for row in held], scopes, ())
    add_to_backlog(conn, {row.url_id for row in held})


def _call_heirs(
    conn: Connection, orphans: Sequence[int], scopes: Collection[str], leaving: Collection[int]
) -> None:
    """Seat the nearest other page that has each block, and have it indexed again."""
    if not orphans:
        return
    rows = read_bytes(
        conn,
        """SELECT url_id, depth, boilerplate FROM page_blocks
           WHERE scope = ANY(%(scopes)s) AND url_id <> ALL(%(ids)s) ORDER BY depth, url_id""",
        scopes=list(scopes),
        ids=numbers(leaving),
    )
    keys, counts = unpack_hashes(row[2] for row in rows)
    at = np.isin(keys, orphans).nonzero()[0]
    found, firsts = np.unique(keys[at], return_index=True)
    heirs = [rows[n] for n in counts.cumsum().searchsorted(at[firsts], "right")]
    owners = [
        (key, int.from_bytes(url_id), int.from_bytes(depth), True)
        for key, (url_id, depth, _) in zip(found.tolist(), heirs, strict=True)
    ]
    run(conn, "DELETE FROM boilerplate WHERE block = ANY(%(keys)s)", keys=numbers(found))
    copy_rows(conn, boilerplate, boilerplate.c.keys(), owners)
    add_to_backlog(conn, {owner[1] for owner in owners})
