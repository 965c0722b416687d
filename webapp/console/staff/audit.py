"""The audit log."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from webapp.console.forms import page
from webapp.console.paging import paged
from webapp.core.services import transaction

_ENTRIES = """
    SELECT * FROM audit_log WHERE (%(source)s = '' OR source = %(source)s)
    AND strpos(lower(concat_ws(' ', actor, action, details)), lower(%(part)s)) > 0
    ORDER BY id DESC"""

pages = Blueprint("audit", __name__)


@pages.get("/audit")
def show() -> ResponseReturnValue:
    source, part = request.args.get("source", ""), request.args.get("part", "").strip()
    with transaction() as conn:
        return page("audit", entries=paged(conn, _ENTRIES, source=source, part=part))
