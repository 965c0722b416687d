"""URLs that people ask to have fetched: a crawl's seeds, and what visitors submit."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.admin.sites import START_RESTS_SECONDS, Added, add_sites
from indexer.base.errors import ZhusouError
from indexer.base.messages import Message, duration
from indexer.base.urls import readable
from indexer.ledger.control import end_rests
from indexer.ledger.frontier import queue_first
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Site
from indexer.ledger.sites.lists import TypedSite, parse_fetchable_url, parse_site
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import Origin
from indexer.store.sql import run, scalar

MAX_SUBMISSIONS = 10_000


class SubmissionResult(StrEnum):
    QUEUED = "queued"
    PUT_OFF = "put off"  # its server has asked for a pause
    WAITING = "waiting"  # for the operator
    REFUSED = "refused"  # by a site's rules or a takedown


class Receipt(NamedTuple):
    result: SubmissionResult
    message: Message


class Submission(NamedTuple):
    id: int
    url: str
    at: datetime
    times: int


class Seeds(NamedTuple):
    sites: dict[str, Site]  # by URL
    notices: list[Message]


def queue_seeds(conn: Connection, typed: Sequence[str], *, has_peers: bool = False) -> Seeds:
    """Queue each URL that a site covers, and make a site of any other.

    A crawler that `has_peers` leaves a start page that one of them has just fetched.
    """
    policy = Policy.load(conn)
    pages: dict[str, Site] = {}
    others: list[TypedSite] = []
    for one in map(parse_site, typed):
        if not one.url.startswith("*.") and (site := policy.scope.site_of(one.url)):
            pages[one.url] = site
        else:
            others.append(one)
    for url, site in pages.items():
        _check(policy, url, site)
        queue_page(conn, url, site, START_RESTS_SECONDS if has_peers and url in site.starts else 0)
    added = add_sites(conn, others) if others else []
    wanted = {start for one in others for start in one.starts}
    starts = {url: one.site for one in added for url in one.site.starts if url in wanted}
    return Seeds(starts | pages, [notice for one in added for notice in one.notices])


def fetch_now(conn: Connection, url: str) -> Receipt:
    """Queue a URL for the operator, also if its host is resting after a failure."""
    policy = Policy.load(conn)
    if (site := policy.scope.site_of(url)) is None:
        raise ZhusouError("No site covers %(url)s.", url=readable(url))
    _check(policy, url, site)
    query = "SELECT origin FROM raw_pages JOIN urls u ON u.id = url_id WHERE u.url = %(url)s"
    if scalar(conn, query, url=url) == Origin.PUSH:
        raise ZhusouError(
            "The CMS pushed this page, so no fetch replaces it. To hand it back to the crawler,"
            " have the CMS push its URL alone."
        )
    receipt = queue_page(conn, url, site)
    end_rests(conn, site.id)
    return receipt


def submit(conn: Connection, typed: str, *, insider: bool = True) -> Receipt:
    """Queue a URL inside a known site; keep any other for the operator, unfetched.

    To a visitor who is no insider, an internal URL is an unknown one.
    """
    url, policy = parse_fetchable_url(typed), Policy.load(conn)
    site = policy.scope.site_of(url)
    if site and (insider or not policy.is_internal(url, site.id)):
        if policy.refusal(url, site, depth=1):
            message = Message("The operator has ruled this address out.")
            return Receipt(SubmissionResult.REFUSED, message)
        return queue_page(conn, url, site)
    if scalar(conn, "SELECT count(*) FROM submissions") >= MAX_SUBMISSIONS:
        raise ZhusouError("Too many submissions are waiting; try again later.")
    run(
        conn,
        """INSERT INTO submissions (url) VALUES (%(url)s)
           ON CONFLICT (url) DO UPDATE SET times = submissions.times + 1""",
        url=url,
    )
    message = Message("Thank you. The address is waiting for the operator's approval.")
    return Receipt(SubmissionResult.WAITING, message)


def list_submissions(conn: Connection) -> list[Submission]:
    rows = run(conn, "SELECT id, url, at, times FROM submissions ORDER BY id DESC")
    return list(map(Submission._make, rows))


def accept_submission(conn: Connection, submission_id: int) -> Receipt | Added:
    """Queue the URL, as the start of a new site unless one covers it."""
    url, policy = reject_submission(conn, submission_id), Policy.load(conn)
    if site := policy.scope.site_of(url):
        _check(policy, url, site)
        return queue_page(conn, url, site)
    return add_sites(conn, [parse_site(url)])[0]


def reject_submission(conn: Connection, submission_id: int) -> str:
    """Take a submission off the list, and return its URL."""
    statement = "DELETE FROM submissions WHERE id = %(id)s RETURNING url"
    if not (url := scalar(conn, statement, id=submission_id)):
        raise ZhusouError("That submission is no longer waiting.")
    return str(url)


def _check(policy: Policy, url: str, site: Site) -> None:
    if refusal := policy.refusal(url, site, depth=1):
        raise ZhusouError(
            "%(url)s may not be fetched: %(rule)s.",
            url=readable(url),
            rule=refusal.detail or refusal.reason,
        )


def queue_page(conn: Connection, url: str, site: Site, rested: int = 0) -> Receipt:
    """Queue a URL that the rules allow ahead of the rest, and say when it will be fetched."""
    lock_writers(conn)
    queue_first(conn, url, site, "submission", rested)
    seconds = scalar(
        conn,
        """SELECT extract(epoch FROM next_fetch_at - now())::float FROM urls
           WHERE url = %(url)s AND NOT EXISTS (SELECT FROM frontier WHERE url_id = id)""",
        url=url,
    )
    if seconds is None or rested:
        return Receipt(SubmissionResult.QUEUED, Message("The page is queued for the crawler."))
    message = Message(
        "Its server has asked for a pause, so the page is due in %(wait)s.", wait=duration(seconds)
    )
    return Receipt(SubmissionResult.PUT_OFF, message)
