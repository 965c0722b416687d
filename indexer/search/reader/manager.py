"""Keep a view that follows the database.

A view may lag behind the pages, but never behind the rules. Searches use it unasked only under a
lease on its revision, and whoever changes the rules waits for the leases to run out.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

import psycopg2
from psycopg2.errors import QueryCanceled
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from indexer.base.errors import ZhusouError
from indexer.index.local.folder import copies_folder, erase_stale_copies
from indexer.index.segments import Outdated
from indexer.search.reader.view import View
from indexer.search.types import Unavailable
from indexer.store.database import Database
from indexer.store.sql import consistent_read, run

logger = logging.getLogger(__name__)

STATEMENT_SECONDS = 5
_TRIES = 4
_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 0.02  # for which a search waits for a view that is being loaded
_REST = 2  # the refresher rests this many times as long as it has worked, up to a second

Outcome = TypeVar("Outcome")


class _Lease(NamedTuple):
    revision: int = -1
    until: float = 0.0


class ViewManager:
    def __init__(self, database: Database, processes: int) -> None:
        self._engine, self._folder = database.engine, copies_folder(database)
        self._processes = processes
        self._connections: dict[bool, Connection] = {}  # the refresher's, and the searches'
        self._turn, self._loading = threading.RLock(), threading.Lock()
        self._view: View | None = None
        self._lease = _Lease()
        self._refresher: threading.Thread | None = None
        self._is_refreshing = self._is_closed = False
        self._is_wanted, self._is_current = threading.Event(), threading.Event()
        self.last_click = 0

    def conn(self) -> Connection:
        """Return a connection that is kept, as a checkout costs more than a query."""
        is_refresher = threading.current_thread() is self._refresher
        if (conn := self._connections.get(is_refresher)) is None:
            conn = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            conn.detach()
            self._connections[is_refresher] = conn
            run(conn, f"SET statement_timeout = '{0 if is_refresher else STATEMENT_SECONDS}s'")
        return conn

    def read(self, work: Callable[[View], Outcome]) -> Outcome:
        """Do the work on one view, and again on a newer one if that has been overtaken.

        Threads take turns: they share a connection, and the kernels keep the GIL anyway.
        """
        if not self._turn.acquire(timeout=2 * STATEMENT_SECONDS if self._view else -1):
            raise Unavailable("the server is too busy to search")
        try:
            has_reconnected = False
            for attempt in range(_TRIES):
                try:
                    return work(self._load() if attempt else self._current())
                except Outdated:
                    continue
                except (psycopg2.Error, SQLAlchemyError) as error:
                    if (
                        isinstance(error, QueryCanceled)
                        or not self._disconnect()
                        or has_reconnected
                    ):
                        raise
                    has_reconnected = True
            raise Unavailable("the index does not agree with its pages; run `zhusou check`")
        finally:
            self._turn.release()

    def refresh_in_background(
        self, prepare: Callable[[View], object], renew: Callable[[View], object]
    ) -> None:
        """Follow the database in a thread, so that no search waits while segments are copied.

        `prepare` gets each new view before searches do, and `renew` the current one now and then.
        """

        def follow() -> None:
            while not self._is_closed:
                started, is_working = time.monotonic(), False
                self._is_wanted.clear()
                try:
                    view = self._load(prepare)
                    self._is_refreshing = is_working = True
                    self._is_current.set()
                    renew(view)
                except (psycopg2.Error, SQLAlchemyError, ZhusouError, Outdated):
                    self._disconnect()
                except Exception:
                    logger.exception("Could not prepare for searches")
                self._is_refreshing = is_working  # if not, searches load views and report why not
                time.sleep(min(_REST * (time.monotonic() - started), 1))
                self._is_wanted.wait(_POLL_SECONDS)
            self._disconnect()

        self._refresher = threading.Thread(target=follow, name="refresher", daemon=True)
        self._refresher.start()

    def close(self) -> None:
        self._is_closed, self._is_refreshing = True, False
        self._is_wanted.set()
        with self._turn:
            self._disconnect()

    def _disconnect(self) -> bool:
        """Drop this thread's connection, and return whether it had one."""
        conn = self._connections.pop(threading.current_thread() is self._refresher, None)
        if conn is not None:
            with suppress(psycopg2.Error, SQLAlchemyError):
                conn.invalidate()
                conn.close()
        return conn is not None

    def _current(self) -> View:
        view, lease = self._view, self._lease
        if view and lease.revision == view.version.revision and time.monotonic() < lease.until:
            return view
        generation, revision = self._poll()
        if not view or revision != view.version.revision or not view.is_valid():
            return self._load()
        if generation == view.version.generation:
            return view
        if not self._is_refreshing:
            return self._load()
        if self._is_current.is_set():
            self._is_current.clear()
            self._is_wanted.set()
            self._is_current.wait(_PATIENCE_SECONDS)
        return self._view or view

    def _poll(self) -> tuple[int, int]:
        """Return the database's generation and revision, and take a lease on the revision."""
        asked_at = time.monotonic()
        [(generation, revision, seconds, self.last_click)] = run(
            self.conn(),
            """SELECT generation, revision, seconds,
                      (SELECT coalesce(max(id), 0) FROM clicks) AS last_click
               FROM index_state, lease_revision()""",
        )
        if threading.current_thread() is not self._refresher:
            self._lease = _Lease(revision, asked_at + seconds)
        return generation, revision

    def _load(self, prepare: Callable[[View], object] | None = None) -> View:
        """Return a view that is no older than this call."""
        with self._loading:
            view, version = self._view, self._poll()
            if view and view.version == version and view.is_valid():
                return view
            # A database that was restored from a backup may have gone back in time.
            earlier = view if view and view.version.generation <= version[0] else None
            with consistent_read(self._engine) as reading:
                view = View(reading, earlier, self.conn, self._folder, self._processes)
            view.is_refreshed = self._refresher is not None
            if prepare:
                with suppress(Outdated):
                    prepare(view)
            self._view = view
            view.lasting.drop_others(view.derived, view.page_arrays)
            erase_stale_copies(self.conn(), self._folder)
            return view
