"""Search inside another site's page: the script, and the results that it fetches."""

import re
from functools import cache

from flask import Blueprint, Response, current_app, render_template, request
from flask.typing import ResponseReturnValue

from indexer.search.types import BadQuery
from webapp.core.services import current_visitor, services
from webapp.ui.i18n import translated
from webapp.ui.look import current_look
from webapp.ui.templating import asset_text
from webapp.views.cors import Origins
from webapp.views.search import current_form, find

_SCRIPT_HEADERS = {"Cache-Control": "private, max-age=300", "Vary": "Accept-Language"}
_REM = re.compile(r"([\d.]+)rem\b")
_REM_PIXELS = 16

pages = Blueprint("widget", __name__)


@pages.get("/widget.js")
def script() -> Response:
    text = render_template("widget.js", css=_own_styles() + current_look().stylesheet)
    response = Response(text, mimetype="text/javascript", headers=_SCRIPT_HEADERS)
    response.add_etag()
    response.make_conditional(request)
    return response


@pages.get("/widget/results")
def results() -> ResponseReturnValue:
    """The results page's own markup, for the origins that may read the API."""
    visitor, headers = current_visitor(), [("Vary", "Origin")]
    if request.origin:
        origins = current_app.extensions.setdefault("origins", Origins(services()))
        visitor, permission = origins.admit(visitor, request.origin)
        headers += permission
    try:
        form = current_form()
        html = "" if form.is_empty else render_template("found.html", **find(form, visitor))
    except BadQuery as error:
        return {"error": translated(error)}, 400, headers
    return {"words": form.words, "choices": form.choices, "html": html}, 200, headers


@cache
def _own_styles() -> str:
    """In pixels, as a shadow tree takes `rem` from its host page, which may have made it 100px."""
    css = "".join(map(asset_text, ("base.css", "results.css", "widget.css")))
    return _REM.sub(lambda size: f"{float(size[1]) * _REM_PIXELS:g}px", css)
