"""Tuning the order of results: the three weights, and pinned pages."""

from urllib.parse import urlencode

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.base.messages import Message
from indexer.base.urls import parse_url
from indexer.search.query.ast import query_key
from indexer.search.types import BadQuery, SearchRequest, Weights
from indexer.store.locks import lock_settings
from indexer.store.settings import SETTINGS, load_settings, save_setting
from indexer.store.sql import run
from webapp.auth.accounts import Role
from webapp.console.edits import changed_fields, edits_to
from webapp.console.forms import METHODS, act, page
from webapp.console.settings import saved_notice
from webapp.console.staff.roles import current_account, open_to, require_own_url, visibility_test
from webapp.core.services import services, transaction
from webapp.ui.templating import shown_url

MAX_PINNED_QUERY_LENGTH = 100
_MAX_REDIRECTS = 10

pages = Blueprint("ranking", __name__)


@pages.route("/ranking", methods=METHODS)
@open_to(Role.EDITOR, preview=Role.EDITOR, pin=Role.EDITOR, unpin=Role.EDITOR)
def show() -> ResponseReturnValue:
    act(save=_save_weights, preview=_preview, pin=_pin, unpin=_unpin)
    with transaction() as conn:
        saved, may_see = _saved_weights(conn), visibility_test(conn)
        ordered = run(conn, "SELECT * FROM pins ORDER BY query, added_at")
        pinned = [pin for pin in ordered if may_see(pin.url)]
    weights = Weights(*(_tried(part, saved[part]) for part in Weights._fields))
    answer = None
    if query := request.args.get("q", "").strip():
        insider = not current_account().is_bound
        asked = SearchRequest(query, explain=True, insider=insider, weights=weights)
        answer = services().searcher.search(asked)
    return page("ranking", query=query, saved=saved, weights=weights, answer=answer, pins=pinned)


def _saved_weights(conn: Connection) -> dict[str, str]:
    settings = load_settings(conn)
    return {part: str(settings[f"rank.{part}"]) for part in Weights._fields}


def _tried(part: str, saved: str) -> float:
    try:
        return float(SETTINGS[f"rank.{part}"].parse(request.args.get(part, saved)))
    except ValueError as error:
        raise BadQuery("%(name)s: %(cause)s", name=f"rank.{part}", cause=error) from None


def _preview() -> None:
    """Weights that are moved and not saved go in the URL, where they outlast a pin too."""
    moved = {part: typed for part, typed in changed_fields().items() if part in Weights._fields}
    abort(redirect(url_for(".show") + "?" + urlencode({"q": request.form["q"]} | moved), 303))


def _save_weights() -> str:
    with transaction() as conn:
        lock_settings(conn)
        edits = edits_to(_saved_weights(conn))
        for part, typed in edits.items():
            save_setting(conn, f"rank.{part}", typed)
    return saved_notice(edits)


def _pin() -> str:
    query, url = query_key(request.form["query"]), parse_url(request.form["url"])
    if not 0 < len(query) <= MAX_PINNED_QUERY_LENGTH:
        raise ZhusouError(
            "Give a query of up to %(limit)s characters.", limit=MAX_PINNED_QUERY_LENGTH
        )
    with transaction() as conn:
        require_own_url(conn, url)
        if (shown := _searchable_url(conn, url)) != url:
            require_own_url(conn, shown)
        if not run(
            conn,
            """INSERT INTO pins (query, url) VALUES (%(query)s, %(url)s)
               ON CONFLICT DO NOTHING RETURNING url""",
            query=query,
            url=shown,
        ):
            raise ZhusouError("That page is pinned for this query already.")
    if shown == url:
        return str(gettext("The page is pinned."))
    return str(gettext("That address leads to %(url)s, which is pinned.", url=shown_url(shown)))


def _searchable_url(conn: Connection, url: str) -> str:
    """Follow redirects and equal copies to the page that results show."""
    for _ in range(_MAX_REDIRECTS):
        rows = run(
            conn,
            """SELECT u.reason, u.redirect_to, coalesce(own.url, kept.url) AS shown
               FROM urls u LEFT JOIN page_entries own ON own.url_id = u.id
               LEFT JOIN copies c ON c.url_id = u.id
               LEFT JOIN page_entries kept ON kept.digest = c.digest WHERE u.url = %(url)s""",
            url=url,
        )
        if not rows:
            raise ZhusouError("This address is not known. Crawl it first.")
        if rows[0].shown:
            return str(rows[0].shown)
        if not rows[0].redirect_to:
            break
        url = rows[0].redirect_to
    raise ZhusouError(
        "Only a searchable page can be pinned, and this is none: %(reason)s.",
        reason=Message(rows[0].reason),
    )


def _unpin() -> str:
    with transaction() as conn:
        require_own_url(conn, request.form["url"])
        if not run(
            conn,
            "DELETE FROM pins WHERE query = %(query)s AND url = %(url)s RETURNING url",
            query=request.form["query"],
            url=request.form["url"],
        ):
            raise ZhusouError("That pin has been removed already.")
    return str(gettext("The pin is removed."))
