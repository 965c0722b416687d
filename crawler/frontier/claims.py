"""Claiming URLs from the frontier. A claim dies with its worker's connection."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from crawler.items import CrawlTask
from indexer.admin.rescope import count_stored, over_budget
from indexer.base.reasons import State
from indexer.ledger.control import WORKER_LOCK
from indexer.ledger.details import keep_messages
from indexer.ledger.scope import Scope, Site
from indexer.store.sql import as_json, numbers, run

# The lock of a worker can be had only if that worker is gone.
_FREE = f"""(f.worker IS NULL OR f.worker <> %(me)s
             AND pg_try_advisory_xact_lock_shared({WORKER_LOCK}, f.worker))"""

_HOSTS = f"""
    WITH RECURSIVE hosts AS (
        SELECT min(host) AS host FROM frontier
        UNION ALL
        SELECT (SELECT min(host) FROM frontier WHERE host > hosts.host) FROM hosts
        WHERE host IS NOT NULL)
    SELECT host, (SELECT coalesce(site_id, 0) FROM urls WHERE id = (
        SELECT url_id FROM frontier f WHERE f.host = hosts.host AND {_FREE}
        ORDER BY priority DESC, url_id LIMIT 1))
    FROM hosts WHERE host IS NOT NULL
      AND host NOT IN (SELECT host FROM troubles WHERE resume_at > now())"""

_BEST = f"""
    SELECT best.url_id FROM json_to_recordset(%(wanted)s) AS w (host text, count int),
    LATERAL (
        SELECT url_id FROM frontier f WHERE f.host = w.host AND {_FREE}
        ORDER BY priority DESC, url_id LIMIT w.count FOR UPDATE SKIP LOCKED) best"""
_NAMED = f"""
    SELECT url_id FROM frontier f WHERE url_id = ANY (%(ids)s) AND {_FREE} FOR UPDATE SKIP LOCKED"""

# Validators are of use only while what they describe is kept.
_CLAIM = """
    WITH claimed AS (
        UPDATE frontier SET worker = %(me)s WHERE url_id = ANY (ARRAY({chosen})) RETURNING *)
    SELECT u.site_id, u.id, u.url, c.host, c.priority, u.state, u.kind, coalesce(u.depth, 1),
           u.found_by, u.referrer, u.anchor, u.trail, known.etag, known.last_modified,
           known.body_digest, u.text_digest, u.revisit_seconds, u.failures, u.reason, r.origin,
           r.robots, coalesce(r.is_suspect, false), u.gained_at
    FROM claimed c JOIN urls u ON u.id = c.url_id
    LEFT JOIN LATERAL (
        SELECT origin, robots, EXISTS (SELECT FROM suspects WHERE url_id = u.id) AS is_suspect
        FROM raw_pages WHERE url_id = u.id LIMIT 1) r ON true
    LEFT JOIN LATERAL (SELECT u.etag, u.last_modified, u.body_digest
                       WHERE NOT r.is_suspect OR u.kind IN ('sitemap', 'feed')) known ON true
    ORDER BY c.priority DESC, u.id"""
_CLAIM_BEST = _CLAIM.format(chosen=_BEST)
_CLAIM_NAMED = _CLAIM.format(chosen=_NAMED)


class Claims:
    def __init__(self, conn: Connection, worker: int) -> None:
        self._conn = conn
        self._worker = worker
        self._unpaid: dict[int, int] = {}  # the site of each held task that may use up its budget

    def hosts(self) -> dict[str, int | None]:
        """Return the hosts with work that are not resting, each with the site of its best free URL.

        The site is None if all of the host's work is claimed.
        """
        return dict(run(self._conn, _HOSTS, me=self._worker))

    def peek(self, wanted: dict[str, int]) -> list[tuple[int, str, float]]:
        """Return the best free URLs of each host, without claiming them."""
        statement = f"""
            SELECT url_id, url, priority FROM frontier JOIN urls ON id = url_id
            WHERE url_id = ANY (ARRAY({_BEST}))"""
        return run(self._conn, statement, me=self._worker, wanted=_as_rows(wanted))

    def claim_best(self, wanted: dict[str, int]) -> list[Any]:
        return run(self._conn, _CLAIM_BEST, me=self._worker, wanted=_as_rows(wanted))

    def claim_named(self, ids: list[int]) -> list[Any]:
        return run(self._conn, _CLAIM_NAMED, me=self._worker, ids=numbers(ids))

    def release(self, ids: list[int]) -> None:
        statement = """UPDATE frontier SET worker = NULL
                       WHERE url_id = ANY (%(ids)s) AND worker = %(me)s"""
        if ids:
            run(self._conn, statement, me=self._worker, ids=numbers(ids))

    def forget(self, ids: Iterable[int]) -> None:
        for url_id in ids:
            self._unpaid.pop(url_id, None)

    def within_budget(
        self, scope: Scope, tasks: list[CrawlTask]
    ) -> tuple[list[CrawlTask], list[Site]]:
        """Give back the tasks that could overrun a budget. Return the rest, and the full sites."""
        limited = {task.site.id: task.site for task in tasks if task.site.max_pages is not None}
        if not limited:
            return tasks, []
        room = {
            site.id: (site.max_pages or 0) - count_stored(self._conn, site.id)
            for site in limited.values()
        }
        full = [scope.sites[site_id] for site_id, left in room.items() if left <= 0]
        held = Counter(self._unpaid.values())
        kept, surplus = [], []
        for task in tasks:
            site_id = task.site.id
            if site_id not in room or task.state != State.QUEUED:
                kept.append(task)
            elif held[site_id] < room[site_id]:
                held[site_id] += 1
                self._unpaid[task.id] = site_id
                kept.append(task)
            else:
                surplus.append(task.id)
        self.release(surplus)
        return kept, full

    def close_budget(self, site: Site) -> None:
        """Skip all that a full site has queued. Needs the writers' lock."""
        refusal = over_budget(site)
        keep_messages(self._conn, [refusal.detail])
        run(
            self._conn,
            """
                WITH skipped AS (
                    UPDATE urls SET state = 'skipped', reason = %(reason)s, detail = %(detail)s,
                                    next_fetch_at = NULL
                    WHERE site_id = %(site)s AND state = 'queued' RETURNING id)
                DELETE FROM frontier WHERE url_id IN (SELECT id FROM skipped)""",
            site=site.id,
            **refusal._asdict(),
        )


def _as_rows(wanted: dict[str, int]) -> str:
    return as_json({"host": host, "count": count} for host, count in wanted.items())
