"""Flagging the hosts that have stopped answering or refuse everything."""

from sqlalchemy import Connection

from crawler.frontier.recrawl import HOUR
from crawler.items import Disposition, FetchResult
from indexer.base.reasons import Reason
from indexer.store.copy import as_json, run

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


def note_troubles(conn: Connection, outcomes: list[FetchResult], *, any_flagged: bool) -> None:
    """Flag a host that is down or whose start page fails; clear the flag once it serves a page."""
    working: set[tuple[int, str]] = set()
    troubled: dict[tuple[int, str], FetchResult] = {}
    for outcome in outcomes:
        job = outcome.job
        key = job.site.id, job.host
        is_refused = outcome.reason in (Reason.LOGIN, Reason.RESTRICTED)
        # One start among several may be a folder with no index page.
        is_refused &= job.is_stored or len(job.site.starts) == 1
        if outcome.host_is_down:
            troubled[key] = outcome
        elif job.depth == 0 and (outcome.ending == Disposition.FAILED or is_refused):
            troubled.setdefault(key, outcome)
        elif outcome.ending in (Disposition.STORED, Disposition.UNCHANGED) or outcome.redirect_to:
            working.add(key)
    for (site_id, host), outcome in troubled.items():
        reason = f"{outcome.reason} ({outcome.detail})" if outcome.detail else outcome.reason
        down, wait = outcome.host_is_down, outcome.wait_seconds
        run(conn, _FLAG, site=site_id, host=host, reason=reason, down=down, wait=wait)
    if working and (any_flagged or troubled):
        run(conn, _CLEAR, rows=as_json({"site": s, "host": h} for s, h in working))
