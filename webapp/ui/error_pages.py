"""Errors, each with its cause: a page, or JSON under /api/."""

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import BadRequestKeyError, HTTPException

from indexer.base.messages import byte_size
from indexer.search.types import MAX_QUERY_BYTES, BadQuery
from webapp.core.failures import DATABASE_FAILURES, RETRY_AFTER, UNAVAILABLE, log_failure
from webapp.ui.i18n import translated

_NO_ENDPOINT = "There is no such endpoint; /api/openapi.json lists them."


def init_app(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(BadQuery, _bad_query)
    for failure in DATABASE_FAILURES:
        app.register_error_handler(failure, _unavailable)


def _page(status: int, title: str, advice: str, cause: str = "", typed: str = "") -> str:
    shown = {"status": status, "title": title, "advice": advice, "cause": cause, "typed": typed}
    return render_template("error.html", **shown)


def _is_api() -> bool:
    return request.path.startswith("/api/")


def _http_error(error: HTTPException) -> ResponseReturnValue:
    status, cause = error.code or 500, ""
    if _is_api():
        cause = error.description or error.name
        if request.url_rule is None and status == 404:
            cause = _NO_ENDPOINT
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        return {"error": cause}, status, headers
    if isinstance(error, CSRFError):
        title = gettext("This form has expired")
        advice = gettext("Nothing was changed. Go back, reload the page and try again.")
    elif status == 403:
        title, advice = gettext("This is not allowed"), _cause(error)
    elif status == 404:
        title = gettext("There is nothing here")
        advice = gettext("The page may have been removed, or the address may be mistyped.")
    elif status >= 500:
        title = gettext("Something went wrong")
        advice = gettext("The fault is ours, and the server's log has its cause.")
    else:
        title = gettext("This request cannot be answered")
        advice, cause = gettext("Check it and try again."), _cause(error)
    return _page(status, title, advice, cause), status, error.get_headers()


def _cause(error: HTTPException) -> str:
    """Werkzeug's own descriptions are in English only."""
    if isinstance(error, BadRequestKeyError):
        return str(gettext("The field %(name)s is missing.", name=error.args[0]))
    if error.description != type(error).description:
        return translated(error.description)
    if error.code == 413:
        limit = translated(byte_size(request.max_content_length or 0))
        return str(gettext("What was sent is over the limit of %(limit)s.", limit=limit))
    if error.code == 405:
        return str(gettext("This page does not take a %(method)s request.", method=request.method))
    return ""


def _bad_query(error: BadQuery) -> ResponseReturnValue:
    if _is_api():
        return {"error": str(error)}, 400
    title = gettext("This request cannot be answered")
    advice = gettext("It is too long, or a part of it is not understood.")
    typed = request.args.get("q", "")[:MAX_QUERY_BYTES].replace("\0", "")  # for the search box
    return _page(400, title, advice, translated(error), typed), 400


def _unavailable(error: Exception) -> ResponseReturnValue:
    log_failure(error)
    if _is_api():
        return {"error": UNAVAILABLE}, 503, [RETRY_AFTER]
    title = gettext("Search is unavailable for a moment")
    advice = gettext("The database is not answering. Please try again shortly.")
    return _page(503, title, advice), 503, [RETRY_AFTER]
