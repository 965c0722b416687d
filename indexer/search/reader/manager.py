"""Keep a view that follows the database.

A view may lag a second behind the pages, but never behind the rules. Searches use it unasked only
under a lease on its revision, and whoever changes the rules waits for the leases to run out.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

import psycopg2
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError

from indexer.index.segments import Outdated
from indexer.search.reader.view import View
from indexer.search.types import Unavailable
from indexer.store.copy import consistent_read, run

logger = logging.getLogger(__name__)

MAX_STALE_SECONDS = 1.0
LARGE_INDEX = 20_000
"""Entries above which searches leave the rereading to the tending thread, if there is one."""
_TRIES = 8
_TENDING_SECONDS = 0.2

Outcome = TypeVar("Outcome")


class _Lease(NamedTuple):
    revision: int = -1
    until: float = 0.0


class ViewManager:
    def __init__(self, engine: Engine, processes: int) -> None:
        self._engine, self._processes = engine, processes
        self._local = threading.local()
        self._lock = threading.Lock()
        self._view: View | None = None
        self._checked_at = self._next_check = -MAX_STALE_SECONDS
        self._lease = _Lease()
        self._is_tended = False
        self._closed = threading.Event()
        self.last_click = 0

    def conn(self) -> Connection:
        """Return this thread's connection, which it keeps: a checkout costs more than a query."""
        conn: Connection | None = getattr(self._local, "conn", None)
        if conn is None:
            conn = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            conn.detach()
            self._local.conn = conn
        return conn

    def read(self, work: Callable[[View], Outcome]) -> Outcome:
        """Do the work on one view, and again on a newer one if that has been overtaken."""
        has_reconnected = False
        for attempt in range(_TRIES):
            try:
                return work(self._current(force=attempt > 0))
            except Outdated:
                continue
            except (psycopg2.Error, SQLAlchemyError):
                if not self._disconnect() or has_reconnected:
                    raise
                has_reconnected = True
        raise Unavailable("the index does not agree with its pages; run `zhusou check`")

    def tend(self, prepare: Callable[[View], object], renew: Callable[[View], object]) -> None:
        """Follow the database in a thread, so that no search waits while a large index is reread.

        `prepare` gets each new view before searches do, and `renew` the current one now and then.
        """

        def follow() -> None:
            due_at = 0.0
            while not self._closed.wait(max(due_at - time.monotonic(), _TENDING_SECONDS)):
                try:
                    self.conn()
                    with self._lock:
                        view = self._check(prepare)
                        due_at = min(self._next_check, self._checked_at + MAX_STALE_SECONDS / 2)
                    renew(view)
                except (psycopg2.Error, SQLAlchemyError):
                    self._disconnect()  # searches report it
                except Outdated:
                    continue
                except Exception:
                    logger.exception("Could not prepare for searches")
            self._disconnect()

        self._is_tended = True
        threading.Thread(target=follow, name="watcher", daemon=True).start()

    def close(self) -> None:
        """End the tending thread."""
        self._closed.set()

    def _disconnect(self) -> bool:
        """Drop this thread's connection, and return whether it had one."""
        if (conn := self._local.__dict__.pop("conn", None)) is not None:
            with suppress(psycopg2.Error, SQLAlchemyError):
                conn.invalidate()
                conn.close()
        return conn is not None

    def _current(self, *, force: bool) -> View:
        now, view, lease = time.monotonic(), self._view, self._lease
        is_binding = force  # whether only a check that begins from now on will do
        if view and not force:
            if lease.revision == view.version[1] and now < lease.until:
                return view
            version = self._poll()
            if version == view.version:
                self._checked_at = now
                return view
            is_binding = version[1] != view.version[1]
        must_wait = is_binding or self._is_stale(now)
        if view and not must_wait and (view.is_tended or now < self._next_check):
            return view
        self.conn()  # before the lock, or threads would wait in turn for a server that is away
        if self._lock.acquire(blocking=must_wait):
            try:
                is_overtaken = view and must_wait and not is_binding and not self._is_stale(now)
                if not is_overtaken:
                    self._check()
            finally:
                self._lock.release()
        assert self._view
        return self._view

    def _poll(self) -> tuple[int, int]:
        """Return the database's generation and revision, and take a lease on the revision."""
        asked_at = time.monotonic()
        [(generation, revision, seconds, self.last_click)] = run(
            self.conn(),
            """SELECT generation, revision, seconds, (SELECT coalesce(max(id), 0) FROM clicks)
               FROM index_state, lease_revision()""",
        )
        self._lease = _Lease(revision, asked_at + seconds)
        return generation, revision

    def _is_stale(self, now: float) -> bool:
        return not self._view or now > self._checked_at + MAX_STALE_SECONDS

    def _check(self, prepare: Callable[[View], object] | None = None) -> View:
        started, view = time.monotonic(), self._view
        generation, revision = self._poll()
        if not view or view.version != (generation, revision):
            # A database that was restored from a backup may have gone back in time.
            earlier = view if view and view.version[0] <= generation else None
            with consistent_read(self._engine) as reading:
                view = View(reading, earlier, self.conn, self._processes)
            view.is_tended = self._is_tended and len(view.snapshot.is_live) > LARGE_INDEX
            if prepare and view.is_tended:
                with suppress(Outdated):
                    prepare(view)
            self._view = view
            view.lasting.drop_others(view.derived)
        self._checked_at = started
        took = time.monotonic() - started  # a large index is not reread all the time
        self._next_check = started + min(4 * took, MAX_STALE_SECONDS)
        return view
