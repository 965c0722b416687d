"""What each role may open and do. A view is for admins alone unless `open_to` says otherwise."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from flask import abort, current_app, g, request
from flask_babel import gettext
from sqlalchemy import Connection

from indexer.ledger.policy import Policy
from indexer.ledger.restrictions import Audience
from indexer.store.sql import run
from webapp.auth.accounts import Account, Role

View = TypeVar("View", bound=Callable[..., Any])


class Permissions(NamedTuple):
    reader: Role = Role.ADMIN
    actions: Mapping[str, Role] = {}


def open_to(reader: Role, **actions: Role) -> Callable[[View], View]:
    """Let a role read a view, and name the forms' actions that a role below admin may post.

    Such a view must keep an account that is bound to sites within them.
    """

    def declare(view: View) -> View:
        view.permissions = Permissions(reader, actions)  # type: ignore[attr-defined]
        return view

    return declare


def current_account() -> Account:
    account: Account = g.account
    return account


def may_open(endpoint: str) -> bool:
    return current_account().role >= _permissions(endpoint).reader


def may(action: str, endpoint: str = "") -> bool:
    """Tell whether the account may post this action to a view, by default the current one."""
    needed = _permissions(endpoint or str(request.endpoint)).actions.get(action, Role.ADMIN)
    return current_account().role >= needed


def require_site(site_id: int | None) -> None:
    if not current_account().has_site(site_id):
        abort(403, gettext("This is not on one of your sites."))


def require_own_url(conn: Connection, url: str) -> None:
    """Refuse a normalised URL that is on none of the account's sites."""
    if current_account().is_bound:
        site = Policy.load(conn).scope.site_of(url)
        require_site(site.id if site else None)


def visibility_test(conn: Connection) -> Callable[[str], bool]:
    """Return a test of whether the account may see a URL: one of its own, or a public one."""
    account = current_account()
    if not account.is_bound:
        return lambda _url: True
    policy = Policy.load(conn)

    def may_see(url: str) -> bool:
        if (site := policy.scope.site_of(url)) and account.has_site(site.id):
            return True
        known = run(conn, "SELECT id, site_id FROM urls WHERE url = %(url)s", url=url)
        url_id, site_id = known[0] if known else (None, site.id if site else None)
        return policy.audience(url, site_id, url_id) is Audience.EVERYONE

    return may_see


def visible(rows: Iterable[Any], may_see: Callable[[str], bool], field: str) -> list[Any]:
    return [row for row in rows if may_see(getattr(row, field))]


def _permissions(endpoint: str) -> Permissions:
    return getattr(current_app.view_functions[endpoint], "permissions", Permissions())
