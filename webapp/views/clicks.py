"""Clicks on results. Links lead straight to the page; a signed token reports them on the side."""

from datetime import timedelta

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeTimedSerializer
from sqlalchemy import exists, func, insert, literal, select

from indexer.base.messages import Message
from indexer.store.schema.crawl import urls
from indexer.store.schema.visitors import clicks
from webapp.core.query_log import add_to_counters, logged_spelling
from webapp.core.services import current_visitor, services, transaction

TOKEN_LIFE = timedelta(hours=6)
"""Also how long a visitor's further clicks on the same result are ignored."""

pages = Blueprint("clicks", __name__)


@pages.app_template_global()
def click_address(query: str, page_id: int, position: int) -> str:
    # The token names the visitor, so that one who hands it around still counts once.
    click = [logged_spelling(query), page_id, position, current_visitor().number]
    return url_for("clicks.report", token=_serializer().dumps(click))


@pages.post("/click")
def report() -> ResponseReturnValue:
    try:
        query, page_id, position, visitor = _serializer().loads(
            request.args.get("token", ""), max_age=int(TOKEN_LIFE.total_seconds())
        )
    except BadData:
        abort(400, Message("The click's token is not valid."))
    if services().keeps_logs:
        _record(query, page_id, position, visitor)
    return "", 204


def _serializer() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(services().key, salt="click")


def _record(query: str, page_id: int, position: int, visitor: int) -> None:
    is_repeat = exists().where(
        clicks.c.page_id == page_id,
        clicks.c.query == query,
        clicks.c.visitor == visitor,
        clicks.c.at > func.now() - TOKEN_LIFE,
    )
    click = select(literal(query), urls.c.id, literal(position), literal(visitor))
    row = insert(clicks).from_select(
        ["query", "page_id", "position", "visitor"], click.where(urls.c.id == page_id, ~is_repeat)
    )
    with transaction() as conn:
        if conn.scalar(row.returning(clicks.c.id)):
            add_to_counters(conn, {"clicks": 1})
