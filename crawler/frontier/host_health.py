"""Flagging the hosts that have stopped answering or refuse everything."""

from sqlalchemy import Connection

from crawler.frontier.recrawl import HOUR
from crawler.items import Disposition, FetchResult
from indexer.base.reasons import Reason
from indexer.store.sql import as_json, run

SHORTEST_REST_SECONDS = 60
"""A host that is down rests for as long as it has been down: from this much to an hour."""

_FLAG = f"""
    INSERT INTO troubles AS t (site_id, host, reason, resume_at)
    VALUES (%(site)s, %(host)s, %(reason)s, CASE WHEN %(down)s THEN
        now() + make_interval(secs => coalesce(%(wait)s, {SHORTEST_REST_SECONDS})) END)
    ON CONFLICT (site_id, host) DO UPDATE SET reason = %(reason)s, resume_at = CASE
        WHEN NOT %(down)s THEN t.resume_at
        WHEN %(wait)s IS NOT NULL THEN excluded.resume_at
        ELSE greatest(excluded.resume_at, now() + least(now() - t.since, '{HOUR} seconds')) END"""

_CLEAR = """
    DELETE FROM troubles t USING json_to_recordset(%(rows)s) AS r (site int, host text)
    WHERE t.site_id = r.site AND t.host = r.host AND coalesce(t.resume_at <= now(), true)"""


def note_troubles(conn: Connection, results: list[FetchResult], *, any_flagged: bool) -> None:
    """Flag a host that is down or whose start page fails; clear the flag once it serves a page."""
    working: set[tuple[int, str]] = set()
    troubled: dict[tuple[int, str], FetchResult] = {}
    for result in results:
        task = result.task
        key = task.site.id, task.host
        is_refused = result.reason in (Reason.LOGIN, Reason.RESTRICTED)
        # One start among several may be a folder with no index page.
        is_refused &= task.is_stored or len(task.site.starts) == 1
        if result.host_is_down:
            troubled[key] = result
        elif task.depth == 0 and (result.ending == Disposition.FAILED or is_refused):
            troubled.setdefault(key, result)
        elif result.ending in (Disposition.STORED, Disposition.UNCHANGED) or result.redirect_to:
            working.add(key)
    for (site_id, host), result in troubled.items():
        reason = f"{result.reason} ({result.detail})" if result.detail else result.reason
        down, wait = result.host_is_down, result.wait_seconds
        run(conn, _FLAG, site=site_id, host=host, reason=reason, down=down, wait=wait)
    if working and (any_flagged or troubled):
        run(conn, _CLEAR, rows=as_json({"site": s, "host": h} for s, h in working))
