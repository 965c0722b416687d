"""How a console page takes a form: it acts and reloads, or shows the cause and keeps the text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import abort, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection
from werkzeug import Response

from indexer.admin.erasing import WouldErase, erasing_at_most
from indexer.base.errors import ZhusouError
from indexer.base.messages import Message
from webapp.ui.i18n import translated
from webapp.ui.templating import here

METHODS = ["GET", "POST"]


class AskFirst(ZhusouError):
    """Raised, before anything is changed, by an action that would erase something.

    The page shows the message, with a button that posts the same form again with `confirmed`.
    That field holds the value `count`, if the message has one.
    """


def is_confirmed() -> bool:
    return "confirmed" in request.form


@contextmanager
def counting_first(conn: Connection, expected: int = 0) -> Iterator[None]:
    """Ask first, with their count, if the block would erase more pages than expected."""
    try:
        with erasing_at_most(conn, request.form.get("confirmed", expected, type=int)):
            yield
    except WouldErase as warning:
        raise AskFirst(*warning.args) from warning


def warn(notices: Iterable[str]) -> None:
    """Show these on the next page, beside the message of success."""
    for notice in notices:
        flash(translated(notice), "warn")


def act(**actions: Callable[[], str | None]) -> None:
    """Run the action that a posted form names. If it gives a message, reload the page with it."""
    if request.method != "POST":
        return
    if (action := actions.get(request.form.get("action", ""))) is None:
        abort(400, Message("The form names no action."))
    try:
        message = action()
    except AskFirst as question:
        g.question = question.args[0]
        return
    except ZhusouError as error:
        g.problem = translated(error)
        return
    if message:
        abort(done(message, request.script_root + request.path + here().removesuffix("?")))


def done(message: str, location: str) -> Response:
    flash(translated(message))
    return redirect(location, 303)


def page(name: str, **context: Any) -> ResponseReturnValue:
    problem = g.get("problem")
    html = render_template(f"console/{name}.html", problem=problem, **context)
    return html, 400 if problem else 200, {"Cache-Control": "no-store"}
