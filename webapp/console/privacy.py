"""Takedowns, and the pages that hold resident ID numbers."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import select

from indexer.admin.settings import count_marked_pages
from indexer.admin.takedown import lift_takedown, parse_target, take_down
from indexer.store.jobs import Job, request_job
from indexer.store.schema.index import page_entries, takedowns
from webapp.console.forms import METHODS, act, counting_first, page
from webapp.console.paging import paged
from webapp.core.services import transaction

pages = Blueprint("privacy", __name__)


@pages.route("/privacy", methods=METHODS)
def show() -> ResponseReturnValue:
    act(take_down=_take_down, lift=_lift)
    details = page_entries.c.id_numbers + page_entries.c.mobile_numbers
    holders = select(*page_entries.c["url", "title", "id_numbers", "mobile_numbers"]).where(
        details > 0
    )
    with transaction() as conn:
        ordered = select(*takedowns.c["url", "is_prefix", "added_at"])
        return page(
            "privacy",
            takedowns=conn.execute(ordered.order_by(takedowns.c.added_at.desc())).all(),
            marked=count_marked_pages(conn),
            holders=paged(conn, holders.order_by(details.desc(), "url")),
        )


def _take_down() -> None:
    with transaction() as conn:
        target = parse_target(conn, request.form["url"], prefers_page=True)
        with counting_first(conn, expected=0 if target.is_prefix else 1):
            removal = take_down(conn, target)
    g.removal = removal


def _lift() -> str:
    with transaction() as conn:
        lift_takedown(conn, request.form["url"])
        request_job(conn, Job.CRAWL)
    return str(gettext("The takedown is lifted. A crawl may fetch the page again."))
