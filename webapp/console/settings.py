"""Every setting that has no page of its own."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.store.jobs import Job, request_job
from indexer.store.settings import SETTINGS, load_settings, save_setting, spell_setting
from webapp.console.forms import METHODS, act, page
from webapp.core.services import transaction

pages = Blueprint("settings", __name__)


@pages.route("/settings", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=save_form)
    groups: dict[str, list[str]] = {}
    for name in SETTINGS:
        groups.setdefault(name.partition(".")[0], []).append(name)
    del groups["words"]
    return page("settings", groups=groups, settings=SETTINGS, values=spelt_settings())


def save_form() -> str:
    """Save each setting that the form holds: all of them, or none."""
    with transaction() as conn:
        before = load_settings(conn)
        for name in SETTINGS:
            if name in request.form:
                save_setting(conn, name, request.form[name])
        after = load_settings(conn)
        if before["privacy.internal_paths"] != after["privacy.internal_paths"]:
            request_job(conn, Job.CATCH_UP)
    return str(gettext("Saved. It takes effect within a second."))


def spelt_settings() -> dict[str, str]:
    """Each setting's text for its field: what was just typed, or else what is stored."""
    with transaction() as conn:
        stored = load_settings(conn)
    return {name: request.form.get(name, spell_setting(stored[name])) for name in stored}
