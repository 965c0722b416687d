"""Which crawlers are running, and asking them to stop or go on.

A crawler holds an advisory lock for as long as its connection lives, so none is ever stale.
"""

from typing import Any, NamedTuple

from sqlalchemy import Connection

from indexer.base.reasons import Reason
from indexer.ledger.frontier import Order, make_due
from indexer.store.jobs import Job, request_job, waiting_jobs
from indexer.store.locks import has_worker, lock_writers
from indexer.store.sql import run, scalar

# First keys of advisory locks. The second is the crawler's number, or 0 for the turn to fetch.
WORKER_LOCK = 0x7A730101
FOREVER_LOCK = 0x7A730102
TURN_LOCK = 0x7A730103


class CrawlState(NamedTuple):
    running: bool  # some crawler is fetching or about to
    crawlers: int  # processes alive, the idle and the paused included
    forever: bool  # one of them keeps revisiting
    paused: bool  # and has been told to wait


def crawl_state(conn: Connection) -> CrawlState:
    [now] = run(
        conn,
        """SELECT count(*) FILTER (WHERE classid = %(worker)s) AS crawlers,
                  count(*) FILTER (WHERE classid = %(forever)s) AS endless,
                  EXISTS (SELECT FROM frontier WHERE host NOT IN (
                      SELECT host FROM troubles WHERE resume_at > now())) AS has_work
           FROM pg_locks
           WHERE locktype = 'advisory' AND objsubid = 2 AND mode = 'ExclusiveLock' AND granted
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""",
        worker=WORKER_LOCK,
        forever=FOREVER_LOCK,
    )
    forever = now.endless > 0
    is_stopped = is_crawling_stopped(conn)
    is_due = now.has_work if forever else Job.CRAWL in waiting_jobs(conn) and has_worker(conn)
    running = now.crawlers > now.endless or (is_due and not is_stopped)
    return CrawlState(running, now.crawlers, forever, forever and is_stopped)


def is_crawling_stopped(conn: Connection) -> bool:
    """Whether the operator has stopped crawling, and not started it again."""
    return bool(scalar(conn, "SELECT paused FROM crawl_control"))


def stop_crawls(conn: Connection) -> None:
    """Within a second, crawls end cleanly; those that never end wait for `resume_crawls`."""
    _set_control(conn, "stops = stops + 1, paused = true")


def resume_crawls(conn: Connection) -> None:
    """Let paused crawlers go on, and have the resident worker start one if there is none."""
    _set_control(conn, "paused = false")
    request_job(conn, Job.CRAWL)


def end_rests(conn: Connection, site_id: int | None = None, *, even_if_asked: bool = False) -> None:
    """Have the hosts that were down tried again at once: those of one site, or all."""
    run(
        conn,
        """UPDATE troubles SET resume_at = NULL WHERE site_id = coalesce(%(site)s, site_id)
           AND (%(all)s OR NOT starts_with(reason, %(asked)s))""",
        site=site_id,
        all=even_if_asked,
        asked=Reason.RETRY_AFTER,
    )


def revisit_now(conn: Connection, site_id: int | None = None) -> None:
    """Make the pages of one site, or of all, due, and start afresh with their hosts."""
    lock_writers(conn)
    end_rests(conn, site_id, even_if_asked=True)
    due = "u.next_fetch_at IS NOT NULL AND u.site_id = coalesce(%(site)s, u.site_id)"
    make_due(conn, due, site=site_id)
    renew_sites(conn, site_id)


def renew_sites(conn: Connection, site_id: int | None) -> None:
    """Make running crawlers read robots.txt and sign in again: for one site, or all."""
    run(conn, "UPDATE sites SET renewed_at = now() WHERE id = coalesce(%(id)s, id)", id=site_id)
    note_site_change(conn)


def note_site_change(conn: Connection) -> None:
    """Make running crawlers load the sites again."""
    _set_control(conn, "revision = revision + 1")


def set_crawl_order(conn: Connection, order: Order) -> None:
    _set_control(conn, "crawl_order = %(order)s", order=order)


def _set_control(conn: Connection, assignments: str, **values: Any) -> None:
    run(
        conn,
        f"""INSERT INTO crawl_control (id) VALUES (1) ON CONFLICT DO NOTHING;
            UPDATE crawl_control SET {assignments}""",
        **values,
    )
