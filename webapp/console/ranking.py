"""Tuning the order of results: the three weights, and pinned pages."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import delete, exists, select
from sqlalchemy.dialects.postgresql import insert

from indexer.base.errors import ZhusouError
from indexer.base.urls import parse_address
from indexer.search.query.ast import query_key
from indexer.search.types import BadQuery, SearchRequest, Weights
from indexer.store.schema.crawl import urls
from indexer.store.schema.index import pins
from indexer.store.settings import SETTINGS, load_settings, save_setting
from webapp.console.forms import METHODS, act, page
from webapp.core.services import services, transaction

MAX_PINNED_QUERY_LENGTH = 100

pages = Blueprint("ranking", __name__)


@pages.route("/ranking", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=_save_weights, pin=_pin, unpin=_unpin)
    with transaction() as conn:
        saved = load_settings(conn)
        pinned = conn.execute(select(pins).order_by(pins.c.query, pins.c.added_at)).all()
    weights = Weights(*(_tried(part, saved[f"rank.{part}"]) for part in Weights._fields))
    answer = None
    if query := request.args.get("q", "").strip():
        asked = SearchRequest(query, explain=True, insider=True, weights=weights)
        answer = services().searcher.search(asked)
    return page("ranking", query=query, weights=weights, answer=answer, pins=pinned)


def _tried(part: str, saved: float) -> float:
    try:
        return float(SETTINGS[f"rank.{part}"].parse(request.args.get(part, str(saved))))
    except ValueError as error:
        raise BadQuery(f"{part}: {error}") from None


def _save_weights() -> str:
    with transaction() as conn:
        for part in Weights._fields:
            save_setting(conn, f"rank.{part}", request.form[part])
    return str(gettext("The weights are saved."))


def _pin() -> str:
    query, url = query_key(request.form["query"]), parse_address(request.form["url"])
    if not 0 < len(query) <= MAX_PINNED_QUERY_LENGTH:
        message = gettext("Give a query of up to %(n)d characters.", n=MAX_PINNED_QUERY_LENGTH)
        raise ZhusouError(message)
    with transaction() as conn:
        if not conn.scalar(select(exists().where(urls.c.url == url))):
            raise ZhusouError(gettext("This address is not known. Crawl it first."))
        conn.execute(insert(pins).values(query=query, url=url).on_conflict_do_nothing())
    return str(gettext("The page is pinned."))


def _unpin() -> str:
    with transaction() as conn:
        conn.execute(delete(pins).filter_by(query=request.form["query"], url=request.form["url"]))
    return str(gettext("The pin is removed."))
