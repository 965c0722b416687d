"""Service cards. An editor tends those of their own sites."""

from datetime import UTC, datetime

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import Connection
from werkzeug.datastructures import MultiDict

from indexer.base.errors import ZhusouError
from indexer.ledger.cards import Card, load_cards, remove_card, save_card
from indexer.ledger.policy import Policy
from webapp.auth.accounts import Role
from webapp.console.edits import edits_to
from webapp.console.forms import METHODS, act, done, page
from webapp.console.staff.roles import current_account, open_to, require_site
from webapp.core.services import transaction

pages = Blueprint("cards", __name__)


@pages.route("/cards", methods=METHODS)
@open_to(Role.EDITOR, save=Role.EDITOR, remove=Role.EDITOR)
def show() -> ResponseReturnValue:
    act(save=_save, remove=_remove)
    account = current_account()
    with transaction() as conn:
        policy = Policy.load(conn)
        cards = [card for card in load_cards(conn) if account.has_site(card.site_id)]
    edited = next((card for card in cards if card.id == request.args.get("edit", type=int)), None)
    return page(
        "cards",
        cards=cards,
        edited=edited,
        stored=_spelt(edited) if edited else {},
        policy=policy,
        sites=[site for site in policy.scope.sites.values() if account.has_site(site.id)],
        today=datetime.now(UTC).astimezone().date(),
    )


def _spelt(card: Card) -> dict[str, str]:
    fields = card._asdict() | {"triggers": ", ".join(card.triggers)}
    return {name: str(value or "") for name, value in fields.items() if name != "id"}


def _save() -> None:
    with transaction() as conn:
        card_id, typed = _own_card_id(conn), request.form.to_dict()
        for stored in (_spelt(card) for card in load_cards(conn) if card.id == card_id):
            typed = stored | edits_to(stored)
        site_id = MultiDict(typed).get("site_id", type=int)
        card = Card.parse(typed, card_id, site_id)
        require_site(site_id)
        if site_id is not None and site_id not in Policy.load(conn).scope.sites:
            raise ZhusouError("This site has been removed.")
        save_card(conn, card)
    abort(done(gettext("The card is saved."), url_for(".show")))


def _remove() -> str:
    with transaction() as conn:
        remove_card(conn, _own_card_id(conn) or 0)
    return str(gettext("The card is removed."))


def _own_card_id(conn: Connection) -> int | None:
    """The card that the form names, which the account must be allowed to tend."""
    card_id = request.form.get("id", type=int)
    for card in load_cards(conn):
        if card.id == card_id:
            require_site(card.site_id)
    return card_id
