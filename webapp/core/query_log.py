"""The query log and the search counters, written in the background so that no search waits."""

import re
import threading
import time
from bisect import bisect_left
from collections import defaultdict, deque
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from indexer.analysis.masking import mask
from indexer.base.messages import Message
from indexer.search.query.ast import query_key
from indexer.store.audit_log import KEPT_DAYS
from indexer.store.copy import copy_rows
from indexer.store.schema.visitors import queries
from indexer.store.settings import SETTINGS, load_settings
from indexer.store.sql import run
from webapp.core.failures import DATABASE_FAILURES, log_failure
from webapp.core.visitors import Visitor

FLUSH_SECONDS = 0.5
EXPIRE_SECONDS = 60
MAX_BUFFERED = 20_000  # while the database is away; the oldest are dropped
_BOUNDS_MS = (0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 1000, float("inf"))
LATENCY_COUNTERS = {bound: f"searches up to {bound} ms" for bound in _BOUNDS_MS}
_SITE_FILTER = re.compile(r"(?<!\S)site:(?:https?://)?(\S+)", re.IGNORECASE)


class Search(NamedTuple):
    query: str | None  # None if it is only counted, as a later page of results is
    filtered_query: str  # as it was searched, with the filters that were chosen beside it
    visitor: Visitor
    total: int
    took_ms: float


def logged_spelling(query: str) -> str:
    return mask(query_key(query))


def add_to_counters(conn: Connection, amounts: dict[str, float]) -> None:
    # Every worker locks the rows in the same order, so none deadlocks.
    run(
        conn,
        """INSERT INTO counters AS c (name, value)
           SELECT * FROM unnest(%(names)s::text[], %(amounts)s::float[]) ORDER BY 1
           ON CONFLICT (name) DO UPDATE SET value = c.value + excluded.value""",
        names=list(amounts),
        amounts=list(amounts.values()),
    )


def expire(conn: Connection) -> None:
    run(
        conn,
        """DELETE FROM queries WHERE at < now() - %(logs)s;
           DELETE FROM clicks WHERE at < now() - %(logs)s;
           DELETE FROM throttles WHERE expires_at < now();
           DELETE FROM sign_ins WHERE expires_at < now();
           DELETE FROM audit_log WHERE at < now() - %(audit)s""",
        logs=timedelta(days=load_settings(conn)["privacy.log_days"]),
        audit=timedelta(days=KEPT_DAYS),
    )


def erasure_warning(conn: Connection, typed_days: str) -> Message | None:
    """Say what would be erased if `privacy.log_days` were set to this."""
    try:
        days = SETTINGS["privacy.log_days"].parse(typed_days)
    except ValueError:
        return None  # saving it is refused
    [old] = run(
        conn,
        """SELECT (SELECT count(*) FROM queries WHERE at < now() - %(kept)s) AS searches,
                  (SELECT count(*) FROM clicks WHERE at < now() - %(kept)s) AS clicks""",
        kept=timedelta(days=days),
    )
    if not (old.searches or old.clicks):
        return None
    return Message(
        "This erases logged searches (%(searches)s) and clicks (%(clicks)s) for good, from the"
        " reports and from the ranking.",
        searches=old.searches,
        clicks=old.clicks,
    )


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


def _row(search: Search) -> tuple[object, ...]:
    sites = set(_SITE_FILTER.findall(search.filtered_query))
    return (
        logged_spelling(search.query or ""),
        search.visitor.number,
        search.visitor.insider,
        search.total,
        search.took_ms,
        search.filtered_query != search.query,
        mask(sites.pop()) if len(sites) == 1 else None,
    )


def _write(conn: Connection, batch: list[Search]) -> None:
    run(conn, "SET LOCAL synchronous_commit = off")
    columns = ["query", "visitor", "insider", "total", "took_ms", "filtered", "site"]
    copy_rows(conn, queries, columns, [_row(search) for search in batch if search.query])
    amounts: dict[str, float] = defaultdict(float)
    for search in batch:
        amounts[LATENCY_COUNTERS[_BOUNDS_MS[bisect_left(_BOUNDS_MS, search.took_ms)]]] += 1
        amounts["search ms"] += search.took_ms
        amounts["empty searches"] += not search.total
    add_to_counters(conn, amounts)
