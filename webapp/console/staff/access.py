"""Signing in to the console, and the guard on each of its pages."""

import re
from typing import Any

from flask import (
    Blueprint,
    Flask,
    Request,
    Response,
    abort,
    current_app,
    g,
    redirect,
    request,
    session,
    url_for,
)
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface, SessionMixin
from flask.templating import render_template
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.base.audit import Source
from webapp.auth.accounts import check_password
from webapp.auth.sign_ins import PASS_COOKIE, holder_of, insider_pass, sign_in, sign_out
from webapp.console.edits import changed_fields
from webapp.console.staff.roles import may, may_open
from webapp.core.auditing import audit_request
from webapp.core.failures import DATABASE_FAILURES
from webapp.core.parameters import refuse_nul
from webapp.core.rate_limit import LOGIN, too_many_attempts
from webapp.core.services import current_visitor, services, transaction
from webapp.core.time_limits import STAFF_SECONDS, statement_seconds
from webapp.ui.i18n import translated

ROOT = "/admin"
MAX_FORM_BYTES = 32 * 1024 * 1024
_LOGIN, _LOGOUT = "console.access.login", "console.access.logout"
_CONSOLE_PATH = re.compile(rf"{ROOT}[/?][!-~]*")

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

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        """The insider pass follows the token."""
        super().save_session(app, session, response)
        path = request.script_root or "/"
        if session.modified and (token := session.get("token")):
            flags: dict[str, Any] = {
                "secure": request.is_secure,
                "httponly": True,
                "samesite": "Lax",
            }
            response.set_cookie(PASS_COOKIE, insider_pass(token), path=path, **flags)
        elif session.modified and PASS_COOKIE in request.cookies:
            response.delete_cookie(PASS_COOKIE, path=path)

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root + ROOT

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def guard() -> ResponseReturnValue | None:
    """Admit a request by its account's role, and announce it to the audit log."""
    with transaction() as conn:
        g.account = holder_of(conn, insider_pass(session.get("token", "")))
    is_for_anyone = request.endpoint in (_LOGIN, _LOGOUT)
    if g.account:
        request.max_content_length = MAX_FORM_BYTES
        statement_seconds.set(STAFF_SECONDS)
    elif request.endpoint != _LOGIN and not (is_for_anyone and "token" in session):
        return _ask_to_sign_in()
    current_app.extensions["csrf"].protect()
    refuse_nul(value for _, value in request.form.items(multi=True))
    if is_for_anyone:
        return None
    action, is_reading = request.form.get("action", ""), request.method in ("GET", "HEAD")
    if not (may_open(str(request.endpoint)) and (is_reading or may(action))):
        abort(403, gettext("Your account's role does not allow this."))
    if not is_reading:
        place = request.path.removeprefix(ROOT).strip("/") or "overview"
        files = {name: file.filename for name, file in request.files.items() if file.filename}
        audit_request(g.account.name, Source.CONSOLE, f"{place} {action}", changed_fields() | files)
    return None


def _ask_to_sign_in() -> ResponseReturnValue:
    if request.method == "POST" and "token" in session:  # leaving this page would lose the form
        request.max_content_length = MAX_FORM_BYTES
        current_app.extensions["csrf"].protect()  # or another site's form could be offered here
        return render_template("console/expired.html"), 403, {"Cache-Control": "no-store"}
    wanted = request.full_path.removesuffix("?") if request.method == "GET" else ROOT
    return redirect(url_for(_LOGIN, next=None if wanted.rstrip("/") == ROOT else wanted))


@pages.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("console/login.html")
    visitor = current_visitor().number
    # Counted and committed first, so that guesses sent together are all counted.
    with transaction() as conn:
        wait = LOGIN.spend(conn, visitor)
    if wait:
        page = render_template("console/login.html", problem=translated(too_many_attempts(wait)))
        return page, 429, [("Retry-After", str(wait))]
    with transaction() as conn:
        name = check_password(conn, request.form.get("name", ""), request.form.get("password", ""))
        if name is None:
            problem = gettext("Wrong name or password.")
            return render_template("console/login.html", problem=problem), 403
        audit_request(name, Source.CONSOLE, "login", {})
        LOGIN.refund(conn, visitor)
        if "token" not in session:  # else forms that are open in other tabs stay good
            session.clear()
        session["token"] = sign_in(conn, name)
    wanted = request.args.get("next", "")
    return redirect(request.script_root + (wanted if _CONSOLE_PATH.fullmatch(wanted) else ROOT))


@pages.post("/logout")
def logout() -> ResponseReturnValue:
    with transaction() as conn:
        sign_out(conn, session["token"])
    session.clear()
    return redirect(url_for(_LOGIN))
