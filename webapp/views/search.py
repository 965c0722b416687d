"""The pages that visitors search on."""

import math
from typing import Any

from flask import Blueprint, abort, render_template, request

from indexer.analysis.masking import mask
from indexer.ledger.control import crawl_state
from indexer.ledger.link_results import target_of
from indexer.search.types import SORTS, SearchRequest
from indexer.store.sql import run
from webapp.core.parameters import Parameters
from webapp.core.services import current_visitor, services, transaction
from webapp.core.visitors import Visitor
from webapp.ui.look import current_look
from webapp.views.menus import count_choices, menus, tabs, type_name, values_of
from webapp.views.search_form import SearchForm

PAGE_SIZE = 10
PAGER_WIDTH = 7

pages = Blueprint("search", __name__)


def current_form() -> SearchForm:
    return SearchForm(Parameters(request.environ))


@pages.get("/")
def home() -> str:
    searcher, insider = services().searcher, current_visitor().insider
    return render_template(
        "home.html",
        form=current_form(),
        common=searcher.common_searches(insider),
        page_count=searcher.page_count(insider),
        crawling=_is_crawling(),
    )


@pages.get("/search")
def results() -> str:
    if (form := current_form()).is_empty:
        return home()
    return render_template("results.html", **find(form, current_visitor()))


def find(form: SearchForm, visitor: Visitor) -> dict[str, Any]:
    """Search, and return all that `found.html` shows."""
    searcher = services().searcher
    asked = SearchRequest(
        form.query(),
        page=form.page,
        size=PAGE_SIZE,
        sort=form.choices.get("sort", SORTS[0]),
        explain=current_look().explains,
        insider=visitor.insider,
        facets=True,
    )
    answer = services().search(asked, form.words, visitor)
    correction, mistyped = (answer.correction or "").removeprefix(form.operators()), ""
    if answer.is_correction_clear and not (answer.total or answer.results or form.is_literal):
        mistyped, form.words, correction = form.words, correction, ""
        answer = searcher.search(asked := asked._replace(query=form.query()))
    related = searcher.related_searches(asked.query, visitor.insider, answer.results)
    counts = count_choices(form, answer.facets or {}, visitor.insider)
    last_page = math.ceil(answer.listed / PAGE_SIZE)
    first_shown = max(1, min(form.page - PAGER_WIDTH // 2, last_page - PAGER_WIDTH + 1))
    return {
        "form": form,
        "tabs": tabs(form, counts["kind"]),
        "menus": menus(form, counts, visitor.insider),
        "answer": answer,
        "correction": correction,
        "mistyped": mistyped,
        "last_page": last_page,
        "page_numbers": range(first_shown, last_page + 1)[:PAGER_WIDTH],
        "offset": (form.page - 1) * PAGE_SIZE,
        "related": [query.removeprefix(form.operators()) for query in related],
        "page_count": searcher.page_count(visitor.insider),
        "crawling": len(answer.results) < PAGE_SIZE and _is_crawling(),
    }


@pages.get("/advanced")
def advanced() -> str:
    form, searcher, insider = current_form(), services().searcher, current_visitor().insider
    facets = searcher.facets("", insider)
    sites, types = (
        dict.fromkeys(filter(None, [*values_of(operator, facets), form.choices.get(name)]))
        for name, operator in (("site", "site"), ("type", "filetype"))
    )
    return render_template(
        "advanced.html",
        form=form,
        sites=[*searcher.site_names(sites, insider).items()],
        types=[(each, type_name(each)) for each in types],
    )


@pages.get("/related/<id:page_id>")
def related(page_id: int) -> str:
    searcher, insider = services().searcher, current_visitor().insider
    with transaction() as conn:
        rows = run(conn, "SELECT url, title FROM page_entries WHERE url_id = %(id)s", id=page_id)
    if not rows or not searcher.is_visible(page_id, insider):
        abort(404)
    [page] = rows
    return render_template(
        "related.html",
        form=current_form(),
        url=target_of(page.url),
        title=mask(page.title),
        related=searcher.related_pages(page_id, insider),
    )


@pages.get("/help")
def tips() -> str:
    return render_template("tips.html")


def _is_crawling() -> bool:
    with transaction() as conn:
        return crawl_state(conn).running
