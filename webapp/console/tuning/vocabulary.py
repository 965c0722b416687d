"""The synonyms that come with Zhusou, those learnt from pages, and those that visitors suggest."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.admin.reports.retyped_queries import propose_synonyms
from indexer.base.errors import ZhusouError
from indexer.search.query.synonyms import shipped_entries
from indexer.store.locks import lock_settings
from indexer.store.settings import add_to_list, load_settings, save_setting
from webapp.auth.accounts import Role
from webapp.console.forms import METHODS, act, page
from webapp.console.paging import ROWS, paged_list
from webapp.console.staff.roles import current_account, open_to
from webapp.core.services import services, transaction

pages = Blueprint("vocabulary", __name__)


@pages.route("/words/vocabulary", methods=METHODS)
@open_to(Role.EDITOR, add=Role.EDITOR, switch=Role.EDITOR)
def show() -> ResponseReturnValue:
    act(add=_add, switch=_switch)
    word, insider = request.args.get("word", "").strip(), not current_account().is_bound
    with transaction() as conn:
        settings = load_settings(conn)
        proposals = propose_synonyms(conn, current_account().site_ids)
    return page(
        "vocabulary",
        settings=settings,
        word=word,
        proposals=proposals,
        learnt=services().searcher.abbreviations(word, insider, ROWS),
        shipped=paged_list(shipped_entries(word)),
        most=ROWS,
    )


def _add() -> str:
    line = request.form.get("line", "")
    with transaction() as conn:
        if not add_to_list(conn, "words.synonyms", line):
            raise ZhusouError("Your synonyms have this line already.")
    return str(gettext("“%(line)s” is now among your synonyms.", line=line))


def _switch() -> str:
    if (name := request.form.get("name")) not in ("words.vocabulary", "words.abbreviations"):
        raise ZhusouError("The form names no setting.")
    with transaction() as conn:
        lock_settings(conn)
        save_setting(conn, name, request.form.get("value", ""))
    return str(gettext("Saved. It takes effect within a second."))
