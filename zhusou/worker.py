"""The resident worker: does the jobs that web workers and commands leave in the `jobs` table.

It sleeps until PostgreSQL tells it of one. The work itself runs in child processes, so that a crawl
delays no indexing, and its memory is given back when it ends.
"""

import select
import subprocess
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

import click
from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.base.processes import start_command
from indexer.indexing.batch.backlog import backlog_batches
from indexer.indexing.process_client import BackgroundIndexer
from indexer.ledger.control import crawl_state, is_crawling_stopped
from indexer.store.database import Database, failure_cause
from indexer.store.jobs import CHANNEL, Job, finish_job, request_job, waiting_jobs
from indexer.store.locks import become_worker
from indexer.store.pictures import next_picture, request_ocr
from indexer.store.sql import run
from webapp.auth.keys import list_keys
from zhusou.terminal import one_line

COMMANDS = {
    Job.CATCH_UP: ["reindex", "--pending"],
    Job.MAINTAIN: ["reindex", "--pending"],
    Job.PURGE: ["reindex", "--pending", "--purge"],
    Job.CRAWL: ["crawl"],
    Job.OCR: ["ocr", "--quiet"],
}
_REINDEXING = {Job.CATCH_UP, Job.MAINTAIN, Job.PURGE}  # they share the backlog, so take turns
RETRY_SECONDS = 60  # after a command has failed
MAINTENANCE_DELAY_SECONDS = 10
MAINTENANCE_REST = 20  # times as long as it last took
INDEXER_IDLE_SECONDS = 600  # after which the memory that it has gathered is given back
_STANDBY_SECONDS = 2
_POLL_SECONDS = 0.2  # only while a job runs or waits


class _Run(NamedTuple):
    process: subprocess.Popen[bytes]
    tickets: Sequence[int]
    started_at: float


class Worker:
    """Of several workers on one database, one works and the others stand by."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._runs: dict[Job, _Run] = {}
        self._not_before = dict.fromkeys(Job, 0.0)
        self._indexer: BackgroundIndexer | None = None
        self._has_indexed = False
        self._last_failure: str | None = None

    def run(self) -> None:
        """Work for ever, outlasting the database's absences."""
        while True:
            try:
                with closing(self._database.engine.connect()) as conn:
                    conn.execution_options(isolation_level="AUTOCOMMIT")
                    conn.detach()  # so that closing it releases the lock
                    while not become_worker(conn):
                        time.sleep(_STANDBY_SECONDS)
                    self._serve(conn)
            except Exception as error:
                self._report(error)
            time.sleep(_STANDBY_SECONDS)

    def close(self) -> None:
        """Stop the work in hand. Its jobs stay in the table, for the next worker."""
        self._stop_indexer()
        for each in self._runs.values():
            each.process.terminate()
        for each in self._runs.values():
            each.process.wait()

    def _serve(self, conn: Connection) -> None:
        run(conn, f"LISTEN {CHANNEL}")
        if run(conn, "SELECT FROM backlog LIMIT 1"):  # left by an upgrade or a killed command
            request_job(conn, Job.CATCH_UP)
        if next_picture(conn):  # which may have waited for OCR to be installed
            request_ocr(conn)
        while True:
            self._collect_runs(conn)
            waiting = waiting_jobs(conn)
            if tickets := waiting.pop(Job.INDEX, None):
                if Job.MAINTAIN not in waiting:  # more pages often follow
                    self._put_off(Job.MAINTAIN, MAINTENANCE_DELAY_SECONDS)
                self._index(conn, tickets)
            for job in sorted(waiting, key=lambda job: job is not Job.PURGE):
                self._consider(conn, job, waiting[job])
            if not self._indexer and list_keys(conn):  # a push must not wait for it to load
                self._started_indexer()
            if waiting or self._runs:
                _wait_for_news(conn, _POLL_SECONDS)
            elif not _wait_for_news(conn, INDEXER_IDLE_SECONDS) and self._has_indexed:
                self._stop_indexer()

    def _index(self, conn: Connection, tickets: Sequence[int]) -> None:
        """Whatever the indexer fails to do stays in the backlog, where maintenance finds it."""
        request_job(conn, Job.MAINTAIN)
        self._has_indexed = True
        for batch in backlog_batches(self._database.engine, tickets=tickets):
            try:
                self._started_indexer().offer_stored(batch)
            except ZhusouError as error:
                self._report(error)
        finish_job(conn, Job.INDEX, tickets)

    def _started_indexer(self) -> BackgroundIndexer:
        if self._indexer is None:
            self._indexer = BackgroundIndexer()
            self._indexer.connect(self._database.url, is_crawling=False)
        return self._indexer

    def _stop_indexer(self) -> None:
        if self._indexer:
            self._indexer.abort()
        self._indexer, self._has_indexed = None, False

    def _consider(self, conn: Connection, job: Job, tickets: Sequence[int]) -> None:
        """Start the job's command, if this is the time for it."""
        if job is Job.CRAWL and not self._needs_crawler(conn, tickets):
            return
        if job in self._runs or time.monotonic() < self._not_before[job]:
            return
        if job in _REINDEXING and not _REINDEXING.isdisjoint(self._runs):
            return
        if job is Job.MAINTAIN and crawl_state(conn).running:  # the backlog is the crawl's own
            self._put_off(job, MAINTENANCE_DELAY_SECONDS)
            return
        self._runs[job] = _Run(start_command(COMMANDS[job]), tickets, time.monotonic())

    def _needs_crawler(self, conn: Connection, tickets: Sequence[int]) -> bool:
        """A crawl that is running may be too near its end to take up new work, so is waited for."""
        state, is_stopped = crawl_state(conn), is_crawling_stopped(conn)
        if is_stopped and not state.crawlers and Job.CRAWL in self._runs:
            self._runs[Job.CRAWL].process.terminate()  # it started too late to hear the order
        if is_stopped or state.forever:
            finish_job(conn, Job.CRAWL, tickets)
        return not is_stopped and not state.crawlers

    def _collect_runs(self, conn: Connection) -> None:
        for job, ended in list(self._runs.items()):
            if (status := ended.process.poll()) is None:
                continue
            took = time.monotonic() - ended.started_at
            # A crawl that ends by itself has said what went wrong, and has its own times to retry.
            if status == 0 or (job is Job.CRAWL and status > 0):
                finish_job(conn, job, ended.tickets)
            else:  # if it was killed, it gets at most half of the time
                self._put_off(job, RETRY_SECONDS if status > 0 else min(took, RETRY_SECONDS))
            if job is Job.MAINTAIN:
                self._put_off(job, MAINTENANCE_REST * took)
            del self._runs[job]

    def _put_off(self, job: Job, seconds: float) -> None:
        self._not_before[job] = max(self._not_before[job], time.monotonic() + seconds)

    def _report(self, error: Exception) -> None:
        cause = str(error) if isinstance(error, ZhusouError) else failure_cause(error)
        if cause is None:
            raise error
        if cause != self._last_failure:
            click.echo(f"Background work waits: {one_line(cause)}", err=True)
        self._last_failure = cause


def _wait_for_news(conn: Connection, seconds: float) -> bool:
    """Return whether a job has been asked for since the last call."""
    listener: Any = conn.connection.dbapi_connection
    if not listener.notifies and select.select([listener], [], [], seconds)[0]:
        listener.poll()
    has_news = bool(listener.notifies)
    listener.notifies.clear()
    return has_news
