"""The audit log."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Text, cast, func, select

from indexer.store.schema.staff import audit_log
from webapp.console.forms import page
from webapp.console.paging import paged
from webapp.core.services import transaction

pages = Blueprint("audit", __name__)


@pages.get("/audit")
def show() -> ResponseReturnValue:
    entries = select(audit_log).order_by(audit_log.c.id.desc())
    if source := request.args.get("source"):
        entries = entries.where(audit_log.c.source == source)
    if part := request.args.get("part", "").strip():
        words = func.concat_ws(
            " ", audit_log.c.actor, audit_log.c.action, cast(audit_log.c.details, Text), type_=Text
        )
        entries = entries.where(words.icontains(part, autoescape=True))
    with transaction() as conn:
        return page("audit", entries=paged(conn, entries))
