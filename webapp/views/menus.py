"""The tabs and the menus above the results."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from flask_babel import gettext

from indexer.search.types import Facets
from webapp.core.services import services
from webapp.ui.labels import KINDS, PERIODS
from webapp.views.search_form import WORD_FILTERS, SearchForm

Counts = Mapping[str, int]


class Option(NamedTuple):
    label: str
    link: str
    is_chosen: bool
    matches: int = 0


def count_choices(form: SearchForm, facets: Facets, insider: bool) -> dict[str, Counts]:
    """Count each filter's values as if it were not set, so that one step switches it."""
    counts: dict[str, Counts] = {}
    for name, operator in WORD_FILTERS.items():
        wider = form.has(name) and services().searcher.facets(form.query(without=name), insider)
        counts[name] = values_of(operator, wider or facets)
    return counts


def values_of(operator: str, facets: Facets) -> Counts:
    return facets[operator] | facets["folder"] if operator == "site" else facets[operator]


def tabs(form: SearchForm, counts: Counts) -> list[Option]:
    """All results, and then each kind that there is. One kind alone needs no tabs."""
    if len(counts) < 2 and not form.has("kind"):
        return []
    ordered = {kind: counts[kind] for kind in KINDS if kind in counts}
    everything, *kinds = _menu(form, "kind", gettext("All"), ordered, lambda kind: str(KINDS[kind]))
    return [everything._replace(matches=sum(counts.values())), *kinds]


def menus(form: SearchForm, counts: Mapping[str, Counts], insider: bool) -> list[list[Option]]:
    """Each menu's options, the default first."""
    sites = services().searcher.site_names(
        [*counts["site"], *form.typed("site"), form.choices.get("site", "")], insider
    )
    periods = {name: str(label) for name, (_, label) in PERIODS.items()}
    is_by_date = form.choices.get("sort") == "date"
    found = [
        _menu(form, "site", gettext("All sites"), counts["site"], sites.__getitem__),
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
    names = {"html": gettext("Web page"), "link": gettext("Link")}
    return str(names.get(file_type, file_type.upper()))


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
    return f"{form.choices.get('since', '')} – {form.choices.get('until', '')}".strip()
