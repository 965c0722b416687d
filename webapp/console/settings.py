"""Every setting that has no page of its own."""

from collections.abc import Mapping

from flask import Blueprint
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from sqlalchemy import Connection

from indexer.admin.settings import change_settings
from indexer.store.locks import lock_settings
from indexer.store.settings import SETTINGS, load_settings, spell_setting
from webapp.console.edits import edits_to
from webapp.console.forms import METHODS, AskFirst, act, is_confirmed, page, warn
from webapp.core.query_log import erasure_warning
from webapp.core.services import transaction

pages = Blueprint("settings", __name__)


@pages.route("/settings", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=_save)
    groups: dict[str, list[str]] = {}
    for name in SETTINGS:
        groups.setdefault(name.partition(".")[0], []).append(name)
    del groups["words"], groups["suggest"], groups["look"]
    with transaction() as conn:
        values = spelt_settings(conn)
    return page("settings", groups=groups, settings=SETTINGS, values=values)


def spelt_settings(conn: Connection, prefix: str | tuple[str, ...] = "") -> dict[str, str]:
    stored = load_settings(conn)
    return {name: spell_setting(stored[name]) for name in stored if name.startswith(prefix)}


def save_edits(conn: Connection, prefix: str | tuple[str, ...] = "") -> Mapping[str, str]:
    """Save the edited settings whose names start with the prefix, and return them as typed."""
    lock_settings(conn)
    edits = edits_to(spelt_settings(conn, prefix))
    notices = change_settings(conn, edits)
    days = edits.get("privacy.log_days")
    if days and not is_confirmed() and (warning := erasure_warning(conn, days)):
        raise AskFirst(warning)
    warn(notices)
    return edits


def saved_notice(edits: Mapping[str, object]) -> str:
    if not edits:
        return str(gettext("Nothing was edited, so nothing was saved."))
    return str(gettext("Saved. It takes effect within a second."))


def _save() -> str:
    with transaction() as conn:
        return saved_notice(save_edits(conn))
