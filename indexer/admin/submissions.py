"""Addresses that visitors submit."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from indexer.admin.sites import add_site
from indexer.base.errors import ZhusouError
from indexer.base.urls import MAX_URL_CHARS, parse_address
from indexer.ledger.frontier import queue_first
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Scope, Site
from indexer.store.locks import lock_writers
from indexer.store.schema.crawl import submissions

MAX_SUBMISSIONS = 10_000
SUBMITTED_RESTS_SECONDS = 600
"""Submitting a known page fetches it again, unless it was fetched this recently."""


class SubmissionResult(StrEnum):
    QUEUED = "queued"
    WAITING = "waiting"  # for the operator
    REFUSED = "refused"  # by a site's rules or a takedown


class Submission(NamedTuple):
    id: int
    url: str
    at: datetime
    times: int


def submit(conn: Connection, typed: str, *, insider: bool = True) -> SubmissionResult:
    """Queue an address inside a known site; keep any other for the operator, unfetched.

    To a visitor who is no insider, an internal site is an unknown one.
    """
    url = parse_address(typed)
    if len(url) > MAX_URL_CHARS:
        raise ZhusouError(f"An address may have {MAX_URL_CHARS} characters at most.")
    policy = Policy.load(conn)
    site = policy.scope.site_of(url)
    if site and (insider or not policy.is_internal(url, site.id)):
        return _queue(conn, url, site)
    if conn.execute(select(func.count()).select_from(submissions)).scalar_one() >= MAX_SUBMISSIONS:
        raise ZhusouError("Too many submissions are waiting; try again later.")
    again = {"times": submissions.c.times + 1}
    row = insert(submissions).values(url=url)
    conn.execute(row.on_conflict_do_update(index_elements=["url"], set_=again))
    return SubmissionResult.WAITING


def list_submissions(conn: Connection) -> list[Submission]:
    rows = conn.execute(select(submissions).order_by(submissions.c.id.desc()))
    return [Submission(*row) for row in rows]


def accept_submission(conn: Connection, submission_id: int) -> Site:
    """Queue the address, as the start of a new site unless one covers it."""
    url = conn.scalar(select(submissions.c.url).where(submissions.c.id == submission_id))
    if url is None:
        raise ZhusouError("That submission is no longer waiting.")
    if site := Scope.load(conn).site_of(url):
        _queue(conn, url, site)
    else:
        site = add_site(conn, url)
    reject_submission(conn, submission_id)
    return site


def reject_submission(conn: Connection, submission_id: int) -> None:
    conn.execute(delete(submissions).where(submissions.c.id == submission_id))


def _queue(conn: Connection, url: str, site: Site) -> SubmissionResult:
    if Policy.load(conn).refusal(url, site, depth=1):
        return SubmissionResult.REFUSED
    lock_writers(conn)
    queue_first(conn, url, site, "submission", SUBMITTED_RESTS_SECONDS)
    return SubmissionResult.QUEUED
