"""The child process behind `BackgroundIndexer`."""

import logging
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

from sqlalchemy import Engine

from indexer.analysis.analyzer import analyse
from indexer.analysis.pinyin import word_syllables
from indexer.analysis.token_table import TokenTable
from indexer.analysis.tokenizer import Segmenter
from indexer.base.errors import ZhusouError
from indexer.base.processes import (
    Priority,
    collect_garbage_rarely,
    end_with_peer,
    lower_priority,
    return_free_memory,
    share_one_heap,
)
from indexer.index.merger import Merger
from indexer.indexing.batch.backlog import backlog_batches
from indexer.indexing.maintenance import follow_rules, maintain
from indexer.indexing.process_client import PAGES, SETTLE, STORED
from indexer.indexing.run import settle
from indexer.indexing.writer import IndexWriter
from indexer.store.database import connect, failure_cause
from indexer.store.sql import run

logger = logging.getLogger(__name__)

GATHER_SECONDS = 0.8
"""How long a fetched page may wait for others to share its segment."""
GATHER_PAGES = 400
"""Bounds the memory of a batch when the indexer has fallen behind. Larger ones are no faster."""
SWEEP_SECONDS = 2.0
BUSY_SWEEP_SECONDS = 5.0
"""Between sweeps while pages keep coming."""
FIRST_MAINTENANCE_SECONDS = 20.0
MAINTENANCE_REST = 20
"""During a crawl, maintenance rests this many times as long as it last took."""
_WATCH_SECONDS = 0.2

Message = tuple[int, Any, float]
"""A kind, its pages, and when it arrived."""


def _attempt(work: Callable[[], None]) -> str | None:
    """Return why it failed, if it did. The backlog keeps what was not done."""
    try:
        work()
    except ZhusouError as error:
        return str(error)
    except Exception as error:
        if cause := failure_cause(error):
            return cause
        raise
    return None


def _receive(pipe: Connection, messages: "queue.Queue[Message]") -> None:
    with suppress(EOFError, OSError):
        while True:
            kind, offers = pipe.recv()
            messages.put((kind, offers, time.monotonic()))


def _attempt_aside(work: Callable[[], None]) -> None:
    """For work that nobody waits for, and that is tried again later however it fails."""
    try:
        _attempt(work)
    except Exception:
        logger.exception("The maintenance of the index failed")


def _tend(engine: Engine, has_published: threading.Event, is_crawling: bool) -> None:
    """Merge, and now and then rank, beside the indexing, which must not wait for either."""
    merger = Merger(engine)
    maintenance_at = time.monotonic() + FIRST_MAINTENANCE_SECONDS
    while has_published.wait():
        has_published.clear()
        _attempt_aside(merger.merge_due)
        if is_crawling and (started := time.monotonic()) > maintenance_at:
            _attempt_aside(lambda: follow_rules(engine))
            _attempt_aside(lambda: maintain(engine))
            return_free_memory()
            took = time.monotonic() - started
            maintenance_at = started + max(MAINTENANCE_REST * took, FIRST_MAINTENANCE_SECONDS)


@cache
def _load_tables() -> None:
    """Load now what the first batch and the list of words would."""
    analyse([[("词语 words", 0, (), ())]], TokenTable(Segmenter()))
    word_syllables("词")


class _Worker:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        url, self._is_crawling = pipe.recv()
        self._engine = connect(url)
        self._indexer = IndexWriter(self._engine)
        self._messages: queue.Queue[Message] = queue.Queue(50)
        self._has_published = threading.Event()
        self._offers: dict[int, Any] = {}
        self._stale_ticket = 0
        tending = (self._engine, self._has_published, self._is_crawling)
        end_with_peer(pipe.fileno())
        threading.Thread(target=_receive, args=(pipe, self._messages), daemon=True).start()
        threading.Thread(target=_tend, args=tending, daemon=True).start()
        if not self._is_crawling:  # a crawl has better uses for its first moments
            _load_tables()

    def run(self) -> None:
        due_at = sweep_at = time.monotonic() + SWEEP_SECONDS
        failure = None
        while True:
            try:
                kind, offers, arrived_at = self._messages.get(
                    timeout=max(due_at - time.monotonic(), 0)
                )
            except queue.Empty:
                is_sweep_due = not self._offers or time.monotonic() > sweep_at
                _attempt(self._index)
                if is_sweep_due:
                    _attempt(self._sweep)
                    sweep_at = time.monotonic() + BUSY_SWEEP_SECONDS
                due_at = time.monotonic() + SWEEP_SECONDS
                continue
            if kind == PAGES:
                if not self._offers:
                    due_at = arrived_at + GATHER_SECONDS
                self._offers |= offers
                _load_tables()  # while the first pages gather
                if len(self._offers) >= GATHER_PAGES:
                    _attempt(self._index)
            elif kind == STORED:
                self._pipe.send(failure)
                self._offers |= offers
                failure = _attempt(self._index)
            else:
                self._pipe.send(_attempt(self._settle if kind == SETTLE else self._finish))

    def _index(self) -> None:
        offers, self._offers = self._offers, {}
        if offers:
            self._indexer.index(offers)
            self._has_published.set()

    def _finish(self) -> None:
        self._index()
        Merger(self._engine).merge_due(wait=True)
        self._indexer.faults.report()

    def _settle(self) -> None:
        if self._offers:  # some pages may need reading again, and a core is free now
            self._indexer.parsers.start_one()
        self._index()
        settle(self._engine, self._indexer)

    def _sweep(self) -> None:
        """Index a batch of what was already waiting at the last sweep: nobody else has it."""
        if not self._is_crawling:
            return
        batches = backlog_batches(self._engine, up_to_ticket=self._stale_ticket)
        self._offers = dict.fromkeys(next(batches, []))
        self._index()
        with self._engine.connect() as conn:
            [(self._stale_ticket,)] = run(conn, "SELECT coalesce(max(ticket), 0) FROM backlog")


def main() -> None:
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # or `stty tostop` would halt it as it logs
    share_one_heap()
    lower_priority(Priority.BACKGROUND)
    collect_garbage_rarely(100_000)
    with suppress(EOFError, ConnectionError):  # the parent is gone
        _Worker(Connection(int(sys.argv[1]))).run()
    os._exit(0)
