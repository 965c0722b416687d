"""Leaving work for the resident worker, which `zhusou serve` and `zhusou up` keep running."""

from collections.abc import Iterable
from enum import StrEnum

from sqlalchemy import Connection

from indexer.store.sql import numbers, run

CHANNEL = "zhusou_jobs"


class Job(StrEnum):
    INDEX = "index"  # at once, the few pages that the same transaction put in the backlog
    CATCH_UP = "catch_up"  # index the whole backlog, then rank links and compare pages
    MAINTAIN = "maintain"  # the same, in no hurry
    PURGE = "purge"  # the same, then erase every trace of removed pages
    CRAWL = "crawl"  # crawl what is queued or due, unless crawling has been stopped
    OCR = "ocr"  # read the pictures that wait


def request_job(conn: Connection, job: Job) -> None:
    """The worker hears of it when the transaction commits, or else when it next starts."""
    statement = "INSERT INTO jobs VALUES (%(kind)s, txid_current()) ON CONFLICT DO NOTHING"
    run(conn, statement, kind=job.value)
    wake_worker(conn)


def wake_worker(conn: Connection) -> None:
    run(conn, f"NOTIFY {CHANNEL}")


def waiting_jobs(conn: Connection) -> dict[Job, list[int]]:
    """Return the tickets of each kind of job that waits. One run serves them all."""
    rows = run(conn, "SELECT kind, array_agg(ticket) AS tickets FROM jobs GROUP BY kind")
    return {Job(row.kind): row.tickets for row in rows}


def finish_job(conn: Connection, job: Job, tickets: Iterable[int]) -> None:
    run(
        conn,
        "DELETE FROM jobs WHERE kind = %(kind)s AND ticket = ANY(%(tickets)s)",
        kind=job.value,
        tickets=numbers(tickets),
    )
