"""Holding back the bad answers of searchable pages until it is known whose trouble they are.

Everything here needs the writers' lock.
"""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from crawler.frontier.bad_days.symptoms import FormerPage, Symptom, symptom_of
from crawler.items import Disposition, FetchResult
from indexer.admin.suspects import HOLDS, release_holds
from indexer.base.reasons import Reason, State
from indexer.extract.model.document import Template
from indexer.indexing.batch.template_store import template_key
from indexer.ledger.policy import Policy
from indexer.ledger.restrictions import restrict
from indexer.store.raw_pages import Origin
from indexer.store.sql import as_json, numbers, run

_OUR_DECISIONS = (Reason.TAKEN_DOWN, Reason.EXCLUDED, Reason.DROPPED, Reason.IGNORED)
_ENDS_AN_IMPORT = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.NOINDEX, Reason.ROBOTS)

_FORMER = """
    SELECT id, p.title, p.text FROM unnest(%(ids)s::int[]) id
    JOIN page_entries p ON p.url_id = coalesce(
        (SELECT url_id FROM page_entries
         WHERE digest = (SELECT digest FROM copies WHERE url_id = id)), id)"""

# A failed visit tells nothing new, so it leaves an earlier answer in its place.
_ENTER = """
    WITH r AS (
        SELECT * FROM json_to_recordset(%(rows)s) AS r (
            id int, host text, at timestamptz, reason text, detail text, state text,
            redirect_to text, signatures bigint[], body bytea, content_type text,
            disposition text, robots text, has_failed bool)
    ), seen_again AS (
        UPDATE suspects s SET seen_at = r.at, doubted_at = coalesce(s.doubted_at, r.at)
        FROM r WHERE s.url_id = r.id AND has_failed RETURNING url_id)
    INSERT INTO suspects AS s (url_id, host, since, seen_at, doubted_at, reason, detail, state,
        redirect_to, signatures, body, content_type, disposition, robots, was_linked)
    SELECT r.id, host, at, at, at, r.reason, r.detail, r.state, r.redirect_to, signatures, r.body,
        r.content_type, r.disposition, r.robots,
        u.found_by = 'link' OR EXISTS (SELECT FROM page_ranks WHERE url_id = r.id AND distance > 0)
    FROM r JOIN urls u USING (id) JOIN raw_pages p ON p.url_id = r.id
    WHERE r.id NOT IN (SELECT url_id FROM seen_again)
    ON CONFLICT (url_id) DO UPDATE SET
        (seen_at, doubted_at, reason, detail, state, redirect_to, signatures, body, content_type,
         disposition, robots)
        = (excluded.seen_at, coalesce(s.doubted_at, excluded.seen_at), excluded.reason,
           excluded.detail, excluded.state, excluded.redirect_to, excluded.signatures,
           excluded.body, excluded.content_type, excluded.disposition, excluded.robots)"""


def hold_suspects(
    conn: Connection, policy: Policy, templates: Mapping[str, Template], results: list[FetchResult]
) -> bool:
    """Enter the pages that have turned bad and clear those that have healed. Return if any did."""
    _note_pushes(conn, results)
    revisits = [r for r in results if r.task.has_page_at_stake and r.reason not in _OUR_DECISIONS]
    changed = [
        r.task.id
        for r in revisits
        if r.stand_in or (r.parsed and (r.has_changed or r.task.is_suspect))
    ]
    rows = run(conn, _FORMER, ids=numbers(changed)) if changed else []
    former = {row.id: FormerPage(row.title, row.text) for row in rows}
    suspects: list[tuple[FetchResult, Symptom]] = []
    healed = []
    for result in revisits:
        task = result.task
        template = templates.get(template_key(task.site.id, task.url))
        symptom = symptom_of(result, former.get(task.id), template)
        if _is_spared(result, symptom):
            result.keep_stored(symptom.reason if symptom else None)
            healed.append(task.id)
        elif symptom:
            suspects.append((result, symptom))
        elif task.is_suspect and not result.host_is_down:
            healed.append(task.id)
    if healed:
        run(conn, "DELETE FROM suspects WHERE url_id = ANY(%(ids)s)", ids=numbers(healed))
    if suspects:
        _enter(conn, suspects)
    if any(result.task.id in policy.restrictions for result in results):
        release_holds(conn)
    return bool(suspects)


def _note_pushes(conn: Connection, results: list[FetchResult]) -> None:
    """A CMS may have pushed a page since its URL was claimed."""
    query = "SELECT url_id FROM raw_pages WHERE url_id = ANY(%(ids)s) AND origin = %(origin)s"
    rows = run(conn, query, ids=numbers(r.task.id for r in results), origin=Origin.PUSH)
    pushed = {row.url_id for row in rows}
    for result in results:
        if result.task.id in pushed:
            result.task = result.task._replace(origin=Origin.PUSH, state=State.INDEXED)


def _is_spared(result: FetchResult, symptom: Symptom | None) -> bool:
    """A page that did not come from a crawl may well be one that no crawl can see."""
    if result.task.origin == Origin.IMPORT and symptom:
        return symptom.reason not in (*_ENDS_AN_IMPORT, Reason.REPLACED) and not result.has_moved
    return result.task.origin == Origin.PUSH


def _enter(conn: Connection, suspects: list[tuple[FetchResult, Symptom]]) -> None:
    run(conn, _ENTER, rows=as_json(_row(*suspect) for suspect in suspects))
    causes = {r.task.id: Reason.RESTRICTED if r.looks_locked else s.reason for r, s in suspects}
    for reason, audience in HOLDS.items():
        if ids := [url_id for url_id, cause in causes.items() if cause == reason]:
            restrict(conn, ids, reason, audience)
    for result, symptom in suspects:
        result.is_held = True
        if symptom.signatures is None:
            result.reason = symptom.reason
        if result.reason == Reason.REDIRECT and not result.has_moved:
            result.found = []  # a holding page is no page of the site


def _row(result: FetchResult, symptom: Symptom) -> dict[str, Any]:
    has_failed = result.ending == Disposition.FAILED
    row: dict[str, Any] = {
        "id": result.task.id,
        "host": result.task.host,
        "at": result.at,
        "reason": symptom.reason,
        "detail": result.detail,
        "state": None if has_failed else result.state,
        "redirect_to": result.redirect_to if result.state == State.REDIRECTED else None,
        "signatures": symptom.signatures,
        "has_failed": has_failed,
    }
    if body := result.body:
        row["body"] = f"\\x{body.content.hex()}"
        row |= {name: getattr(body, name) for name in ("content_type", "disposition", "robots")}
    return row
