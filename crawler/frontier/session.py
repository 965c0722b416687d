"""One connection that commits results and claims new tasks, a group at a time."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, Protocol

from scrapy.settings import Settings
from sqlalchemy import Connection

from crawler.frontier.bad_days.review import BadDays
from crawler.frontier.bad_days.suspects import hold_suspects
from crawler.frontier.claims import Claims
from crawler.frontier.growing_lists import mark_gains
from crawler.frontier.host_health import note_troubles
from crawler.frontier.maintenance import (
    FrontierMaintenance,
    begin_run,
    lift_depth_limit,
    refill_budgets,
)
from crawler.frontier.outlinks import OutlinkWriter
from crawler.frontier.prefetch import Demand
from crawler.frontier.results import Offer, leave_frontier, record
from crawler.frontier.turns import Turns
from crawler.items import CrawlTask, Disposition, FetchResult
from indexer.admin import sites
from indexer.admin.rescope import skip
from indexer.admin.submissions import Seeds
from indexer.base.messages import Message
from indexer.base.reasons import Reason, State
from indexer.extract.model.document import Template
from indexer.indexing.batch.template_store import load_templates, template_key
from indexer.indexing.process_client import BackgroundIndexer
from indexer.ledger.control import FOREVER_LOCK, WORKER_LOCK
from indexer.ledger.frontier import Order
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Refusal, Scope
from indexer.ledger.sites.weights import weigh_sites
from indexer.store.database import open_database
from indexer.store.locks import lock_writers
from indexer.store.sql import run

# The tables grow from nothing faster than their statistics, and every join here is by key.
# A commit lost in a crash takes its links with it, so the pages are only fetched again.
_TURNED_OFF = (
    "enable_hashjoin",
    "enable_mergejoin",
    "enable_seqscan",
    "enable_bitmapscan",
    "synchronous_commit",
)


class SharedWindow(Protocol):
    """Says which URLs this worker takes next, when several share a crawl."""

    def claim_best(self, wanted: dict[str, int]) -> list[Any]: ...


class Claimed(NamedTuple):
    tasks: list[CrawlTask]
    has_work: bool  # the frontier has something for some worker
    waiting: int
    is_stopped: bool = False
    is_stale: bool = False  # ask again at once


class FrontierSession:
    """Other threads may read `policy`, `scope`, `templates` and `is_stopped`, and nothing else."""

    conn: Connection

    def __init__(self, order: Order, settings: Settings, indexer: BackgroundIndexer) -> None:
        self.policy = Policy(Scope([]))
        self.templates: dict[str, Template] = {}  # of the sites being crawled, where known
        self.seeds = Seeds({}, [])
        self._shared_window: SharedWindow | None = None
        self._order = order
        self._indexer = indexer
        self._settings = settings
        self._worker = secrets.randbits(31)
        self.cleanup = ExitStack()
        self._revision = ""
        self._any_flagged = self._any_doubted = False
        self._is_fresh = self.is_stopped = False
        self._may_have_room = True

    @property
    def scope(self) -> Scope:
        return self.policy.scope

    def open(
        self,
        seeds: Sequence[str],
        recrawl: bool,
        forever: bool,
        share: Callable[[str, Claims], SharedWindow] | None = None,
    ) -> None:
        database = self.cleanup.enter_context(open_database())
        self._indexer.connect(database.url, is_crawling=True)
        self.cleanup.callback(self._indexer.abort)
        conn = self.conn = self.cleanup.enter_context(database.engine.connect())
        self._forever = forever
        self._claims = Claims(conn, self._worker)
        self._maintenance = FrontierMaintenance(conn)
        self._bad_days = BadDays(conn)
        self._turns = Turns(conn, is_shared=share is not None)
        with conn.begin():
            for lock in (WORKER_LOCK, FOREVER_LOCK) if forever else (WORKER_LOCK,):
                run(conn, f"SELECT pg_advisory_lock({lock}, {self._worker})")
            self.seeds = begin_run(conn, seeds, self._order, recrawl=recrawl, forever=forever)
            lift_depth_limit(conn, self._settings.getint("DEPTH_LIMIT"))
            [control] = run(conn, "SELECT *, now() FROM crawl_control")
        with conn.begin():
            run(conn, "; ".join(f"SET {name} = off" for name in _TURNED_OFF))
        self._stops, self.began_at = control.stops, control.now
        self._shared_window = share(control.token, self._claims) if share else None

    def commit(self, results: list[FetchResult]) -> None:
        """Store a group's pages, states and new links, and hand its pages to the indexer."""
        with self._writing():
            offers = self._record(results)
        self._is_fresh = True
        self._indexer.offer(offers)

    def claim(self, demand: Demand) -> Claimed:
        self._maintenance.do_due()
        if was_doubted := self._any_doubted:
            with self._writing():
                self._bad_days.review()
        with self.conn.begin():
            if not self._is_fresh:
                self._refresh()
            self._is_fresh, is_stopped = False, self.is_stopped
            hosts = {} if is_stopped else self._claims.hosts()
            is_busy = any(load.held for load in demand.hosts.values())
            has_turn = self._turns.take(is_wanted=bool(hosts) or is_busy)
            tasks, barred = self._claim(demand, hosts, is_busy) if has_turn else ([], {})
            tasks, full = self._claims.within_budget(self.scope, tasks)
            if tasks:
                self.templates |= load_templates(
                    self.conn, {template_key(j.site.id, j.url) for j in tasks}
                )
        if barred or full:
            with self._writing():
                skip(self.conn, barred)
                for site in full:
                    self._claims.close_budget(self.scope.sites.get(site.id, site))
        is_stale = self._follow_up(is_idle=not hosts and not is_stopped) or bool(barred or full)
        is_stale |= self._any_doubted and not was_doubted
        return Claimed(
            tasks, bool(hosts) or is_stale, self._maintenance.waiting, is_stopped, is_stale
        )

    def widen(self, site_id: int, url: str) -> None:
        with self._writing():
            if site := self.scope.sites.get(site_id):
                sites.widen_site(self.conn, site, url)
                self._refresh()

    def widen_to_folder(self, site_id: int, page: str) -> None:
        with self._writing():
            if site := self.scope.sites.get(site_id):
                sites.widen_to_folder(self.conn, site, page)
                self._refresh()

    def settle_privacy(self, site_id: int, private: bool) -> None:
        with self._writing():
            if (site := self.scope.sites.get(site_id)) and site.private is None:
                sites.settle_privacy(self.conn, site_id, private)
                self._refresh()

    def settle(self) -> None:
        """Wait until all that is stored is searchable and ranked."""
        self._indexer.settle()

    def finish(self) -> None:
        with self.conn.begin():
            self._turns.take(is_wanted=False)
            run(self.conn, "; ".join(f"RESET {name}" for name in _TURNED_OFF))
        self._indexer.finish()
        with self._writing():
            weigh_sites(self.conn)

    def close(self) -> None:
        self.cleanup.close()

    def _follow_up(self, *, is_idle: bool) -> bool:
        """Do what waits for a host, or all, to have been crawled. Return if there may be work."""
        with self.conn.begin():
            quiet = self._bad_days.quiet_hosts()
        if quiet:
            self._indexer.flush()
            with self._writing():
                for host in quiet:
                    self._bad_days.let_go_unlinked(host)
        if stored := self._bad_days.stored:
            self._bad_days.stored = []
            self._indexer.offer_stored(stored)
        refilled = 0
        if is_idle and (self._may_have_room or quiet):
            self._may_have_room = False
            with self._writing():
                refilled = refill_budgets(self.conn)
        return bool(quiet or refilled)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.conn.begin():
            lock_writers(self.conn)
            self._refresh()
            yield

    def _refresh(self) -> None:
        """Follow what the operator has changed."""
        [now] = run(
            self.conn,
            """SELECT (revision, (SELECT revision FROM revisions))::text AS revision,
                      stops, paused, EXISTS (SELECT FROM troubles) AS any_flagged,
                      EXISTS (SELECT FROM suspects WHERE doubted_at IS NOT NULL) AS any_doubted
               FROM crawl_control""",
        )
        self._any_flagged, self._any_doubted = now.any_flagged, now.any_doubted
        if now.revision != self._revision:
            self._revision = now.revision
            self.policy = Policy.load(self.conn)
        self.is_stopped = now.paused if self._forever else now.stops != self._stops

    def _record(self, results: list[FetchResult]) -> list[Offer]:
        """Needs the writers' lock. Return what the indexer is to have after the commit."""
        depths = leave_frontier(self.conn, self._worker, results)
        self._claims.forget(result.task.id for result in results)
        valid = [o for o in results if o.task.id in depths and o.ending != Disposition.RELEASED]
        for result in valid:
            if refusal := self.policy.barred(result.task.url):
                result.end(State.SKIPPED, *refusal)
        self._any_doubted |= hold_suspects(self.conn, self.policy, self.templates, valid)
        self._may_have_room = True
        mark_gains(self.conn, self.scope, self.templates, valid)
        offers = record(self.conn, self.scope, valid)
        max_depth = self._settings.getint("DEPTH_LIMIT")
        discoveries = OutlinkWriter(self.policy, self._order, max_depth, self.began_at)
        # Even a page that lost its claim counts here, as its links are now taken as seen.
        queued = discoveries.enter(self.conn, results, depths)
        with_site = [o for o in valid if o.task.site.id in self.scope.sites]
        note_troubles(self.conn, with_site, any_flagged=self._any_flagged)
        self._maintenance.waiting = max(self._maintenance.waiting + queued - len(valid), 0)
        return offers

    def _claim(
        self, demand: Demand, hosts: dict[str, int | None], is_busy: bool
    ) -> tuple[list[CrawlTask], dict[int, Refusal]]:
        wanted = self._turns.share_out(demand, hosts, self.scope)
        if not wanted:
            return [], {}
        rows = (self._shared_window or self._claims).claim_best(wanted)
        if rows and (not is_busy or any(row.site_id not in self.scope.sites for row in rows)):
            self._refresh()  # whoever queued these a moment ago may have changed the sites too
        tasks, barred = [], {}
        for site_id, url_id, url, *rest in rows:
            if refusal := self.policy.barred(url):
                barred[url_id] = refusal
            elif site := self.scope.sites.get(site_id):
                tasks.append(task := CrawlTask(site, url_id, url, *rest))
                self._turns.note_served(task.host)
            else:
                barred[url_id] = Refusal(Reason.OUT_OF_SCOPE, Message("no site covers it"))
        return tasks, barred
