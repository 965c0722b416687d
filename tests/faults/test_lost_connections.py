"""A connection that is lost in mid-statement gives its cause, and prints nothing."""

import io

import psycopg2
import pytest
from sqlalchemy.exc import DBAPIError

from indexer.store.database import failure_cause
from indexer.store.sql import run

_END = "pg_terminate_backend(pg_backend_pid())"


def select(conn):
    run(conn, f"SELECT {_END}")


def copy(conn):
    run(conn, f"CREATE TEMPORARY TABLE t (n int, ended bool DEFAULT {_END})")
    conn.connection.cursor().copy_expert("COPY t (n) FROM STDIN", io.StringIO("1\n2\n"))


@pytest.mark.parametrize("opening", ["begin", "connect"])
@pytest.mark.parametrize("statement", [select, copy])
def test_the_cause_is_kept_and_nothing_is_printed(database, capfd, caplog, opening, statement):
    opened = getattr(database.engine, opening)()
    with pytest.raises((psycopg2.Error, DBAPIError)) as failure, opened as conn:
        statement(conn)
    cause = failure_cause(failure.value)
    assert "terminating connection" in cause or "server closed the connection" in cause
    assert (capfd.readouterr().err, caplog.text) == ("", "")
