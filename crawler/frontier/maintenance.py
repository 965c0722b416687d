"""What a crawl does to the ledger at its start, and now and then."""

import time
from collections.abc import Callable, Sequence

from sqlalchemy import Connection, select, text

from indexer.admin.sites import add_site, parse_site
from indexer.base.reasons import Reason
from indexer.ledger.control import end_rests, set_control
from indexer.ledger.frontier import PRIORITY, Order, make_due, requeue
from indexer.ledger.site_weights import weigh_sites
from indexer.store.locks import lock_writers
from indexer.store.schema.crawl import crawl_control

FETCH_LOG_DAYS = 30
_TIME_SHARE = 50  # a task takes at most one part in this many of the frontier session's time


def begin_run(
    conn: Connection, seeds: Sequence[str], order: Order, *, recrawl: bool, forever: bool
) -> list[str]:
    """Add the seeds' sites and queue what was asked for. Return the seeds' start URLs."""
    starts: list[str] = []
    for seed in seeds:
        site = add_site(conn, seed)
        starts += [start for start in parse_site(seed).starts if start in site.starts]
        retried = "u.site_id = :site AND u.failures > 0 AND u.reason <> :later"
        make_due(conn, retried, site=site.id, later=Reason.RETRY_AFTER)
    lock_writers(conn)
    former = conn.scalar(select(crawl_control.c.crawl_order))
    set_control(conn, crawl_order=order, **({"paused": False} if forever else {}))
    if former != order:
        conn.execute(
            text(f"UPDATE frontier SET priority = {PRIORITY} FROM urls u WHERE id = url_id")
        )
    end_rests(conn, even_if_asked=recrawl)
    if recrawl:
        make_due(conn, "u.next_fetch_at IS NOT NULL")
    return starts


def lift_depth_limit(conn: Connection, limit: int) -> None:
    """Queue what an earlier run's DEPTH_LIMIT barred, and this one's does not."""
    barred = "u.state = 'skipped' AND u.detail LIKE 'DEPTH_LIMIT %' AND u.reason = :depth"
    requeue(
        conn, f"{barred} AND (:limit = 0 OR u.depth <= :limit)", depth=Reason.DEPTH, limit=limit
    )


class FrontierMaintenance:
    def __init__(self, conn: Connection) -> None:
        self.waiting = 0
        """Addresses on the frontier, for the progress bar."""
        self._conn = conn
        now = time.monotonic()
        # Each chore's shortest interval in seconds, and when it is next due.
        self._maintenance: dict[Callable[[], None], tuple[float, float]] = {
            self._queue_due: (1, now),
            self._count: (10, now),
            lambda: weigh_sites(conn): (30, now + 30),
            self._forget_visits: (3600, now),
        }

    def do_due(self) -> None:
        for chore, (interval, due) in self._maintenance.items():
            if time.monotonic() >= due:
                with self._conn.begin():
                    lock_writers(self._conn)
                    began = time.monotonic()
                    chore()
                ended = time.monotonic()
                self._maintenance[chore] = (
                    interval,
                    ended + max(interval, (ended - began) * _TIME_SHARE),
                )

    def _queue_due(self) -> None:
        self.waiting += make_due(self._conn, "u.next_fetch_at <= now()").rowcount

    def _count(self) -> None:
        self.waiting = self._conn.execute(text("SELECT count(*) FROM frontier")).scalar_one()

    def _forget_visits(self) -> None:
        self._conn.execute(
            text(f"DELETE FROM fetches WHERE at < now() - '{FETCH_LOG_DAYS} days'::interval")
        )
