"""What a crawl has to say for itself at its end."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.admin.reports.advice import GIVE_A_PAGE, may_lack_index
from indexer.admin.reports.status import Status, load_status
from indexer.admin.suspects import KeptPages, list_kept
from indexer.base.reasons import Reason, State
from indexer.base.urls import readable
from indexer.store.sql import run

_MAX_STEPS = 12
_STILL_REACHED = (
    Reason.NOINDEX,
    Reason.NO_TEXT,
    Reason.SCRIPT_SHELL,
    Reason.SITEMAP,
    Reason.BUDGET,
)


class CrawlSummary(NamedTuple):
    status: Status
    unreached: list[str]  # a line for each start URL
    has_failed: bool
    kept: list[KeptPages]  # of the hosts that this crawl found in trouble
    faults: list[str]  # a line for each page that our own code failed on


def sum_up(conn: Connection, starts: list[str], began_at: datetime) -> CrawlSummary:
    """A crawl fails if it reaches none of its seeds; with none given, if nothing answers it."""
    with conn.begin():
        if not starts:
            statement = """
                SELECT DISTINCT u.url FROM fetches f JOIN urls u ON u.id = f.url_id
                WHERE f.at >= %(began)s AND u.depth = 0
                  AND NOT EXISTS (SELECT FROM fetches WHERE at >= %(began)s AND NOT failed)"""
            starts = [row.url for row in run(conn, statement, began=began_at)]
        causes = {url: _why_unreached(conn, url) for url in starts}
        unreached = [f"cannot crawl {readable(url)}: {why}" for url, why in causes.items() if why]
        kept = [each for each in list_kept(conn) if each.seen_at >= began_at]
        faults = run(
            conn,
            """SELECT url, result FROM fetches JOIN urls ON id = url_id
               WHERE at >= %(began)s AND failed AND starts_with(result, %(fault)s)""",
            began=began_at,
            fault=Reason.FAULT,
        )
        return CrawlSummary(
            load_status(conn),
            unreached,
            not kept and 0 < len(unreached) == len(causes),
            kept,
            [f"{readable(fault.url)}: {fault.result}" for fault in faults],
        )


def _why_unreached(conn: Connection, start: str) -> str | None:
    statement = """
        SELECT state, reason, detail, redirect_to, failures, http_status,
               (SELECT result FROM fetches WHERE url_id = u.id ORDER BY at DESC LIMIT 1) AS result,
               (SELECT min(reason) FROM troubles WHERE host = split_part(url, '/', 3)) AS trouble
        FROM urls u WHERE url = %(url)s"""
    url = start
    for _ in range(_MAX_STEPS):
        row = next(iter(run(conn, statement, url=url)), None)
        if row is None:
            cause = Reason.OUT_OF_SCOPE.value
        elif may_lack_index(url, row.http_status) and row.state in (State.SKIPPED, State.GONE):
            cause = f"the start page could not be read (HTTP {row.http_status}); {GIVE_A_PAGE}"
        elif row.failures and row.result:
            cause = row.result
        elif row.state == State.REDIRECTED:
            url = row.redirect_to
            continue
        elif row.state in (State.INDEXED, State.DUPLICATE) or row.reason in _STILL_REACHED:
            return None
        elif row.state == State.QUEUED:
            cause = row.trouble
        else:
            cause = f"{row.reason} ({row.detail})" if row.detail else row.reason
        return cause if url == start or not cause else f"it leads to {readable(url)}: {cause}"
    return Reason.REDIRECT_LOOP
