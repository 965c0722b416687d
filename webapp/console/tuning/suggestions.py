"""Which of visitors' queries are suggested to others."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from indexer.store.settings import add_to_list
from webapp.console.forms import METHODS, act, page
from webapp.console.settings import save_edits, saved_notice, spelt_settings
from webapp.core.services import services, transaction

SHOWN_ROWS = 100

pages = Blueprint("suggestions", __name__)


@pages.route("/words/suggestions", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=_save)
    services().query_log.flush()
    popular = services().searcher.popular_queries(SHOWN_ROWS)
    with transaction() as conn:
        return page("suggestions", values=spelt_settings(conn, "suggest."), popular=popular)


def _save() -> str:
    """The page is one form, so that choosing in the table loses nothing typed in the lists."""
    with transaction() as conn:
        edits = dict(save_edits(conn, "suggest."))
        for name, field in (("suggest.allowed", "allow"), ("suggest.blocked", "block")):
            if add_to_list(conn, name, chosen := "\n".join(request.form.getlist(field))):
                edits[name] = chosen
    return saved_notice(edits)
