"""Connecting through a pooler, such as PgBouncer."""

import os
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import psycopg2

from indexer.base.errors import ZhusouError

WAIT_SECONDS = 10  # for a pooler to find a free connection


def is_pooled(connection: Any) -> bool:
    """A pooler tells its clients a process id of its own making."""
    return bool(_server_process(connection) != connection.info.backend_pid)


def require_session_mode(connection: Any, connect: Callable[[], Any]) -> None:
    """Refuse a pooler that moves clients between sessions: locks and settings would stray.

    Between transactions it hands out either the session last freed or the next in turn. So it
    gives one client two sessions, or two clients one.
    """
    first, again = _server_process(connection), _server_process(connection)
    with closing(connect()) as other:
        is_shared = _server_process(other) == again
    if is_shared or not first == again == _server_process(connection):
        raise ZhusouError(
            "the connection pooler is in transaction mode; Zhusou needs pool_mode = session,"
            " or a direct connection"
        )


def _server_process(connection: Any) -> int:
    """A full pooler lets a client in, then holds its first statement; so this has a time limit."""
    is_late = threading.Event()
    with socket.socket(fileno=os.dup(connection.fileno())) as line:

        def hang_up() -> None:
            is_late.set()
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(WAIT_SECONDS, hang_up)
        timer.start()
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_backend_pid()")
                return int(cursor.fetchone()[0])
        except psycopg2.Error:
            if not is_late.is_set():
                raise
            raise ZhusouError(
                f"PostgreSQL gave no session in {WAIT_SECONDS} s; if a pooler such as PgBouncer"
                " stands before it, raise its pool size"
            ) from None
        finally:
            timer.cancel()
            timer.join()
