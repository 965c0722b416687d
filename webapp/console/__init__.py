"""The operator's console, under /admin."""

from flask import Blueprint, Flask
from flask_wtf import CSRFProtect

from webapp.console import (
    edits,
    inspect,
    ledger,
    overview,
    privacy,
    queries,
    settings,
    sites,
)
from webapp.console.staff import access, accounts, audit, roles
from webapp.console.tuning import cards, columns, look, ranking, suggestions, vocabulary, words

_SECTIONS = (
    access,
    accounts,
    audit,
    overview,
    sites,
    ledger,
    inspect,
    ranking,
    cards,
    columns,
    suggestions,
    vocabulary,
    words,
    privacy,
    queries,
    look,
    settings,
)

_console = Blueprint("console", __name__, url_prefix=access.ROOT)
_console.before_request(access.guard)
for _section in _SECTIONS:
    _console.register_blueprint(_section.pages)


def init_app(app: Flask) -> None:
    app.config.update(
        SESSION_COOKIE_NAME="zhusou_console",
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_CHECK_DEFAULT=False,  # `guard` checks; visitors' pages have no session
        WTF_CSRF_SSL_STRICT=False,  # a proxy may rewrite the Host that it compares
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.jinja_env.globals.update(
        baseline=edits.baseline, kept=edits.kept, may=roles.may, may_open=roles.may_open
    )
    app.jinja_env.filters.update(visible=roles.visible)
    app.session_interface = access.ConsoleSessions()
    CSRFProtect(app)
    app.register_blueprint(_console)
