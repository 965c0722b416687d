"""Plain SQL: the one way that statements are run, outside the bulk paths of `copy`."""

from collections import namedtuple
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

import orjson
from sqlalchemy import Connection, Engine


def run(conn: Connection, statement: str, /, **parameters: Any) -> list[Any]:
    """Run plain SQL with %(name)s parameters, and return its rows, if any, as named tuples."""
    cursor = conn.connection.cursor()
    cursor.execute(statement, parameters)
    if cursor.description is None:
        return []
    make_row = _row_maker(tuple([column[0] for column in cursor.description]))
    return list(map(make_row, cursor.fetchall()))


def scalar(conn: Connection, statement: str, /, **parameters: Any) -> Any:
    """Return the first field of the first row, or None if there is no row."""
    rows = run(conn, statement, **parameters)
    return rows[0][0] if rows else None


def numbers(values: Iterable[int]) -> str:
    """Return an array literal, which the server parses far faster than ARRAY[…]."""
    return "{" + ",".join(map(str, values)) + "}"


def as_json(rows: Iterable[Any]) -> str:
    """Return rows as one JSON parameter, which costs far less than a parameter for each value."""
    return orjson.dumps(list(rows)).decode()


def consistent_read(engine: Engine) -> Connection:
    """Return a connection that sees the database as it stood at its first statement."""
    return engine.connect().execution_options(isolation_level="REPEATABLE READ")


@lru_cache(maxsize=1024)
def _row_maker(names: tuple[str, ...]) -> Callable[[Any], Any]:
    """Unlike psycopg2's NamedTupleCursor, this takes unnamed columns and runs no Python per row."""
    return partial(tuple.__new__, namedtuple("Row", names, rename=True))
