"""Whether and why an address is indexed."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, text

from indexer.base.reasons import Reason, State
from indexer.base.urls import parse_address
from indexer.extract.model.packed_links import packed_target
from indexer.ledger.policy import Policy
from indexer.store.copy import numbers, read_bytes, run

SHOWN_FETCHES = 20
SHOWN_LINKS = 100
UNKNOWN = "unknown"
"""The state of an address that is not in the ledger."""


@dataclass
class Fetch:
    at: datetime
    http_status: int | None
    result: str
    size: int
    took_ms: int


@dataclass
class IncomingLink:
    source_url: str
    anchor: str


@dataclass
class Inspection:
    url: str
    state: str
    reason: str
    detail: str | None = None  # the rule or limit that applied
    id: int | None = None
    site: str | None = None
    title: str | None = None  # set when the page is searchable
    page_rank: float | None = None
    depth: int | None = None
    found_by: str | None = None
    found_at: datetime | None = None
    referrer: str | None = None
    redirect_to: str | None = None
    http_status: int | None = None
    fetched_at: datetime | None = None
    next_fetch_at: datetime | None = None
    due: bool = False  # on the frontier now
    size: int | None = None  # set when its bytes are stored
    content_type: str | None = None
    fetches: list[Fetch] = field(default_factory=list)  # the latest first
    incoming_count: int = 0
    incoming_links: list[IncomingLink] = field(default_factory=list)


def inspect_url(conn: Connection, typed: str) -> Inspection:
    url = parse_address(typed)
    spellings = [url] if "://" in typed else [url, url.replace("http", "https", 1)]
    row = conn.execute(
        text("""
            SELECT u.url, u.state, u.reason, u.detail, u.id, s.url AS site, p.title, p.page_rank,
                   u.depth, u.found_by, u.found_at, u.referrer, u.redirect_to, u.http_status,
                   u.fetched_at, u.next_fetch_at, f.url_id IS NOT NULL AS due, r.size,
                   r.content_type
            FROM urls u LEFT JOIN sites s ON s.id = u.site_id LEFT JOIN pages p ON p.id = u.id
            LEFT JOIN frontier f ON f.url_id = u.id LEFT JOIN raw_pages r ON r.url_id = u.id
            WHERE u.url = ANY (:spellings) ORDER BY u.state = 'indexed' DESC, u.url LIMIT 1"""),
        {"spellings": spellings},
    ).first()
    report = Inspection(**row._mapping) if row else _unknown(conn, url)
    fetches = text("""SELECT at, http_status, result, size, took_ms FROM fetches
                      WHERE url_id = :id ORDER BY at DESC LIMIT :shown""")
    values = {"id": report.id, "shown": SHOWN_FETCHES}
    report.fetches = [Fetch(*fetch) for fetch in conn.execute(fetches, values)]
    report.incoming_count, report.incoming_links = _incoming(conn, report.url)
    if report.incoming_count and (report.state, report.reason) == (UNKNOWN, Reason.OUT_OF_SCOPE):
        report.state = State.SKIPPED  # links to other domains get no row of their own
    return report


def _incoming(conn: Connection, url: str) -> tuple[int, list[IncomingLink]]:
    """Count the links to an address by its hash, which is far quicker to seek than its text."""
    query = "SELECT url_id, packed FROM page_links WHERE position(%(target)s IN packed) > 0"
    rows = read_bytes(conn, query, target=(target := packed_target(url)))
    links = run(
        conn,
        """SELECT source_url, anchor FROM links WHERE source_id = ANY(%(ids)s)
           AND target_url = %(url)s ORDER BY source_id LIMIT %(shown)s""",
        ids=numbers(sorted(int.from_bytes(url_id) for url_id, _ in rows)[:SHOWN_LINKS]),
        url=url,
        shown=SHOWN_LINKS,
    )
    count = sum(bytes(packed).count(target) for _, packed in rows)
    return count, [IncomingLink(*link) for link in links]


def _unknown(conn: Connection, url: str) -> Inspection:
    policy = Policy.load(conn)
    site = policy.scope.site_of(url)
    if policy.takedowns.covers(url):
        return Inspection(url, UNKNOWN, Reason.TAKEN_DOWN)
    if site is None:
        return Inspection(url, UNKNOWN, Reason.OUT_OF_SCOPE, "no site covers it")
    reason, detail = policy.refusal(url, site) or ("no link to it has been followed", None)
    return Inspection(url, UNKNOWN, reason, detail, site=site.url)
