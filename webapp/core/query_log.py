"""The query log and the search counters, written in the background so that no search waits."""

import threading
import time
from bisect import bisect_left
from collections import defaultdict, deque
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Engine, delete, func
from sqlalchemy.dialects.postgresql import insert

from indexer.analysis.masking import mask
from indexer.search.query.ast import query_key
from indexer.store.copy import copy_rows
from indexer.store.schema.visitors import clicks, counters, queries, sign_ins, throttles
from indexer.store.settings import load_settings
from webapp.core.failures import DATABASE_FAILURES, log_failure
from webapp.core.visitors import Visitor

FLUSH_SECONDS = 0.5
EXPIRE_SECONDS = 60
MAX_BUFFERED = 20_000  # while the database is away; the oldest are dropped
_BOUNDS_MS = (0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 1000, float("inf"))
LATENCY_COUNTERS = {bound: f"searches up to {bound} ms" for bound in _BOUNDS_MS}


class Search(NamedTuple):
    query: str | None  # None if it is only counted, as a later page of results is
    visitor: Visitor
    total: int
    took_ms: float


def logged_spelling(query: str) -> str:
    return mask(query_key(query))


def add_to_counters(conn: Connection, amounts: dict[str, float]) -> None:
    # Every worker locks the rows in the same order, so none deadlocks.
    rows = insert(counters).values(sorted(amounts.items()))
    total = counters.c.value + rows.excluded.value
    conn.execute(rows.on_conflict_do_update(index_elements=["name"], set_={"value": total}))


def expire(conn: Connection) -> None:
    oldest = func.now() - timedelta(days=load_settings(conn)["privacy.log_days"])
    for log in (queries, clicks):
        conn.execute(delete(log).where(log.c.at < oldest))
    for table in (throttles, sign_ins):
        conn.execute(delete(table).where(table.c.expires_at < func.now()))


class QueryLog:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._buffer: deque[Search] = deque(maxlen=MAX_BUFFERED)
        self._flushing = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="query log", daemon=True)
        self._thread.start()

    def add(self, search: Search) -> None:
        self._buffer.append(search)

    def flush(self) -> None:
        with self._flushing:
            batch = [self._buffer.popleft() for _ in range(len(self._buffer))]
            if not batch:
                return
            try:
                with self._engine.begin() as conn:
                    _write(conn, batch)
            except DATABASE_FAILURES:
                self._buffer.extend(batch)
                raise

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=2)

    def _run(self) -> None:
        expire_at, is_closing = 0.0, False
        while not is_closing:
            is_closing = self._closing.wait(FLUSH_SECONDS)
            try:
                self.flush()
                if time.monotonic() > expire_at and not is_closing:
                    with self._engine.begin() as conn:
                        expire(conn)
                    expire_at = time.monotonic() + EXPIRE_SECONDS
            except DATABASE_FAILURES as error:
                log_failure(error)


def _write(conn: Connection, batch: list[Search]) -> None:
    conn.exec_driver_sql("SET LOCAL synchronous_commit = off")
    rows = [
        (logged_spelling(query), visitor.number, visitor.insider, total, took_ms)
        for query, visitor, total, took_ms in batch
        if query
    ]
    copy_rows(conn, queries, ["query", "visitor", "insider", "total", "took_ms"], rows)
    amounts: dict[str, float] = defaultdict(float)
    for search in batch:
        amounts[LATENCY_COUNTERS[_BOUNDS_MS[bisect_left(_BOUNDS_MS, search.took_ms)]]] += 1
        amounts["search ms"] += search.took_ms
        amounts["empty searches"] += not search.total
    add_to_counters(conn, amounts)
