"""The dictionary, synonyms and stop words, and new words that the pages suggest."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.indexing.dictionary.word_discovery import propose_words
from indexer.store.settings import load_settings, save_setting, spell_setting
from webapp.console.forms import METHODS, act, page
from webapp.console.settings import save_form, spelt_settings
from webapp.core.services import services, transaction

pages = Blueprint("words", __name__)


@pages.route("/words", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=save_form, accept=_accept)
    proposals = propose_words(services().database) if request.args.get("propose") else None
    return page("words", values=spelt_settings(), proposals=proposals)


def _accept() -> str:
    with transaction() as conn:
        words = load_settings(conn)["words.dictionary"] + request.form.getlist("word")
        save_setting(conn, "words.dictionary", spell_setting(words))
    return str(gettext("The chosen words are in the dictionary."))
