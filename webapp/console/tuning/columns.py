"""The columns and kinds that were guessed, and the rules that override them."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.ledger.column_rules import (
    ColumnRule,
    load_column_rules,
    remove_column_rule,
    save_column_rule,
)
from webapp.console.forms import METHODS, act, page
from webapp.core.services import services, transaction

pages = Blueprint("columns", __name__)


@pages.route("/columns", methods=METHODS)
def show() -> ResponseReturnValue:
    act(save=_save, remove=_remove)
    with transaction() as conn:
        rules = load_column_rules(conn)
    return page("columns", rules=rules, columns=services().searcher.largest_columns())


def _save() -> str:
    rule = ColumnRule.parse(*(request.form.get(name, "") for name in ColumnRule._fields))
    with transaction() as conn:
        save_column_rule(conn, rule)
    return str(gettext("Saved. It takes effect within a second."))


def _remove() -> str:
    with transaction() as conn:
        remove_column_rule(conn, request.form["prefix"])
    return str(gettext("The rule is removed."))
