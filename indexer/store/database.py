"""Opening the database: the one that `ZHUSOU_DATABASE_URL` names, or else the embedded one."""

import logging
import os
import re
import sys
import time
import weakref
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Self

import psycopg2
from psycopg2.errors import DiskFull
from sqlalchemy import Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from indexer.base.errors import ZhusouError
from indexer.store.audit_log import log_pending_change
from indexer.store.embedded.server import EmbeddedServer, data_folder, has_cluster, is_disk_full
from indexer.store.migrate import migrate, stored_revision
from indexer.store.pooler import is_pooled, require_session_mode
from indexer.store.sql import scalar

APPLICATION = "zhusou"  # how our connections show in pg_stat_activity
MIN_SERVER_VERSION = 14
CONNECT_SECONDS = 10
MAX_CONNECTIONS = 10  # for each process, at its busiest
_IDLE_CONNECTIONS = 1  # few, so that all of `zhusou up` fits in a pooler's 20

# What the URL does not set. The probes find a server that has vanished within about a minute.
_DEFAULTS = {
    "connect_timeout": CONNECT_SECONDS,
    "application_name": APPLICATION,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}
# What we rely on, whatever the server's or the database's defaults are.
# The server probes too, so that the locks of a worker whose machine has vanished are released.
_SESSION = """
SET TIME ZONE 'UTC'; SET jit = off;
SET standard_conforming_strings = on; SET IntervalStyle = postgres;
SET default_transaction_isolation = 'read committed';
SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0;
SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3
"""

_engines: weakref.WeakSet[Engine] = weakref.WeakSet()
_approved_poolers: set[str] = set()


class Database:
    """An engine, and this process's hold on the embedded server if that is what it talks to."""

    def __init__(self, url: str, server: EmbeddedServer | None = None) -> None:
        self.url = url
        self._server = server
        self.folder = server.data if server else None
        """The data folder, if the database is embedded."""
        self.engine = _engine(self._connect_reviving) if server else connect(url)

    def revive(self) -> None:
        """Restart the embedded server if it has died. New connections do this by themselves."""
        if self._server:
            self._server.revive()

    def close(self) -> None:
        self.engine.dispose()
        if self._server:
            self._server.leave()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect_reviving(self) -> Any:
        deadline = time.monotonic() + CONNECT_SECONDS
        while True:
            try:
                return _connection(self.url)
            except psycopg2.OperationalError:
                # When one of its processes is killed, the server refuses clients as it recovers.
                if time.monotonic() > deadline:
                    raise
                self.revive()
                time.sleep(0.05)


def open_database(*, create: bool = True) -> Database:
    """The configured database, running and with the current schema.

    Without `create`, there must be one already.
    """
    if not (create or external_url() or has_cluster(data_folder())):
        raise no_data()
    database = open_unmigrated()
    try:
        if not create:
            with database.engine.connect() as conn:
                if stored_revision(conn) is None:
                    raise no_data()
        migrate(database.engine)
        with database.engine.connect() as conn:
            is_rebuilding = scalar(conn, "SELECT is_rebuilding FROM index_state")
        if is_rebuilding:  # here, so that no command can answer from half an index
            from indexer.admin.upgrade import rebuild_index

            rebuild_index(database)
    except BaseException:
        database.close()
        raise
    return database


def no_data() -> ZhusouError:
    """The error for a command that was most likely pointed at the wrong place."""
    if external_url():
        return ZhusouError("the database that ZHUSOU_DATABASE_URL names holds no Zhusou data")
    return ZhusouError(
        f"there is no Zhusou data in {data_folder()}; set ZHUSOU_DATA or ZHUSOU_DATABASE_URL"
        " as the server has them"
    )


def open_unmigrated() -> Database:
    """The configured database, running, with whatever schema it has."""
    if url := external_url():
        return Database(url)
    server = EmbeddedServer(data_folder())
    server.join()
    return Database(server.url, server)


