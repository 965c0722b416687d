"""The console's first page: how the crawl stands."""

from datetime import timedelta

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from indexer.admin.status import load_status
from indexer.ledger.control import crawl_state
from indexer.store.schema.crawl import fetches
from webapp.console import crawls
from webapp.console.charts import count_over_time
from webapp.console.forms import METHODS, act, page
from webapp.console.sites import add_from_form
from webapp.core.services import transaction

_SPANS = {
    "minutes": (timedelta(seconds=5), 60),
    "hours": (timedelta(minutes=30), 48),
    "days": (timedelta(days=1), 30),
}

pages = Blueprint("overview", __name__)


@pages.route("", methods=METHODS)
@pages.route("/", methods=METHODS, endpoint="with_slash")
def show() -> ResponseReturnValue:
    act(start=crawls.start, stop=crawls.stop, revisit=crawls.revisit, add=add_from_form)
    span = request.args.get("span", "")
    with transaction() as conn:
        crawl = crawl_state(conn)
        if span not in _SPANS:
            span = "minutes" if crawl.running else "hours"
        chart = count_over_time(conn, fetches.c.at, *_SPANS[span])
        return page("overview", status=load_status(conn), crawl=crawl, chart=chart, span=span)
