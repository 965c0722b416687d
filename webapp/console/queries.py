"""What visitors searched for, found and clicked."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from indexer.admin.reports.csv_export import csv_lines
from indexer.ledger.link_results import target_of
from indexer.ledger.scope import Scope
from indexer.search.types import BadQuery
from indexer.store.sql import run
from webapp.auth.accounts import Account, Role
from webapp.console.charts import count_over_time
from webapp.console.forms import page
from webapp.console.staff.roles import current_account, open_to
from webapp.core.services import services, transaction
from webapp.ui.templating import moment, shown_url

PERIOD_DAYS = (1, 7, 30, 90)
SHOWN_ROWS = 15
MAX_EXPORTED_ROWS = 100_000

# An account that is bound to sites has the searches confined to them, and the clicks on them.
_LOG = """
    WITH asked AS NOT MATERIALIZED (
        SELECT *, is_plain AND total = 0 AS is_empty
        FROM queries, LATERAL (SELECT NOT filtered OR %(is_bound)s AS is_plain) plain
        WHERE at > %(since)s AND (NOT %(is_bound)s OR site = ANY(%(filters)s))
    ), picked AS NOT MATERIALIZED (
        SELECT at, query, position, url FROM clicks JOIN urls ON urls.id = page_id
        WHERE at > %(since)s AND (NOT %(is_bound)s OR site_id = ANY(%(sites)s)))
"""
# A query is failing if its latest search, or the public's latest, found nothing without a filter.
_TALLY = """
    , tally AS (
        SELECT query, searches, visitors, results, coalesce(clicks, 0) AS clicks, is_failing
        FROM (SELECT query, count(*) AS searches, count(DISTINCT visitor) AS visitors,
                     max(total) AS results,
                     max(id) FILTER (WHERE is_plain AND NOT insider)
                         = max(id) FILTER (WHERE is_empty AND NOT insider)
                     OR max(id) FILTER (WHERE is_plain) = max(id) FILTER (WHERE is_empty)
                         AS is_failing
              FROM asked GROUP BY query) counted
        LEFT JOIN (SELECT query, count(*) AS clicks FROM picked GROUP BY query) c USING (query))
"""
_SELECTIONS = {"top": "true", "no-result": "is_failing", "no-click": "results > 0 AND clicks = 0"}
_CLICKS = "SELECT * FROM picked ORDER BY at DESC LIMIT %(limit)s"
_TOTALS = """
    SELECT count(*) AS searches, count(*) FILTER (WHERE is_empty) AS empty,
           (SELECT count(*) FROM picked) AS clicks,
           percentile_cont(ARRAY[0.5, 0.95, 0.99]) WITHIN GROUP (ORDER BY took_ms) AS latency
    FROM asked
"""
_QUERY_COLUMNS = ("query", "searches", "visitors", "results", "clicks")

pages = Blueprint("queries", __name__)


@pages.get("/queries")
@open_to(Role.VIEWER)
def show() -> ResponseReturnValue:
    services().query_log.flush()
    days = _days()
    step, steps = (timedelta(hours=1), 24) if days == 1 else (timedelta(days=1), days)
    with transaction() as conn:
        bounds = _bounds(conn)
        return page(
            "queries",
            days=days,
            periods=PERIOD_DAYS,
            totals=run(conn, _LOG + _TOTALS, **bounds)[0],
            chart=count_over_time(conn, _LOG + "SELECT at FROM asked", step, steps, **bounds),
            reports=_reports(conn, bounds | {"limit": SHOWN_ROWS}),
        )


@pages.get("/queries/<name>.csv")
@open_to(Role.VIEWER)
def export(name: str) -> Response:
    if name not in (*_SELECTIONS, "clicks"):
        abort(404)
    services().query_log.flush()
    with transaction() as conn:
        bounds = _bounds(conn) | {"limit": MAX_EXPORTED_ROWS}
        if name == "clicks":
            rows = _clicks(conn, bounds)
            cells = [(moment(row.at), row.query, row.position, shown_url(row.url)) for row in rows]
            lines = csv_lines(("at", "query", "position", "url"), cells)
        else:
            rows = run(conn, _LOG + _TALLY + _selection(name), **bounds)
            lines = csv_lines(_QUERY_COLUMNS, map(attrgetter(*_QUERY_COLUMNS), rows))
    # Without the byte-order mark, Excel reads the file in the system's legacy encoding.
    body = "".join(lines).encode("utf-8-sig")
    disposition = f'attachment; filename="zhusou-{name}.csv"'
    return Response(body, mimetype="text/csv", headers={"Content-Disposition": disposition})


def _days() -> int:
    days = request.args.get("days", 30, type=int)
    if days not in PERIOD_DAYS:
        choices = ", ".join(map(str, PERIOD_DAYS))
        raise BadQuery("%(name)s must be one of %(choices)s.", name="days", choices=choices)
    return days


def _bounds(conn: Connection) -> dict[str, Any]:
    """The parameters of `_LOG`."""
    account, since = current_account(), datetime.now(UTC) - timedelta(days=_days())
    return {
        "since": since,
        "is_bound": account.is_bound,
        "sites": list(account.site_ids or ()),
        "filters": list(_own_filters(conn, account)) if account.is_bound else [],
    }


def _own_filters(conn: Connection, account: Account) -> Iterator[str]:
    """Yield each logged operand of `site:` that lies within one of the account's sites."""
    scope = Scope.load(conn)
    for row in run(conn, "SELECT DISTINCT site FROM queries WHERE site IS NOT NULL"):
        site = scope.site_of(f"http://{row.site.rstrip('/')}/")
        if site and account.has_site(site.id):
            yield row.site


def _reports(conn: Connection, bounds: dict[str, Any]) -> dict[str, list[Any]]:
    """The head of each report, from one pass over the log."""
    parts = (f"SELECT *, '{name}' AS report FROM ({_selection(name)}) s" for name in _SELECTIONS)
    rows = run(conn, _LOG + _TALLY + " UNION ALL ".join(parts), **bounds)
    reports = {name: [row for row in rows if row.report == name] for name in _SELECTIONS}
    return reports | {"clicks": _clicks(conn, bounds)}


def _clicks(conn: Connection, bounds: dict[str, Any]) -> list[Any]:
    return [row._replace(url=target_of(row.url)) for row in run(conn, _LOG + _CLICKS, **bounds)]


def _selection(name: str) -> str:
    condition = _SELECTIONS[name]
    return f"SELECT * FROM tally WHERE {condition} ORDER BY searches DESC, query LIMIT %(limit)s"
