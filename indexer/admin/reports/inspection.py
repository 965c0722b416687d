"""Whether and why a URL is indexed, and who may see it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from indexer.analysis.masking import mask
from indexer.base.messages import Message
from indexer.base.reasons import Reason, State
from indexer.base.urls import parse_url
from indexer.extract.model.packed_links import packed_target
from indexer.ledger.policy import Policy
from indexer.ledger.robots_files import robots_rules
from indexer.ledger.takedowns import without_scheme
from indexer.store.copy import read_bytes
from indexer.store.sql import numbers, run, scalar

SHOWN_FETCHES = 20
SHOWN_LINKS = 100
UNKNOWN = "unknown"
"""The state of a URL that is not in the ledger."""

_INDEX_PAGES = [
    f"{name}.{kind}"
    for name in ("index", "default", "main")
    for kind in ("html", "htm", "shtml", "php", "jsp", "asp", "aspx")
]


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
    visible_to: str | None = None  # everyone, insiders or nobody; set when it is searchable
    indexed_as: str | None = None  # another spelling, where that is indexed and this is not
    linked_on: str | None = None  # the page whose link to it is searchable in its place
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
    url = parse_url(typed)
    spellings = [url] if "://" in typed else [url, url.replace("http", "https", 1)]
    rows = run(
        conn,
        """SELECT u.url, u.state, u.reason, u.detail, u.id, s.url AS site, p.title, p.page_rank,
                  u.depth, u.found_by, u.found_at, u.referrer, u.redirect_to, u.http_status,
                  u.fetched_at, u.next_fetch_at, f.url_id IS NOT NULL AS due, r.size,
                  r.content_type, u.site_id
           FROM urls u LEFT JOIN sites s ON s.id = u.site_id LEFT JOIN pages p ON p.id = u.id
           LEFT JOIN frontier f ON f.url_id = u.id LEFT JOIN raw_pages r ON r.url_id = u.id
           WHERE u.url = ANY(%(spellings)s) ORDER BY u.state = 'indexed' DESC, u.url LIMIT 1""",
        spellings=spellings,
    )
    policy = Policy.load(conn)
    report = _known(policy, **rows[0]._asdict()) if rows else _unknown(conn, policy, url)
    report.title = report.title and mask(report.title)
    if report.size is None and not report.redirect_to:
        report.indexed_as = _indexed_spelling(conn, url)
    query = "SELECT url FROM link_results JOIN urls ON id = carrier_id WHERE target = %(url)s"
    report.linked_on = scalar(conn, query, url=report.url)
    fetches = run(
        conn,
        """SELECT at, http_status, result, size, took_ms FROM fetches
           WHERE url_id = %(id)s ORDER BY at DESC LIMIT %(shown)s""",
        id=report.id,
        shown=SHOWN_FETCHES,
    )
    report.fetches = [Fetch(**fetch._asdict()) for fetch in fetches]
    report.incoming_count, report.incoming_links = _incoming(conn, report.url)
    if report.incoming_count and (report.state, report.reason) == (UNKNOWN, Reason.OUT_OF_SCOPE):
        report.state = State.SKIPPED  # links to other domains get no row of their own
    return report


def _incoming(conn: Connection, url: str) -> tuple[int, list[IncomingLink]]:
    """Count the links to a URL by its hash, which is far quicker to seek than its text."""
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


def _known(policy: Policy, site_id: int | None, **fields: Any) -> Inspection:
    report = Inspection(**fields)
    if report.state in (State.INDEXED, State.DUPLICATE):
        report.visible_to = policy.audience(report.url, site_id, report.id).name.lower()
    elif refusal := policy.barred(report.url):  # the row may give an older reason
        report.reason, report.detail = refusal.reason, refusal.detail or report.detail
    return report


def _unknown(conn: Connection, policy: Policy, url: str) -> Inspection:
    site = policy.scope.site_of(url)
    if refusal := policy.refusal(url, site) if site else policy.barred(url):
        return Inspection(url, UNKNOWN, *refusal, site=site.url if site else None)
    if site is None:
        return Inspection(url, UNKNOWN, Reason.OUT_OF_SCOPE, Message("no site covers it"))
    if rule := robots_rules(conn)(url):
        return Inspection(url, UNKNOWN, Reason.ROBOTS, rule, site=site.url)
    return Inspection(url, UNKNOWN, Message("no link to it has been followed"), site=site.url)


def _indexed_spelling(conn: Connection, url: str) -> str | None:
    """Seek the URL with another scheme, www, last slash or index page, as people mistake those."""
    path, mark, query = without_scheme(url).removeprefix("://").removeprefix("www.").partition("?")
    folder, _, name = path.rpartition("/")
    stem = folder if not name or name.lower() in _INDEX_PAGES else path
    spellings = [
        f"{scheme}://{www}{stem}{ending}{mark}{query}"
        for scheme in ("https", "http")
        for www in ("", "www.")
        for ending in ("", "/", *(f"/{page}" for page in _INDEX_PAGES))
    ]
    found: str | None = scalar(
        conn,
        """SELECT url FROM urls WHERE url = ANY(%(spellings)s) AND state IN ('indexed', 'duplicate')
           ORDER BY state DESC, length(url) LIMIT 1""",
        spellings=spellings,
    )
    return found
