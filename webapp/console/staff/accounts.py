"""The lists of accounts and API keys, and each holder's own password."""

from flask import Blueprint, g, request, session
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.admin.sites import find_site, list_sites
from indexer.base.errors import ZhusouError
from webapp.auth import accounts, keys
from webapp.auth.accounts import Role
from webapp.auth.sign_ins import sign_in
from webapp.console.forms import METHODS, act, page
from webapp.console.staff.roles import current_account, open_to
from webapp.core.services import transaction

pages = Blueprint("accounts", __name__)


@pages.route("/accounts", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=_save, reset=_reset, remove=_remove, add_key=_add_key, remove_key=_remove_key)
    with transaction() as conn:
        return page(
            "accounts",
            accounts=accounts.list_accounts(conn),
            keys=keys.list_keys(conn),
            sites=list_sites(conn),
        )


@pages.route("/password", methods=METHODS)
@open_to(Role.VIEWER, change=Role.VIEWER)
def password() -> ResponseReturnValue:
    act(change=_change_own_password)
    return page("password")


def _save() -> str | None:
    if (role := Role.__members__.get(request.form["role"].upper())) is None:
        raise ZhusouError("Choose a role.")
    with transaction() as conn:
        site_ids = [find_site(conn, site).id for site in request.form.getlist("site")]
        account, is_new = accounts.save_account(conn, request.form["name"], role, site_ids)
        if not is_new and request.form.get("is_new"):
            raise ZhusouError("An account has this name already. Choose it above to change it.")
        if not is_new:
            return str(gettext("The account's role and sites are saved."))
        accounts.set_password(conn, account.name, password := accounts.new_password())
    g.issued = account.name, password  # shown at once, as a redirect would put it in a cookie
    return None


def _reset() -> None:
    with transaction() as conn:
        accounts.set_password(conn, request.form["account"], password := accounts.new_password())
    g.issued = request.form["account"], password


def _remove() -> str:
    with transaction() as conn:
        accounts.remove_account(conn, request.form["account"])
    return str(gettext("The account is removed."))


def _add_key() -> None:
    name, site = request.form["key"], request.form.get("key_site")
    with transaction() as conn:
        secret = keys.add_key(conn, name, find_site(conn, site).id if site else None)
    g.issued_key = name, secret


def _remove_key() -> str:
    with transaction() as conn:
        keys.remove_key(conn, request.form["key"])
    return str(gettext("The key is revoked."))


def _change_own_password() -> str:
    name, form = current_account().name, request.form
    with transaction() as conn:
        if not accounts.check_password(conn, name, form["password"]):
            raise ZhusouError("The current password is wrong.")
        if form["new_password"] != form["repeated_password"]:
            raise ZhusouError("The two new passwords differ.")
        accounts.set_password(conn, name, form["new_password"])
        session["token"] = sign_in(conn, name)
    return str(gettext("Your password is changed, and your other browsers are signed out."))
