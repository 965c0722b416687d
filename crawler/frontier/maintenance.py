"""What a crawl does to the ledger at its start, and now and then."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from sqlalchemy import Connection

from crawler.frontier.recrawl import HOUR, WEEK
from indexer.admin.submissions import Seeds, queue_seeds
from indexer.admin.suspects import release_holds
from indexer.base.reasons import Reason
from indexer.ledger.control import crawl_state, end_rests, renew_sites, revisit_now, set_crawl_order
from indexer.ledger.frontier import PRIORITY, STORED, Order, make_due, requeue
from indexer.ledger.sites.weights import weigh_sites
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import run, scalar

FETCH_LOG_DAYS = 30
_TIME_SHARE = 50  # a routine takes at most one part in this many of the frontier session's time


def begin_run(
    conn: Connection, typed: Sequence[str], order: Order, *, recrawl: bool, forever: bool
) -> Seeds:
    """Queue the seeds and what else was asked for. With seeds, a recrawl is of their sites."""
    state = crawl_state(conn)
    alike = state.crawlers - (state.forever and not forever)  # this one, and any started with it
    seeds = queue_seeds(conn, typed, has_peers=alike > 1)
    lock_writers(conn)
    started = [site.id for url, site in seeds.sites.items() if url in site.starts]
    retried = "u.site_id = ANY (%(sites)s) AND u.failures > 0 AND u.reason <> %(later)s"
    make_due(conn, retried, sites=started, later=Reason.RETRY_AFTER)
    former = scalar(conn, "SELECT crawl_order FROM crawl_control")
    set_crawl_order(conn, order)
    if former != order:
        run(conn, f"UPDATE frontier SET priority = {PRIORITY} FROM urls u WHERE id = url_id")
    end_rests(conn)
    make_due(conn, "u.id IN (SELECT url_id FROM suspects)")
    faulty = run(conn, "SELECT id FROM urls WHERE reason = %(fault)s", fault=Reason.FAULT)
    add_to_backlog(conn, [row.id for row in faulty])
    if recrawl:
        for site_id in {site.id for site in seeds.sites.values()} or [None]:
            revisit_now(conn, site_id)
    return seeds


def lift_depth_limit(conn: Connection, limit: int) -> None:
    """Queue what an earlier run's DEPTH_LIMIT barred, and this one's does not."""
    barred = "u.state = 'skipped' AND u.detail ^@ 'DEPTH_LIMIT ' AND u.reason = %(depth)s"
    requeue(
        conn,
        f"{barred} AND (%(limit)s = 0 OR u.depth <= %(limit)s)",
        depth=Reason.DEPTH,
        limit=limit,
    )


def refill_budgets(conn: Connection) -> int:
    """Queue what a budget kept out, where lost pages have made room. Return how many."""
    rows = run(
        conn,
        f"""SELECT waiting.id FROM sites s, LATERAL (
                SELECT id FROM urls WHERE site_id = s.id AND state = 'skipped' AND reason = %(full)s
                  AND depth IS NOT NULL
                ORDER BY depth, id DESC LIMIT greatest(0, s.max_pages - (
                    SELECT count(*) FROM urls WHERE site_id = s.id AND state IN {STORED}))) waiting
            WHERE s.max_pages IS NOT NULL
              AND NOT EXISTS (SELECT FROM urls WHERE site_id = s.id AND state = 'queued')""",
        full=Reason.BUDGET,
    )
    if rows:
        requeue(conn, "u.id = ANY(%(ids)s)", ids=[row.id for row in rows])
    return len(rows)


class FrontierMaintenance:
    def __init__(self, conn: Connection) -> None:
        self.waiting = 0
        """URLs on the frontier, for the progress bar."""
        self._conn = conn
        now = time.monotonic()
        # Each routine's shortest interval in seconds, and when it is next due.
        self._routines: dict[Callable[[], object], tuple[float, float]] = {
            self._undo_wrong_clock: (3600, now),
            self._queue_due: (1, now),
            self._count: (10, now),
            lambda: weigh_sites(conn): (30, now + 30),
            lambda: refill_budgets(conn): (60, now + 60),
            lambda: release_holds(conn): (60, now),
            self._forget_visits: (3600, now),
        }

    def do_due(self) -> None:
        for routine, (interval, due) in self._routines.items():
            if time.monotonic() >= due:
                with self._conn.begin():
                    lock_writers(self._conn)
                    began = time.monotonic()
                    routine()
                ended = time.monotonic()
                self._routines[routine] = (
                    interval,
                    ended + max(interval, (ended - began) * _TIME_SHARE),
                )

    def _undo_wrong_clock(self) -> None:
        """No wait is longer than a week, so a later time was written by a clock that was ahead."""
        run(
            self._conn,
            """UPDATE urls SET next_fetch_at = now(), fetched_at = least(fetched_at, now())
               WHERE next_fetch_at > now() + %(longest)s;
               UPDATE troubles SET resume_at = NULL, since = least(since, now())
               WHERE resume_at > now() + %(longest)s;
               UPDATE suspects SET since = now(), seen_at = now(), doubted_at = NULL
               WHERE seen_at > now() + %(longest)s;
               UPDATE fetches SET at = now() WHERE at > now() + %(longest)s""",
            longest=timedelta(seconds=WEEK + HOUR),
        )

    def _queue_due(self) -> None:
        barred = run(  # only a fresh robots.txt can end such a bad day
            self._conn,
            """SELECT DISTINCT site_id FROM suspects s JOIN urls u ON u.id = s.url_id
               WHERE s.reason = %(robots)s AND next_fetch_at <= now()
                 AND NOT EXISTS (SELECT FROM frontier WHERE url_id = u.id)""",
            robots=Reason.ROBOTS,
        )
        for row in barred:
            renew_sites(self._conn, row.site_id)
        self.waiting += make_due(self._conn, "u.next_fetch_at <= now()")

    def _count(self) -> None:
        self.waiting = scalar(self._conn, "SELECT count(*) FROM frontier")

    def _forget_visits(self) -> None:
        run(self._conn, f"DELETE FROM fetches WHERE at < now() - interval '{FETCH_LOG_DAYS} days'")
