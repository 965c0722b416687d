"""The menus above the results. Each is counted without its own filter, so one step switches it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from flask_babel import gettext

from webapp.ui.labels import PERIODS
from webapp.views.search_form import SearchForm

Counts = Mapping[str, int]


class Option(NamedTuple):
    label: str
    link: str
    is_chosen: bool
    matches: int = 0


def menus(form: SearchForm, counts: Mapping[str, Counts]) -> list[list[Option]]:
    """Each menu's options, the default first, given the matches for each value of each filter."""
    periods = {name: str(label) for name, (_, label) in PERIODS.items()}
    is_by_date = form.choices.get("sort") == "date"
    found = [
        _menu(form, "site", gettext("All sites"), counts["site"], str),
        _menu(form, "type", gettext("All types"), counts["type"], type_name),
        _menu(form, "time", gettext("Any time"), dict.fromkeys(periods, 0), periods.__getitem__),
        [
            Option(gettext("Relevance"), form.link(sort=""), not is_by_date),
            Option(gettext("Newest first"), form.link(sort="date"), is_by_date),
        ],
    ]
    if form.has("in"):
        found.append(_menu(form, "in", gettext("Anywhere"), {}, lambda _: gettext("Titles only")))
    return found


def type_name(file_type: str) -> str:
    return str(gettext("Web page")) if file_type == "html" else file_type.upper()


def _menu(
    form: SearchForm, name: str, default: str, counts: Counts, label: Callable[[str], str]
) -> list[Option]:
    is_range = name == "time" and form.has(name) and not form.choices.get(name)
    chosen = [] if is_range else form.typed(name) or [form.choices.get(name, "")]
    values = dict.fromkeys([*counts, *filter(None, chosen)])
    options = [Option(default, form.choosing(name, ""), not form.has(name))]
    options += (
        Option(label(value), form.choosing(name, value), value in chosen, counts.get(value, 0))
        for value in values
    )
    return [*options, Option(_range_name(form), form.link(), True)] if is_range else options


def _range_name(form: SearchForm) -> str:
    if form.typed("time"):
        return str(gettext("The dates typed"))
    return f"{form.choices.get('from', '')} – {form.choices.get('to', '')}".strip()
