"""The search page's name, logo, colour and footer, with a preview of what is not saved yet."""

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from indexer.base.errors import ZhusouError
from indexer.store.settings import load_settings, parse_setting
from webapp.console.forms import METHODS, act, page
from webapp.console.settings import save_edits, saved_notice, spelt_settings
from webapp.core.logo import MAX_LOGO_BYTES, Logo, load_logo, read_logo, save_logo
from webapp.core.services import transaction
from webapp.ui.i18n import translated
from webapp.ui.look import DraftLook

PREFIXES = ("look.", "web.name")

_PREVIEW_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' data:; script-src 'none'; frame-ancestors 'self'"
    ),
    "Cache-Control": "no-store",
}

pages = Blueprint("look", __name__)


@pages.route("/look", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=_save)
    with transaction() as conn:
        values, logo = spelt_settings(conn, PREFIXES), load_logo(conn)
    return page("look", values=values, has_logo=logo is not None)


@pages.route("/look/preview", methods=METHODS)
def preview() -> ResponseReturnValue:
    """A sample of the results page, as the posted form would make it."""
    with transaction() as conn:
        settings, logo = load_settings(conn), load_logo(conn)
    problem = None
    try:
        for name, typed in request.form.items():
            if name.startswith(PREFIXES):
                settings[name] = parse_setting(name, typed)
        logo = _posted_logo().get("logo", logo)
    except ZhusouError as error:
        problem = translated(error)
    g.look = DraftLook(settings, logo)
    return render_template("console/look_preview.html", problem=problem), _PREVIEW_HEADERS


def _save() -> str:
    new = _posted_logo()
    with transaction() as conn:
        edits = save_edits(conn, PREFIXES)
        if new:
            save_logo(conn, new["logo"])
    return saved_notice({**edits, **new})


def _posted_logo() -> dict[str, Logo | None]:
    """The change to the logo, which is empty if the form asks for none."""
    if upload := request.files.get("logo"):
        return {"logo": read_logo(upload.read(MAX_LOGO_BYTES + 1))}
    return {"logo": None} if request.form.get("remove_logo") else {}
