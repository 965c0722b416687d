"""Clicks on results. Links lead straight to the page; a signed token reports them on the side."""

from datetime import timedelta

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeTimedSerializer

from indexer.base.messages import Message
from indexer.store.sql import run
from webapp.core.query_log import add_to_counters, logged_spelling
from webapp.core.services import current_visitor, services, transaction

TOKEN_LIFE = timedelta(hours=6)
"""Also how long a visitor's further clicks on the same result are ignored."""

pages = Blueprint("clicks", __name__)


@pages.app_template_global()
def click_url(query: str, page_id: int, position: int) -> str:
    # The token names the visitor, so that one who hands it around still counts once.
    click = [logged_spelling(query), page_id, position, current_visitor().number]
    return f"{request.script_root}/click?token={_serializer().dumps(click)}"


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
    with transaction() as conn:
        is_new = run(
            conn,
            """INSERT INTO clicks (query, page_id, position, visitor)
               SELECT %(query)s, id, %(position)s, %(visitor)s FROM urls WHERE id = %(page)s
               AND NOT EXISTS (SELECT FROM clicks WHERE page_id = %(page)s AND query = %(query)s
                               AND visitor = %(visitor)s AND at > now() - %(life)s)
               RETURNING id""",
            query=query,
            page=page_id,
            position=position,
            visitor=visitor,
            life=TOKEN_LIFE,
        )
        if is_new:
            add_to_counters(conn, {"clicks": 1})
