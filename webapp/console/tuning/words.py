"""The dictionary, synonyms and stop words, and new words that the pages suggest."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import ngettext

from indexer.base.errors import ZhusouError
from indexer.indexing.dictionary.word_discovery import propose_words
from indexer.store.settings import add_to_list
from webapp.auth.accounts import Role
from webapp.console.forms import METHODS, act, page
from webapp.console.settings import save_edits, saved_notice, spelt_settings
from webapp.console.staff.roles import current_account, open_to
from webapp.core.services import services, transaction

_LISTS = ("words.dictionary", "words.synonyms", "words.stop")

pages = Blueprint("words", __name__)


@pages.route("/words", methods=METHODS)
@open_to(Role.EDITOR, save=Role.EDITOR, propose=Role.EDITOR, accept=Role.EDITOR)
def show() -> ResponseReturnValue:
    """The page is one form, so that no button loses what was typed in another card."""
    act(save=_save, accept=_save, propose=lambda: None)
    proposals = None
    if request.args.get("propose") or request.form.get("action") in ("propose", "accept"):
        proposals = propose_words(services().database, site_ids=current_account().site_ids)
    with transaction() as conn:
        return page("words", values=spelt_settings(conn, _LISTS), proposals=proposals)


def _save() -> str:
    chosen = request.form.getlist("word")
    with transaction() as conn:
        edits = save_edits(conn, _LISTS)
        if request.form["action"] == "accept" and not (chosen or edits):
            raise ZhusouError("No word was chosen.")
        added = add_to_list(conn, "words.dictionary", "\n".join(chosen))
    if not added:
        return saved_notice(edits)
    return str(
        ngettext(
            "Saved, with %(num)d new word in the dictionary.",
            "Saved, with %(num)d new words in the dictionary.",
            added,
        )
    )
