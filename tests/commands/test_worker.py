"""The resident worker, which does what web workers leave in the `jobs` table."""

import os
import subprocess
import sys
from datetime import UTC, datetime

import psutil
import pytest

from indexer.extract.model.document import RawPage
from indexer.ledger.control import WORKER_LOCK
from indexer.store.jobs import Job, request_job, waiting_jobs
from indexer.store.locks import has_worker, lock_writers
from indexer.store.raw_pages import Fetched, store_pages
from indexer.store.sql import run, scalar
from tests.corpus import import_records
from tests.webapp.support import wait_for

URLS = ["https://example.org/asked", "https://example.org/other"]


def test_workers_take_turns_and_lose_no_job(database, resident_worker, wait_until_gone):
    import_records(database, [{"url": url, "title": "old", "text": url} for url in URLS])

    def ask(question, *arguments, **values):
        with database.engine.begin() as conn:
            return question(conn, *arguments, **values)

    def rewrite(url, title, job=None):
        with database.engine.begin() as conn:
            lock_writers(conn)
            url_id = scalar(conn, "SELECT id FROM urls WHERE url = %(url)s", url=url)
            page = RawPage(url, f"<title>{title}</title><p>{url}".encode(), "text/html")
            store_pages(conn, [Fetched(url_id, page, datetime.now(UTC))])
            if job:
                request_job(conn, job)

    def titles():
        return [row.title for row in ask(run, "SELECT title FROM pages ORDER BY url")]

    with resident_worker(database) as first:
        with database.engine.begin() as crawler:  # no maintenance sweeps the backlog during a crawl
            run(crawler, f"SELECT pg_advisory_xact_lock({WORKER_LOCK}, 1)")
            ask(request_job, Job.INDEX)
            wait_for(lambda: Job.INDEX not in ask(waiting_jobs))
            assert first.children() == []
            rewrite(URLS[1], "unasked")
            rewrite(URLS[0], "new", Job.INDEX)
            wait_for(lambda: titles()[0] == "new")
            assert titles()[1] == "old"
        with resident_worker(database) as second:
            family = first.children(recursive=True)
            first.kill()
            wait_until_gone(family)
            ask(request_job, Job.PURGE)
            wait_for(lambda: Job.PURGE not in ask(waiting_jobs))
            assert titles() == ["new", "unasked"]
            assert ask(run, "SELECT FROM dead_entries") == []
            family = psutil.Process(second.pid).children(recursive=True)
        assert second.returncode == 0
        wait_until_gone(family)
    wait_for(lambda: not ask(has_worker))


SIGNALLED_AS_IT_FORKS = """
import os, signal, sys
from zhusou.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
number = signal.Signals[sys.argv.pop()]
os.register_at_fork(after_in_parent=lambda: signal.raise_signal(number))
main()
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_it_stops_at_a_signal_that_comes_where_python_discards_exceptions(database, name):
    with database.engine.begin() as conn:
        request_job(conn, Job.PURGE)
    ended = subprocess.run(
        [sys.executable, "-c", SIGNALLED_AS_IT_FORKS, "worker", name],
        env=os.environ | {"ZHUSOU_DATABASE_URL": database.url},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (ended.returncode, "Exception ignored" in ended.stderr) == (0, False)
