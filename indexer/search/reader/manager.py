"""Keep a view that follows the database."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psycopg2
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError

from indexer.index.segments import Outdated
from indexer.search.reader.view import View
from indexer.search.types import Unavailable
from indexer.store.copy import consistent_read, run

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.02
MAX_STALE_SECONDS = 1.0
LARGE_INDEX = 20_000
"""Entries above which searches leave the rereading to the tending thread, if there is one."""
_TRIES = 8
_TENDING_SECONDS = 0.2

Outcome = TypeVar("Outcome")


class ViewManager:
    def __init__(self, engine: Engine, processes: int) -> None:
        self._engine, self._processes = engine, processes
        self._local = threading.local()
        self._lock = threading.Lock()
        self._view: View | None = None
        self._checked_at = self._next_check = -MAX_STALE_SECONDS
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
        now = time.monotonic()
        if self._view and not force and now < self._next_check:
            return self._view
        must_wait = force or self._is_stale(now)
        if self._view and self._view.is_tended and not must_wait:
            return self._view
        self.conn()  # before the lock, or threads would wait in turn for a server that is away
        if self._lock.acquire(blocking=must_wait):
            try:
                is_overtaken = must_wait and not force and not self._is_stale(now)
                if self._checked_at < now and not is_overtaken:
                    self._check()
            finally:
                self._lock.release()
        assert self._view
        return self._view

    def _is_stale(self, now: float) -> bool:
        return not self._view or now > self._checked_at + MAX_STALE_SECONDS

    def _check(self, prepare: Callable[[View], object] | None = None) -> View:
        started, view = time.monotonic(), self._view
        [(generation, revision, self.last_click)] = run(
            self.conn(),
            """SELECT generation, revision, (SELECT coalesce(max(id), 0) FROM clicks)
               FROM index_state, revisions""",
        )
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
        self._next_check = started + min(max(POLL_SECONDS, 4 * took), MAX_STALE_SECONDS)
        return view
