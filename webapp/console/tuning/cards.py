"""Service cards. An editor tends those of their own sites."""

from datetime import UTC, datetime

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.ledger.cards import Card, load_cards, remove_card, save_card
from indexer.ledger.policy import Policy
from webapp.auth.accounts import Role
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
    edited = request.args.get("edit", type=int)
    return page(
        "cards",
        cards=cards,
        edited=next((card for card in cards if card.id == edited), None),
        policy=policy,
        sites=[site for site in policy.scope.sites.values() if account.has_site(site.id)],
        today=datetime.now(UTC).astimezone().date(),
    )


def _save() -> None:
    site_id = request.form.get("site_id", type=int)
    with transaction() as conn:
        card = Card.parse(request.form, _own_card_id(conn), site_id)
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
