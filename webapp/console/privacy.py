"""Takedowns, and the pages that hold personal details."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.admin.settings import count_marked_pages
from indexer.admin.takedown import lift_takedown, parse_target, take_down
from indexer.analysis.masking import mask
from indexer.store.jobs import Job, request_job
from indexer.store.sql import run
from webapp.console.forms import METHODS, act, counting_first, page
from webapp.console.paging import paged
from webapp.core.services import transaction

pages = Blueprint("privacy", __name__)


@pages.route("/privacy", methods=METHODS)
def show() -> ResponseReturnValue:
    act(take_down=_take_down, lift=_lift)
    holders = """SELECT url, title, id_numbers, mobile_numbers FROM page_entries
                 WHERE id_numbers + mobile_numbers > 0
                 ORDER BY id_numbers + mobile_numbers DESC, url"""
    takedowns = "SELECT url, is_prefix, added_at FROM takedowns ORDER BY added_at DESC"
    with transaction() as conn:
        found = paged(conn, holders)
        masked = [row._replace(title=mask(row.title)) for row in found.rows]
        return page(
            "privacy",
            takedowns=run(conn, takedowns),
            marked=count_marked_pages(conn),
            holders=found._replace(rows=masked),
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
