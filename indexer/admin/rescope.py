"""Bringing the ledger into line after a site is added, changed or removed."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, text

from indexer.base.reasons import Reason
from indexer.base.urls import authority_of
from indexer.ledger.control import note_site_change
from indexer.ledger.frontier import STORED, UrlKind, requeue
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Refusal, Scope, Site
from indexer.store.copy import as_json
from indexer.store.raw_pages import add_to_backlog
from indexer.store.schema.crawl import urls

_ROWS_AT_ONCE = 10_000
_BY_RULE = (
    Reason.OUT_OF_SCOPE,
    Reason.EXCLUDED,
    Reason.NOT_INCLUDED,
    Reason.DEPTH,
    Reason.PRIVATE_ADDRESS,
)


def apply_rules(conn: Connection, site_id: int, *, leaving: bool = False) -> None:
    """Skip what a site's rules now bar, and queue what they now allow. Needs the writers' lock.

    Addresses move to the narrowest site that covers them. If the site is `leaving`, those that
    no other site covers are erased.
    """
    scope = Scope.load(conn)
    site = scope.sites[site_id]
    if leaving:
        scope = Scope(other for other in scope.sites.values() if other is not site)
        left_out = """DELETE FROM urls WHERE site_id IS NULL AND reason = :reason
                      AND referrer IN (SELECT url FROM urls WHERE site_id = :site)"""
        conn.execute(text(left_out), {"site": site_id, "reason": Reason.OUT_OF_SCOPE})
    policy = Policy(scope)
    for rows in _rows_near(conn, site):
        _sort_out(conn, policy, site, rows)
    if not leaving:
        _apply_budget(conn, site)
    note_site_change(conn)


def skip(conn: Connection, refusals: dict[int, Refusal]) -> None:
    """Mark addresses as barred, and erase their pages."""
    if not refusals:
        return
    erase_pages(conn, list(refusals))
    conn.execute(
        text("""
            WITH skipped AS (
                UPDATE urls u SET state = 'skipped', reason = r.reason, detail = r.detail,
                    next_fetch_at = NULL, etag = NULL, last_modified = NULL, body_digest = NULL
                FROM json_to_recordset(:rows) AS r (id int, reason text, detail text)
                WHERE u.id = r.id RETURNING u.id)
            DELETE FROM frontier WHERE url_id IN (SELECT id FROM skipped)"""),
        {"rows": as_json({"id": key, **why._asdict()} for key, why in refusals.items())},
    )


def erase_pages(conn: Connection, url_ids: list[int]) -> None:
    """Erase what is stored of these addresses, if anything. Needs the writers' lock."""
    stored = text("SELECT EXISTS (SELECT FROM raw_pages WHERE url_id = ANY (:ids))")
    if conn.scalar(stored, {"ids": url_ids}):
        from indexer.indexing.deletes import drop_pages

        drop_pages(conn, url_ids)


def over_budget(site: Site) -> Refusal:
    return Refusal(Reason.BUDGET, f"{site.max_pages} pages")


def count_stored(conn: Connection, site_id: int) -> int:
    statement = text(f"SELECT count(*) FROM urls WHERE site_id = :site AND state IN {STORED}")
    return int(conn.scalar(statement, {"site": site_id}))


def _rows_near(conn: Connection, site: Site) -> Iterator[Sequence[Row[Any]]]:
    """Yield the site's addresses, and all others on its hosts."""
    statement = text("""
        SELECT id, url, site_id, state, reason, detail, depth, kind, fetched_at FROM urls
        WHERE (site_id = :site OR url LIKE ANY (:hosts)) AND id > :after ORDER BY id LIMIT :rows""")
    hosts = [f"%{prefix.partition('/')[0].removeprefix('*.')}%" for prefix in site.scopes]
    values = {"site": site.id, "hosts": hosts, "after": 0, "rows": _ROWS_AT_ONCE}
    while rows := conn.execute(statement, values).all():
        yield rows
        values["after"] = rows[-1].id


def _sort_out(conn: Connection, policy: Policy, site: Site, rows: Sequence[Row[Any]]) -> None:
    scope = policy.scope
    moved: list[dict[str, Any]] = []
    barred: dict[int, Refusal] = {}
    allowed: list[int] = []
    orphans: list[int] = []
    for row in rows:
        owner = scope.site_of(row.url)
        is_covered = owner is not None
        if row.kind != UrlKind.PAGE and scope.has_host(authority_of(row.url)):
            owner = owner or scope.sites.get(row.site_id)
        if owner is None:
            if row.site_id == site.id:
                orphans.append(row.id)
            continue
        if owner.id != row.site_id:
            kind = UrlKind.PAGE if row.kind == UrlKind.ATTACHMENT else row.kind
            moved.append({"id": row.id, "site_id": owner.id, "kind": kind})
        is_bound = site.id in (owner.id, row.site_id) or site in scope.covering(row.url)
        if row.reason == Reason.TAKEN_DOWN or not is_bound:
            continue
        refusal = policy.refusal(row.url, owner, row.depth, is_page=row.kind == UrlKind.PAGE)
        if refusal and refusal != (row.reason, row.detail):
            barred[row.id] = refusal
        elif not refusal and row.reason in _BY_RULE and row.depth is not None:
            allowed += [row.id] if is_covered or row.reason != Reason.OUT_OF_SCOPE else []
    if orphans:
        erase_pages(conn, orphans)
        conn.execute(delete(urls).where(urls.c.id.in_(orphans)))
    _move(conn, moved)
    skip(conn, barred)
    requeue(conn, "u.id = ANY (:ids)", ids=allowed)


def _move(conn: Connection, moved: list[dict[str, Any]]) -> None:
    stored = conn.scalars(
        text("""
            WITH moved AS (
                UPDATE urls u SET site_id = m.site_id, kind = m.kind
                FROM json_to_recordset(:rows) AS m (id int, site_id int, kind text)
                WHERE u.id = m.id RETURNING u.id)
            SELECT url_id FROM raw_pages WHERE url_id IN (SELECT id FROM moved)"""),
        {"rows": as_json(moved)},
    ).all()
    if stored:
        add_to_backlog(conn, stored)


def _apply_budget(conn: Connection, site: Site) -> None:
    if site.max_pages is None or count_stored(conn, site.id) < site.max_pages:
        condition = "u.site_id = :site AND u.state = 'skipped' AND u.reason = :budget"
        requeue(conn, condition, site=site.id, budget=Reason.BUDGET)
        return
    farthest = conn.scalars(
        text(f"""SELECT id FROM urls WHERE site_id = :site AND state IN {STORED}
                 AND depth IS NOT NULL ORDER BY depth, id OFFSET :budget"""),
        {"site": site.id, "budget": site.max_pages},
    )
    skip(conn, dict.fromkeys(farthest, over_budget(site)))
