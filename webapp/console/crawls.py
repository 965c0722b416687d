"""Starting and stopping crawls."""

from flask import request
from flask_babel import gettext
from sqlalchemy import Connection

from indexer.admin.sites import find_site
from indexer.admin.submissions import fetch_now
from indexer.ledger.control import is_crawling_stopped, resume_crawls, revisit_now, stop_crawls
from indexer.ledger.sites.lists import parse_fetchable_url
from indexer.store.jobs import Job, request_job
from webapp.console.forms import warn
from webapp.console.staff.roles import require_own_url
from webapp.core.services import transaction


def start() -> str:
    with transaction() as conn:
        resume_crawls(conn)
    return str(gettext("The crawl has started."))


def revisit() -> str:
    with transaction() as conn:
        revisit_now(conn)
    return start()


def revisit_site(site_id: int) -> str:
    with transaction() as conn:
        revisit_now(conn, find_site(conn, site_id).id)
        _call_crawler(conn)
    return str(gettext("The site's pages are queued for the crawler."))


def fetch() -> str:
    with transaction() as conn:
        url = parse_fetchable_url(request.form.get("url", ""))
        require_own_url(conn, url)
        receipt = fetch_now(conn, url)
        _call_crawler(conn)
    return receipt.message


def _call_crawler(conn: Connection) -> None:
    """Only the Overview starts a crawl that was stopped."""
    request_job(conn, Job.CRAWL)
    if is_crawling_stopped(conn):
        warn([gettext("Crawling is stopped, so nothing is fetched until it is started again.")])


def stop() -> str:
    with transaction() as conn:
        stop_crawls(conn)
    return str(gettext("Crawling stops until you start it again. It resumes where it left off."))