def external_url() -> str | None:
    """`ZHUSOU_DATABASE_URL` as libpq reads it, without the driver that SQLAlchemy users name."""
    url = os.environ.get("ZHUSOU_DATABASE_URL", "").strip()
    if not url:
        return None
    url, is_postgresql = re.subn(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url)
    try:
        if is_postgresql and psycopg2.extensions.parse_dsn(url) is not None:
            return url
    except (psycopg2.ProgrammingError, UnicodeError):
        pass  # its message would show the password
    raise ZhusouError(
        "ZHUSOU_DATABASE_URL must look like postgresql://user:password@host:5432/database,"
        " with special characters percent-encoded"
    )


def connect(url: str) -> Engine:
    """An engine for a worker process: it neither migrates nor keeps the embedded server up."""
    return _engine(partial(_connection, url))


def failure_cause(error: BaseException) -> str | None:
    """What PostgreSQL or its driver says went wrong; None if the error is not theirs."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    if not isinstance(cause, psycopg2.Error):
        return None
    # Rolling back on a lost connection fails too, and hides why it was lost.
    if isinstance(cause, psycopg2.InterfaceError) and cause.__context__:
        return failure_cause(cause.__context__) or f"PostgreSQL: {cause}"
    message = cause.diag.message_primary or str(cause).strip().partition("\n")[0]
    if isinstance(cause, DiskFull):  # of a write that was cut short, it gives only the byte counts
        message += "; the database's disk is full"
    # A server with no room for its write-ahead log stops without telling its clients why.
    elif not cause.pgcode and not external_url() and is_disk_full(folder := data_folder()):
        message += f"; the disk is full at {folder}"
    return f"PostgreSQL: {message}"


def _engine(creator: Callable[[], Any]) -> Engine:
    _prepare_process()
    engine = create_engine(
        "postgresql+psycopg2://",
        creator=creator,
        pool_pre_ping=True,
        pool_use_lifo=True,
        pool_size=_IDLE_CONNECTIONS,
        max_overflow=MAX_CONNECTIONS - _IDLE_CONNECTIONS,
        use_native_hstore=False,
        hide_parameters=True,  # they hold whole pages, and the console's password
    )
    event.listen(engine, "commit", log_pending_change)
    _engines.add(engine)
    return engine


def _connection(url: str) -> Any:
    connection = _bare_connection(url)
    try:
        # Before any SET, which a pooler in transaction mode would pass on to its other clients.
        if is_pooled(connection) and url not in _approved_poolers:
            require_session_mode(connection, partial(_bare_connection, url))
            _approved_poolers.add(url)
        _check_server(connection.info)
        with connection.cursor() as cursor:
            cursor.execute(_SESSION)
        connection.autocommit = False
    except BaseException:
        connection.close()
        raise
    return connection


def _bare_connection(url: str) -> Any:
    parameters = _DEFAULTS | psycopg2.extensions.parse_dsn(url) | {"client_encoding": "UTF8"}
    connection = psycopg2.connect(**parameters)
    connection.autocommit = True
    return connection


def _check_server(server: Any) -> None:
    if (version := server.server_version // 10_000) < MIN_SERVER_VERSION:
        raise ZhusouError(f"PostgreSQL {version} is too old; Zhusou needs {MIN_SERVER_VERSION}+")
    if (encoding := server.parameter_status("server_encoding")) != "UTF8":
        raise ZhusouError(
            f"the database {server.dbname} is encoded in {encoding}; Zhusou needs one created"
            " with ENCODING 'UTF8' TEMPLATE template0"
        )


def _forget_inherited_connections() -> None:
    """A forked child must not talk on its parent's sockets."""
    for engine in _engines:
        engine.dispose(close=False)


def _print_uncaught(print_it: Callable[..., Any], *uncaught: Any) -> None:
    """On losing its server in a COPY, psycopg2 prints a SystemError, then raises the true error."""
    kind, error, _ = uncaught
    if not (kind is SystemError and isinstance(error.__cause__, psycopg2.Error)):
        print_it(*uncaught)


@cache
def _prepare_process() -> None:
    """What a process needs once it has a database."""
    os.register_at_fork(after_in_child=_forget_inherited_connections)
    sys.excepthook = partial(_print_uncaught, sys.excepthook)
    # The pool would log a traceback as it discards a lost connection, whose user has had the error.
    logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)
