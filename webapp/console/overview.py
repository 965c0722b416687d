"""The console's first page: how the crawl stands."""

from datetime import timedelta

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.reports.status import load_status
from indexer.ledger.control import crawl_state
from webapp.auth.accounts import Role
from webapp.console import crawls
from webapp.console.charts import count_over_time
from webapp.console.forms import METHODS, act, page
from webapp.console.sites import add_from_form
from webapp.console.staff.roles import current_account, open_to
from webapp.core.insiders import withholding_notice
from webapp.core.services import services, transaction

_SPANS = {
    "minutes": (timedelta(seconds=5), 60),
    "hours": (timedelta(minutes=30), 48),
    "days": (timedelta(days=1), 30),
}

pages = Blueprint("overview", __name__)


@pages.route("", methods=METHODS)
@pages.route("/", methods=METHODS, endpoint="with_slash")
@open_to(Role.VIEWER)
def show() -> ResponseReturnValue:
    if current_account().is_bound:  # these figures are of all sites together
        return redirect(url_for("console.sites.show"))
    act(start=crawls.start, stop=crawls.stop, revisit=crawls.revisit, add=add_from_form)
    span = request.args.get("span", "")
    with transaction() as conn:
        crawl = crawl_state(conn)
        if span not in _SPANS:
            span = "minutes" if crawl.running else "hours"
        chart = count_over_time(conn, "SELECT at FROM fetches", *_SPANS[span])
        withholding = withholding_notice(conn, services().searcher)
        status = load_status(conn)
    return page(
        "overview", status=status, crawl=crawl, chart=chart, span=span, withholding=withholding
    )
