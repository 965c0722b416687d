"""Writing results into the ledger. Everything here needs the writers' lock."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection

from crawler.frontier.recrawl import next_interval, seconds_to_next_visit
from crawler.items import Disposition, FetchResult
from indexer.admin.rescope import count_stored, erase_pages, over_budget
from indexer.base.reasons import Reason, State
from indexer.extract.model.packed import PackedDocument
from indexer.ledger.details import keep_messages
from indexer.ledger.frontier import AGAIN, FIRST
from indexer.ledger.scope import Scope
from indexer.store.raw_pages import Fetched, Origin, store_pages
from indexer.store.sql import as_json, numbers, run

Offer = tuple[int, int, PackedDocument]
"""A URL's id, its raw page's id and its parsed document, for the indexer."""

_LEAVE_FRONTIER = f"""
    WITH done AS (
        DELETE FROM frontier WHERE url_id = ANY (CAST(%(done)s AS int[])) AND worker = %(me)s
          AND priority < {AGAIN} RETURNING url_id
    ), staying AS (
        UPDATE frontier SET worker = NULL, priority = least(priority, {FIRST})
        WHERE url_id = ANY (CAST(%(done)s AS int[]) || CAST(%(staying)s AS int[]))
          AND worker = %(me)s AND (priority = {AGAIN} OR url_id = ANY (%(staying)s))
        RETURNING url_id)
    SELECT id, depth FROM urls
    WHERE id = ANY (ARRAY(SELECT url_id FROM done UNION ALL SELECT url_id FROM staying))"""

# A null leaves the column as it is. `detail` and `redirect_to` go with `state`.
_UPDATE = """
    WITH r AS (
        SELECT * FROM json_to_recordset(%(rows)s) AS r (
            id int, state text, reason text, detail text, redirect_to text, kind text,
            http_status int, at timestamptz, next_fetch_at timestamptz, revisit_seconds int,
            failures int, answered bool, etag text, last_modified text, body_digest bigint,
            text_digest bigint, result text, size int, took_ms int, has_gained bool)
    ), logged AS (
        INSERT INTO fetches (url_id, at, http_status, result, failed, size, took_ms)
        SELECT id, at, http_status, result, failures > 0, size, took_ms FROM r WHERE at IS NOT NULL)
    UPDATE urls u SET
        state = coalesce(r.state, u.state), reason = coalesce(r.reason, u.reason),
        detail = CASE WHEN r.state IS NULL THEN u.detail ELSE r.detail END,
        redirect_to = CASE WHEN r.state IS NULL THEN u.redirect_to ELSE r.redirect_to END,
        kind = coalesce(r.kind, u.kind), fetched_at = coalesce(r.at, u.fetched_at),
        http_status = CASE WHEN r.at IS NULL THEN u.http_status ELSE r.http_status END,
        next_fetch_at = r.next_fetch_at, failures = r.failures,
        revisit_seconds = coalesce(r.revisit_seconds, u.revisit_seconds),
        etag = CASE WHEN r.answered THEN r.etag ELSE u.etag END,
        last_modified = CASE WHEN r.answered THEN r.last_modified ELSE u.last_modified END,
        body_digest = CASE WHEN r.answered THEN r.body_digest ELSE u.body_digest END,
        text_digest = coalesce(r.text_digest, u.text_digest),
        gained_at = CASE WHEN r.has_gained THEN r.at ELSE u.gained_at END
    FROM r WHERE u.id = r.id"""


def leave_frontier(conn: Connection, worker: int, results: list[FetchResult]) -> dict[int, int]:
    """Return the depth of each URL whose claim has held.

    A URL that was removed, barred or taken down while it was being fetched has lost its claim.
    """
    done, staying = list[int](), list[int]()
    for result in results:
        stays = result.ending == Disposition.RELEASED or result.host_is_down
        (staying if stays else done).append(result.task.id)
    return dict(run(conn, _LEAVE_FRONTIER, me=worker, done=numbers(done), staying=numbers(staying)))


def record(conn: Connection, scope: Scope, results: list[FetchResult]) -> list[Offer]:
    """Store and erase pages, and write each URL's row and its visit."""
    _keep_to_budgets(conn, scope, results)
    pages = [Fetched(o.task.id, o.body, o.at) for o in results if o.body and not o.is_held]
    raw_ids = store_pages(conn, pages, Origin.CRAWL) if pages else {}
    ended = [o.task for o in results if o.ending == Disposition.NO_PAGE and not o.is_held]
    if gone := [task.id for task in ended if task.is_stored]:
        erase_pages(conn, gone)
    if wrong := [o.task.id for o in results if o.ending == Disposition.ERASED]:
        run(conn, "DELETE FROM urls WHERE id = ANY(%(ids)s)", ids=numbers(wrong))
    rows = [_row(o, o.task.id in raw_ids) for o in results if o.ending != Disposition.ERASED]
    keep_messages(conn, (result.detail for result in results))
    run(conn, _UPDATE, rows=as_json(rows))
    return [
        (o.task.id, raw_ids[o.task.id], o.parsed)
        for o in results
        if o.parsed and o.task.id in raw_ids
    ]


def _keep_to_budgets(conn: Connection, scope: Scope, results: list[FetchResult]) -> None:
    """Workers cannot see each other's pages under way, so the last check is here."""
    stored: dict[int, int] = {}
    for result in results:
        site = scope.sites.get(result.task.site.id)
        if site and site.max_pages and result.body and not result.task.is_stored:
            stored[site.id] = (stored.get(site.id) or count_stored(conn, site.id)) + 1
            if stored[site.id] > site.max_pages:
                result.end(State.SKIPPED, *over_budget(site))


def _row(result: FetchResult, is_new_version: bool) -> dict[str, Any]:
    task = result.task
    has_failed = result.ending == Disposition.FAILED
    state, reason = result.state, result.reason
    if is_new_version:
        state, reason = State.INDEXED, Reason.STORED
    elif result.is_held or (has_failed and task.state not in (State.QUEUED, State.FAILED)):
        state = reason = None
    if result.reason:
        logged = f"{result.reason} ({result.detail})" if result.detail else result.reason
    else:
        logged = "unchanged" if not result.has_changed else "changed" if task.is_stored else "new"
    has_told = result.was_tried and not has_failed and not (result.is_held and result.reason)
    wait = timedelta(seconds=seconds_to_next_visit(result))
    is_final = result.reason in (Reason.TAKEN_DOWN, Reason.BUDGET)
    return {
        "id": task.id,
        "state": state,
        "reason": reason,
        "detail": result.detail,
        "redirect_to": result.redirect_to if state == State.REDIRECTED else None,
        "kind": None if result.is_held else result.kind,
        "http_status": result.http_status,
        "at": result.at if result.was_tried else None,
        "next_fetch_at": None if is_final else result.at + wait,
        "revisit_seconds": next_interval(result) if has_told else None,
        "failures": min(task.failures + 1, 1000) if has_failed else 0,
        "answered": not has_failed and result.http_status != 304,
        "etag": result.etag,
        "last_modified": result.last_modified,
        "body_digest": result.body_digest,
        "text_digest": result.text_digest,
        "has_gained": result.has_gained,
        "result": logged,
        "size": result.size,
        "took_ms": result.took_ms,
    }
