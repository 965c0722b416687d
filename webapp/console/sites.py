"""Adding, editing and removing sites, and deciding on submitted URLs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import Connection

from indexer.admin import sites, submissions
from indexer.admin.reports.advice import site_notices
from indexer.admin.reports.status import load_status
from indexer.admin.suspects import confirm_losses
from indexer.base.audit import is_secret
from indexer.base.errors import ZhusouError
from indexer.base.urls import readable
from indexer.ledger.policy import Policy
from indexer.ledger.sites.lists import parse_site
from indexer.store.jobs import Job, request_job
from indexer.store.locks import lock_writers
from webapp.auth.accounts import Role
from webapp.console import crawls
from webapp.console.edits import edits_to
from webapp.console.forms import METHODS, AskFirst, act, counting_first, done, page, warn
from webapp.console.paging import paged_list
from webapp.console.settings import saved_notice
from webapp.console.site_form import RULE_FIELDS, parsed_rules, spelt_rules
from webapp.console.staff.roles import current_account, may, open_to, require_site
from webapp.core.services import transaction

pages = Blueprint("sites", __name__)


@pages.route("/sites", methods=METHODS)
@open_to(Role.VIEWER)
def show() -> ResponseReturnValue:
    act(add=add_from_form, accept=_accept, reject=_reject)
    with transaction() as conn:
        waiting = paged_list(submissions.list_submissions(conn)) if may("accept") else None
        own = [site for site in load_status(conn).sites if current_account().has_site(site.id)]
        return page("sites", listed=own, submissions=waiting)


@pages.route("/sites/<id:site_id>", methods=METHODS)
@open_to(Role.VIEWER, revisit=Role.EDITOR, fetch=Role.EDITOR)
def edit(site_id: int) -> ResponseReturnValue:
    require_site(site_id)
    act(
        save=lambda: _save(site_id),
        remove=lambda: _remove(site_id),
        confirm=lambda: _confirm(site_id),
        revisit=lambda: crawls.revisit_site(site_id),
        fetch=crawls.fetch,
    )
    with transaction() as conn:
        counts = next((site for site in load_status(conn).sites if site.id == site_id), None)
        if counts is None:
            abort(404)
        site = sites.find_site(conn, site_id)
        return page("site", site=site, rules=spelt_rules(site), counts=counts)


def add_from_form() -> None:
    # A blank field says nothing, so adding a site again never undoes its rules.
    rules = parsed_rules({name: typed for name in RULE_FIELDS if (typed := request.form.get(name))})
    with transaction() as conn, _counting_first(conn, rules):
        [added] = sites.add_sites(conn, [parse_site(request.form["url"])], **rules)
        request_job(conn, Job.CATCH_UP)
    abort(done(_crawl_added(added), url_for("console.overview.show")))


def _crawl_added(added: sites.Added) -> str:
    crawls.start()
    warn(added.notices)
    if added.is_new:
        return str(gettext("The site is added and its crawl has started."))
    return str(
        gettext(
            "%(url)s is a site already. Any rules given have joined its own.",
            url=readable(added.site.url),
        )
    )


def _save(site_id: int) -> str:
    with transaction() as conn:
        lock_writers(conn)
        former = sites.find_site(conn, site_id)
        if not (edits := edits_to(spelt_rules(former))):
            return saved_notice(edits)
        with _counting_first(conn, edits):
            site = sites.edit_site(conn, site_id, **parsed_rules(edits))
        request_job(conn, Job.CATCH_UP)
        request_job(conn, Job.CRAWL)  # for what the rules now allow
        has_turned = not former.internal and "internal" not in edits
        warn(site_notices(Policy.load(conn), site, has_turned))
    return str(gettext("The site's rules are saved."))


@contextmanager
def _counting_first(conn: Connection, typed: Iterable[str]) -> Iterator[None]:
    """The question would repeat the form in its page, which must hold no secret."""
    try:
        with counting_first(conn):
            yield
    except AskFirst as question:
        if any(map(is_secret, typed)):
            raise ZhusouError(
                "%(question)s Save the other rules first, and then the login, headers or proxy.",
                question=question,
            ) from None
        raise


def _remove(site_id: int) -> None:
    with transaction() as conn:
        notices = sites.remove_site(conn, site_id)
        request_job(conn, Job.CATCH_UP)
    warn(notices)
    abort(done(gettext("The site and its pages are removed."), url_for(".show")))


def _confirm(site_id: int) -> str:
    with transaction() as conn:
        pages = confirm_losses(conn, site_id)
        if not pages:
            raise ZhusouError("No pages of this site are being kept.")
        if pages > request.form.get("confirmed", 0, type=int):
            raise AskFirst("This erases the stored versions of %(count)s pages.", count=pages)
        request_job(conn, Job.CATCH_UP)
    return str(gettext("The kept pages are let go."))


def _accept() -> str:
    with transaction() as conn:
        outcome = submissions.accept_submission(conn, _submission_id())
    if isinstance(outcome, sites.Added):
        return _crawl_added(outcome)
    crawls.start()
    return outcome.message


def _reject() -> str:
    with transaction() as conn:
        submissions.reject_submission(conn, _submission_id())
    return str(gettext("The submission is rejected."))


def _submission_id() -> int:
    return request.form.get("id", 0, type=int)
