"""Takedowns, and the pages that hold resident ID numbers."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import select

from indexer.admin.takedown import lift_takedown, take_down
from indexer.store.schema.index import page_entries, takedowns
from webapp.console.forms import METHODS, act, page
from webapp.console.paging import paged
from webapp.core.services import services, transaction

pages = Blueprint("privacy", __name__)


@pages.route("/privacy", methods=METHODS)
def show() -> ResponseReturnValue:
    act(take_down=_take_down, lift=_lift)
    holders = select(*page_entries.c["url", "title", "id_numbers"]).where(
        page_entries.c.id_numbers > 0
    )
    with transaction() as conn:
        ordered = select(*takedowns.c["url", "is_prefix", "added_at"])
        return page(
            "privacy",
            takedowns=conn.execute(ordered.order_by(takedowns.c.added_at.desc())).all(),
            holders=paged(conn, holders.order_by(page_entries.c.id_numbers.desc(), "url")),
        )


def _take_down() -> None:
    g.removal = take_down(services().database, request.form["url"])


def _lift() -> str:
    lift_takedown(services().database, request.form["url"])
    return str(gettext("The takedown is lifted. A crawl may fetch the page again."))
