"""Adding, editing and removing sites, and deciding on submitted addresses."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.admin import sites, submissions
from indexer.admin.status import load_status
from indexer.base.errors import ZhusouError
from indexer.store.jobs import Job, request_job
from webapp.console import crawls
from webapp.console.forms import METHODS, act, done, page
from webapp.console.paging import paged_list
from webapp.core.services import transaction

pages = Blueprint("sites", __name__)


@pages.route("/sites", methods=METHODS)
def show() -> ResponseReturnValue:
    act(add=add_from_form, accept=_accept, reject=_reject)
    with transaction() as conn:
        waiting = paged_list(submissions.list_submissions(conn))
        return page("sites", status=load_status(conn), submissions=waiting)


@pages.route("/sites/<id:site_id>", methods=METHODS)
def edit(site_id: int) -> ResponseReturnValue:
    act(save=lambda: _save(site_id), remove=lambda: _remove(site_id))
    with transaction() as conn:
        counts = next((site for site in load_status(conn).sites if site.id == site_id), None)
        if counts is None:
            abort(404)
        return page("site", site=sites.find_site(conn, site_id), counts=counts)


def add_from_form() -> None:
    # A blank field says nothing, so adding a site again never undoes its rules.
    rules = {name: value for name, value in _rules().items() if request.form.get(name)}
    with transaction() as conn:
        sites.add_site(conn, request.form["url"], **rules)
    crawls.start()
    message = gettext("The site is added and its crawl has started.")
    abort(done(message, url_for("console.overview.show")))


def _save(site_id: int) -> str:
    with transaction() as conn:
        sites.edit_site(conn, site_id, **_rules())
        request_job(conn, Job.CATCH_UP)
    return str(gettext("The site's rules are saved."))


def _remove(site_id: int) -> None:
    with transaction() as conn:
        sites.remove_site(conn, site_id)
        request_job(conn, Job.CATCH_UP)
    abort(done(gettext("The site and its pages are removed."), url_for(".show")))


def _accept() -> str:
    with transaction() as conn:
        submissions.accept_submission(conn, _submission_id())
    crawls.start()
    return str(gettext("The site is added and its crawl has started."))


def _reject() -> str:
    with transaction() as conn:
        submissions.reject_submission(conn, _submission_id())
    return str(gettext("The submission is rejected."))


def _submission_id() -> int:
    return request.form.get("id", 0, type=int)


def _rules() -> dict[str, Any]:
    form = request.form
    return {
        "include": form.get("include", "").splitlines(),
        "exclude": form.get("exclude", "").splitlines(),
        "max_depth": _number("max_depth", int),
        "max_pages": _number("max_pages", int),
        "fixed_weight": _number("fixed_weight", float),
        "render": "render" in form,
        "internal": _yes_or_no("internal"),
        "private": _yes_or_no("private"),
        "certificate": form.get("certificate", "").strip() or None,
    }


def _yes_or_no(name: str) -> bool | None:
    return {"yes": True, "no": False}.get(request.form.get(name, ""))


def _number(name: str, kind: Callable[[str], float]) -> float | None:
    typed = request.form.get(name, "").strip()
    try:
        return kind(typed) if typed else None
    except ValueError:
        raise ZhusouError(gettext("%(text)s is not a valid number.", text=typed[:40])) from None
