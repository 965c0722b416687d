"""Counts over time, for the console's column charts."""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection

from indexer.store.sql import run


class Point(NamedTuple):
    label: str
    value: int


def count_over_time(
    conn: Connection, moments: str, step: timedelta, steps: int, **parameters: Any
) -> list[Point]:
    """Count the rows of a query of `at` in each of the latest steps, on the server's clock."""
    now = datetime.now(UTC).astimezone()
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    first = midnight + step * ((now - midnight) // step - steps + 1)
    rows = run(
        conn,
        f"""SELECT date_bin(%(step)s, at, %(first)s) AS start, count(*) AS rows
            FROM ({moments}) moments WHERE at >= %(first)s GROUP BY start""",
        step=step,
        first=first,
        **parameters,
    )
    counts = {row.start: row.rows for row in rows}
    shape = "%m-%d" if step >= timedelta(days=1) else "%H:%M" if step.seconds >= 60 else "%H:%M:%S"
    starts = (first + step * n for n in range(steps))
    return [Point(start.strftime(shape), counts.get(start, 0)) for start in starts]
