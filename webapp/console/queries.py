"""What visitors searched for, found and clicked."""

from datetime import UTC, datetime, timedelta
from typing import Any

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, CursorResult, Row, text

from indexer.admin.csv_export import csv_lines
from indexer.store.schema.visitors import queries
from webapp.console.charts import count_over_time
from webapp.console.forms import page
from webapp.core.services import services, transaction

PERIOD_DAYS = (1, 7, 30, 90)
SHOWN_ROWS = 15
MAX_EXPORTED_ROWS = 100_000

_TALLY = """
    WITH tally AS (
        SELECT query, searches, visitors, results, coalesce(clicks, 0) AS clicks
        FROM (SELECT query, count(*) AS searches, count(DISTINCT visitor) AS visitors,
                     max(total) AS results
              FROM queries WHERE at > :since GROUP BY query) asked
        LEFT JOIN (SELECT query, count(*) AS clicks
                   FROM clicks WHERE at > :since GROUP BY query) picked USING (query))
"""
_SELECTIONS = {"top": "true", "no-result": "results = 0", "no-click": "results > 0 AND clicks = 0"}
_CLICKS = """
    SELECT at, query, position, url FROM clicks JOIN urls ON urls.id = page_id
    WHERE at > :since ORDER BY at DESC LIMIT :limit
"""
_TOTALS = """
    SELECT count(*) AS searches, count(*) FILTER (WHERE total = 0) AS empty,
           (SELECT count(*) FROM clicks WHERE at > :since) AS clicks,
           percentile_cont(ARRAY[0.5, 0.95, 0.99]) WITHIN GROUP (ORDER BY took_ms) AS latency
    FROM queries WHERE at > :since
"""

pages = Blueprint("queries", __name__)


@pages.get("/queries")
def show() -> ResponseReturnValue:
    services().query_log.flush()
    days = _days()
    step, steps = (timedelta(hours=1), 24) if days == 1 else (timedelta(days=1), days)
    with transaction() as conn:
        return page(
            "queries",
            days=days,
            periods=PERIOD_DAYS,
            totals=conn.execute(text(_TOTALS), {"since": _since()}).one(),
            chart=count_over_time(conn, queries.c.at, step, steps),
            reports=_reports(conn),
        )


@pages.get("/queries/<name>.csv")
def export(name: str) -> Response:
    if name not in (*_SELECTIONS, "clicks"):
        abort(404)
    services().query_log.flush()
    with transaction() as conn:
        statement = _CLICKS if name == "clicks" else _TALLY + _selection(name)
        rows = _run(conn, statement, MAX_EXPORTED_ROWS)
        lines = csv_lines(rows.keys(), rows)
        # Without the byte-order mark, Excel reads the file in the system's legacy encoding.
        body = "".join(lines).encode("utf-8-sig")
    disposition = f'attachment; filename="zhusou-{name}.csv"'
    return Response(body, mimetype="text/csv", headers={"Content-Disposition": disposition})


def _days() -> int:
    days = request.args.get("days", 30, type=int)
    if days not in PERIOD_DAYS:
        abort(400, f"days must be one of {', '.join(map(str, PERIOD_DAYS))}.")
    return days


def _since() -> datetime:
    return datetime.now(UTC) - timedelta(days=_days())


def _reports(conn: Connection) -> dict[str, list[Row[*tuple[Any, ...]]]]:
    """The head of each report, from one pass over the log."""
    parts = (f"SELECT *, '{name}' AS report FROM ({_selection(name)}) s" for name in _SELECTIONS)
    rows = _run(conn, _TALLY + " UNION ALL ".join(parts), SHOWN_ROWS).all()
    reports = {name: [row for row in rows if row.report == name] for name in _SELECTIONS}
    return reports | {"clicks": list(_run(conn, _CLICKS, SHOWN_ROWS))}


def _selection(name: str) -> str:
    condition = _SELECTIONS[name]
    return f"SELECT * FROM tally WHERE {condition} ORDER BY searches DESC, query LIMIT :limit"


def _run(conn: Connection, statement: str, limit: int) -> CursorResult[*tuple[Any, ...]]:
    return conn.execute(text(statement), {"since": _since(), "limit": limit})
