"""Running a statement that a person typed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg2.errors
from psycopg2.extensions import new_type, register_type, set_wait_callback, string_types
from psycopg2.extras import wait_select
from sqlalchemy import Engine

from indexer.base.errors import ZhusouError

_BATCH_ROWS = 1000

# PostgreSQL opens a cursor on a single query only, so the text cannot end the read-only
# transaction and go on. The cursor also keeps a large answer out of memory.
_OPEN_CURSOR = """
SET TRANSACTION READ ONLY;
SET LOCAL cursor_tuple_fraction = 1;
SELECT set_config('zhusou.statement', %s, true);
DO $$
DECLARE answer refcursor := 'answer';
BEGIN
    OPEN answer NO SCROLL FOR EXECUTE current_setting('zhusou.statement');
END $$
"""

Row = tuple[str | None, ...]


@dataclass(frozen=True)
class StatementResult:
    """Values are spelt as PostgreSQL spells them."""

    columns: list[str]
    rows: Iterator[Row]
    status: str = ""  # such as "DELETE 3", from a statement that gives no rows


@contextmanager
def run_statement(engine: Engine, statement: str, *, write: bool) -> Iterator[StatementResult]:
    with engine.connect() as connection:
        if write:  # VACUUM cannot run in a transaction block; any other text still runs as one
            connection.execution_options(isolation_level="AUTOCOMMIT")
        cursor = connection.connection.cursor()
        register_type(new_type(tuple(string_types), "AS_TEXT", lambda text, _: text), cursor)
        set_wait_callback(wait_select)  # with which Ctrl-C cancels the statement
        try:
            yield _write(cursor, statement) if write else _read(cursor, statement)
        finally:
            set_wait_callback(None)


def _write(cursor: Any, statement: str) -> StatementResult:
    cursor.execute(statement)
    if cursor.description is None:
        return StatementResult([], iter(()), cursor.statusmessage)
    return StatementResult([column.name for column in cursor.description], iter(cursor))


def _read(cursor: Any, statement: str) -> StatementResult:
    fetch = f"FETCH {_BATCH_ROWS} FROM answer"
    try:
        cursor.execute(_OPEN_CURSOR, [statement])
        cursor.execute(fetch)
    except (
        psycopg2.errors.InvalidCursorDefinition,
        psycopg2.errors.ReadOnlySqlTransaction,
    ) as error:
        raise ZhusouError("read-only: give one query, or add --write to change data") from error

    def rows() -> Iterator[Row]:
        while cursor.rowcount:
            yield from cursor
            cursor.execute(fetch)

    return StatementResult([column.name for column in cursor.description], rows())
