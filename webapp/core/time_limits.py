"""The time limit on every SQL statement that a request runs, whichever module runs it."""

from contextvars import ContextVar
from typing import Any

from sqlalchemy import Engine, event
from sqlalchemy.pool import ConnectionPoolEntry

VISITOR_SECONDS = 5
STAFF_SECONDS = 120  # for the console's reports and changes

statement_seconds: ContextVar[float] = ContextVar("statement_seconds", default=0)
"""The limit for connections taken from now on. Outside a request it is 0, which sets none."""


def limit_statements(engine: Engine) -> None:
    """Make the engine's connections follow `statement_seconds`."""
    if not event.contains(engine, "checkout", _apply_limit):
        event.listen(engine, "checkout", _apply_limit)


def _apply_limit(connection: Any, entry: ConnectionPoolEntry, _proxy: object) -> None:
    if (seconds := statement_seconds.get()) != entry.info.get("statement_seconds", 0):
        with connection, connection.cursor() as cursor:
            limit = round(1000 * seconds) or "DEFAULT"
            cursor.execute(f"SET statement_timeout = {limit}")
        entry.info["statement_seconds"] = seconds
