"""Counts over time, for the console's column charts."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, func, select


class Point(NamedTuple):
    label: str
    value: int


def count_over_time(
    conn: Connection,
    moment: Column[datetime],
    step: timedelta,
    steps: int,
    *conditions: ColumnElement[bool],
) -> list[Point]:
    """Count a table's rows in each of the latest steps, which start on the server's clock."""
    now = datetime.now(UTC).astimezone()
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    first = midnight + step * ((now - midnight) // step - steps + 1)
    start = func.date_bin(step, moment, first).label("start")
    counted = select(start, func.count().label("rows")).where(moment >= first, *conditions)
    counts = {row.start: row.rows for row in conn.execute(counted.group_by("start"))}
    shape = "%m-%d" if step >= timedelta(days=1) else "%H:%M" if step.seconds >= 60 else "%H:%M:%S"
    starts = (first + step * n for n in range(steps))
    return [Point(start.strftime(shape), counts.get(start, 0)) for start in starts]
