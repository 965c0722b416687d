"""Signing in to the console, and the guard on each of its pages."""

import hmac
from datetime import timedelta
from secrets import token_urlsafe

from flask import Blueprint, Flask, Request, current_app, redirect, request, session, url_for
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask.templating import render_template
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import Connection, delete, exists, func, insert, select

from indexer.store.schema.visitors import sign_ins
from webapp.core.failures import DATABASE_FAILURES
from webapp.core.parameters import refuse_nul
from webapp.core.rate_limit import LOGIN
from webapp.core.secrets import credential, is_password
from webapp.core.services import current_visitor, services, transaction
from webapp.core.time_limits import STAFF_SECONDS, statement_seconds

ROOT = "/admin"
SIGN_IN_LIFE = timedelta(hours=12)
MAX_FORM_BYTES = 32 * 1024 * 1024

pages = Blueprint("access", __name__)


class ConsoleSessions(SecureCookieSessionInterface):
    """A cookie for the console alone, whose path and Secure flag follow the proxy in front."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if not request.path.startswith(ROOT):
            return None
        try:
            app.secret_key = services().key
        except DATABASE_FAILURES:
            return None  # `guard` meets the same failure, where it can be answered
        return super().open_session(app, request)

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root + ROOT

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def guard() -> ResponseReturnValue | None:
    with transaction() as conn:
        current = (sign_ins.c.digest == _digest(conn)) & (sign_ins.c.expires_at > func.now())
        is_signed_in = conn.scalar(select(exists().where(current)))
    if is_signed_in:
        request.max_content_length = MAX_FORM_BYTES
        statement_seconds.set(STAFF_SECONDS)
    elif request.endpoint != "console.access.login":
        return redirect(url_for("console.access.login"))
    current_app.extensions["csrf"].protect()
    refuse_nul(request.form.values())
    return None


@pages.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("console/login.html")
    visitor = current_visitor().number
    # Counted and committed first, so that guesses sent together are all counted.
    with transaction() as conn:
        wait = LOGIN.spend(conn, visitor)
    if wait:
        problem = gettext("Too many attempts. Try again in %(seconds)d seconds.", seconds=wait)
        return (
            render_template("console/login.html", problem=problem),
            429,
            [("Retry-After", str(wait))],
        )
    with transaction() as conn:
        if not is_password(conn, request.form.get("password", "")):
            return render_template("console/login.html", problem=gettext("Wrong password.")), 403
        LOGIN.reset(conn, visitor)
        session.clear()
        session["token"] = token_urlsafe()
        expires_at = func.now() + SIGN_IN_LIFE
        conn.execute(insert(sign_ins).values(digest=_digest(conn), expires_at=expires_at))
    return redirect(url_for("console.overview.show"))


@pages.post("/logout")
def logout() -> ResponseReturnValue:
    with transaction() as conn:
        conn.execute(delete(sign_ins).where(sign_ins.c.digest == _digest(conn)))
    session.clear()
    return redirect(url_for("console.access.login"))


def _digest(conn: Connection) -> str:
    """What `sign_ins` knows this browser by. A new password changes it."""
    return hmac.new(session.get("token", "").encode(), credential(conn), "sha256").hexdigest()
