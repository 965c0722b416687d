"""How the crawl stands, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from indexer.admin.reports.advice import advise, may_lack_index
from indexer.admin.suspects import list_kept
from indexer.base.reasons import Reason, State
from indexer.base.urls import authority_of
from indexer.ledger.control import crawl_state
from indexer.ledger.policy import Policy
from indexer.store.pictures import (
    count_unreadable_pictures,
    count_waiting_pictures,
    is_ocr_installed,
)
from indexer.store.sql import run


@dataclass
class ReasonCount:
    state: str
    reason: str
    count: int


@dataclass
class Trouble:
    host: str
    reason: str
    since: datetime
    retry_at: datetime | None = None
    kept_pages: int = 0  # that have turned bad, and whose stored versions stay
    cause: str | None = None  # what is wrong with most of those


@dataclass
class Counts:
    """Counts of URLs. Sitemaps and feeds are no pages, and are left out of the rate."""

    urls: int = 0
    states: dict[str, int] = field(default_factory=lambda: dict.fromkeys(map(str, State), 0))
    reasons: list[ReasonCount] = field(default_factory=list)  # the commonest first
    inclusion_rate: float | None = None  # the indexed share of the pages that could be


@dataclass(kw_only=True)
class SiteStatus(Counts):
    id: int
    url: str
    name: str
    weight: float
    internal: bool
    last_fetch_at: datetime | None
    flagged: bool = False
    troubles: list[Trouble] = field(default_factory=list)
    advice: str | None = None  # set if its crawl has ended with no searchable page

    @property
    def kept_pages(self) -> int:
        return sum(trouble.kept_pages for trouble in self.troubles)


@dataclass(kw_only=True)
class Status(Counts):
    pages: int  # searchable
    queue: int  # to be fetched now: new, or due again
    backlog: int  # stored, and waiting to be indexed
    submissions: int
    pictures: int  # scanned pages and pictures that wait for OCR
    unreadable_pictures: int
    has_ocr: bool  # whether the extra is installed
    next_fetch_at: datetime | None
    crawling: bool
    sizes: dict[str, int]  # bytes on disk: database, raw_pages, index
    sites: list[SiteStatus]


def load_status(conn: Connection) -> Status:
    [totals] = run(
        conn,
        """SELECT (SELECT count(*) FROM page_entries p WHERE NOT EXISTS (
                      SELECT FROM link_results WHERE url_id = p.url_id)) AS pages,
                  (SELECT count(*) FROM frontier) AS queue,
                  (SELECT count(*) FROM backlog) AS backlog,
                  (SELECT count(*) FROM submissions) AS submissions,
                  (SELECT min(next_fetch_at) FROM urls) AS next_fetch_at""",
    )
    [sizes] = run(
        conn,
        """SELECT pg_database_size(current_database()) AS database,
                  pg_total_relation_size('raw_pages') AS raw_pages,
                  pg_total_relation_size('segments') + pg_total_relation_size('segment_blocks')
                  + pg_total_relation_size('page_words') AS index""",
    )
    policy = Policy.load(conn)
    sites = {
        site.id: SiteStatus(
            id=site.id,
            url=site.url,
            name=site.name,
            weight=site.weight,
            internal=not policy.is_public(site),
            last_fetch_at=None,
        )
        for site in policy.scope.sites.values()
    }
    for site_id, trouble in _troubles(conn):
        if site := sites.get(site_id):
            site.flagged = True
            site.troubles.append(trouble)
    status = Status(
        **totals._asdict(),
        pictures=count_waiting_pictures(conn),
        unreadable_pictures=count_unreadable_pictures(conn),
        has_ocr=is_ocr_installed(),
        crawling=crawl_state(conn).running,
        sizes=sizes._asdict(),
        sites=list(sites.values()),
    )
    _count(conn, status)
    for site in status.sites:
        if not any(site.states[state] for state in (State.INDEXED, State.DUPLICATE, State.QUEUED)):
            _flag_empty(conn, site)
    return status


def _troubles(conn: Connection) -> Iterator[tuple[int, Trouble]]:
    kept = {(each.site_id, each.host): each for each in list_kept(conn)}
    for each in kept.values():
        trouble = Trouble(each.host, each.reason, each.since, each.retry_at, each.pages, each.cause)
        yield each.site_id, trouble
    for row in run(conn, "SELECT * FROM troubles ORDER BY host"):
        if row.resume_at or (row.site_id, row.host) not in kept:
            yield row.site_id, Trouble(row.host, row.reason, row.since, row.resume_at)


def _flag_empty(conn: Connection, site: SiteStatus) -> None:
    starts = run(
        conn,
        """SELECT u.url, u.http_status, s.render, s.added_at
           FROM sites s JOIN urls u ON u.site_id = s.id AND u.depth = 0
           WHERE s.id = %(site)s ORDER BY u.id DESC LIMIT 1""",
        site=site.id,
    )
    if not starts:
        return  # narrower sites hold its start pages
    [start] = starts
    site.advice = advise(
        site.url,
        [each.reason for each in site.reasons],
        is_rendered=start.render,
        lacks_index=may_lack_index(start.url, start.http_status),
    )
    if not site.flagged:
        site.flagged = True
        site.troubles.append(Trouble(authority_of(start.url), Reason.NO_PAGES, start.added_at))


def _is_includable(state: str, reason: str) -> bool:
    """Leave out copies, redirects, pictures, what is gone, and what a rule or a lock bars."""
    is_unread = reason in (Reason.NO_TEXT, Reason.SCRIPT_SHELL, Reason.TOO_LARGE)
    return is_unread or state in (State.INDEXED, State.QUEUED, State.FAILED)


def _count(conn: Connection, status: Status) -> None:
    groups = run(
        conn,
        """SELECT site_id, state, reason, count(*) AS urls, max(fetched_at) AS latest,
                  count(*) FILTER (WHERE kind IN ('page', 'attachment') AND site_id IS NOT NULL)
                      AS pages
           FROM urls WHERE kind <> 'link' GROUP BY 1, 2, 3""",
    )
    by_site = defaultdict[int, list[Any]](list)
    for group in groups:
        by_site[group.site_id].append(group)
    for counts in (status, *status.sites):
        own = by_site[counts.id] if isinstance(counts, SiteStatus) else groups
        reasons = Counter[tuple[str, str]]()
        for group in own:
            counts.urls += group.urls
            counts.states[group.state] += group.urls
            reasons[group.state, group.reason] += group.urls
        counts.reasons = [ReasonCount(*key, count) for key, count in reasons.most_common()]
        if pages := sum(group.pages for group in own if _is_includable(group.state, group.reason)):
            counts.inclusion_rate = sum(g.pages for g in own if g.state == State.INDEXED) / pages
        if isinstance(counts, SiteStatus):
            counts.last_fetch_at = max((g.latest for g in own if g.latest), default=None)
