"""The pages that visitors search on."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote_plus

from flask import Blueprint, abort, render_template, request
from flask_babel import gettext
from sqlalchemy import select

from indexer.analysis.masking import mask
from indexer.ledger.control import crawl_state
from indexer.search.types import MAX_QUERY_BYTES, SORTS, BadQuery, SearchRequest
from indexer.store.schema.index import page_entries
from webapp.core.parameters import Parameters
from webapp.core.services import current_visitor, services, transaction
from webapp.ui.labels import PERIODS

PAGE_SIZE = 10
PAGER_WIDTH = 7
MENU_LENGTH = 20
PASTED_LENGTH = 100
_OPERAND = re.compile(r"[^\s\"“”]{1,300}")

pages = Blueprint("search", __name__)


class Option(NamedTuple):
    value: str
    label: str
    matches: int = 0


@pages.get("/")
def home() -> str:
    page_count = services().searcher.page_count(current_visitor().insider)
    return render_template("home.html", page_count=page_count, crawling=_is_crawling())


@pages.get("/search")
def results() -> str:
    given = Parameters(request.environ)
    if not (query := given.get("q", "").strip()):
        return home()
    searcher, visitor, filters = services().searcher, current_visitor(), _filters(given)
    is_cut = len(query) <= MAX_QUERY_BYTES < len(quote_plus(filters + query))
    if is_cut:  # a pasted paragraph
        query = query[:PASTED_LENGTH]
    asked = SearchRequest(
        filters + query,
        page=given.number("page", 1),
        size=PAGE_SIZE,
        sort=given.get("sort") or SORTS[0],
        explain=True,
        insider=visitor.insider,
        facets=True,
    )
    answer = services().search(asked, query, visitor)
    last_page = math.ceil(answer.listed / PAGE_SIZE)
    first_shown = max(1, min(asked.page - PAGER_WIDTH // 2, last_page - PAGER_WIDTH + 1))
    return render_template(
        "results.html",
        query=query,
        is_cut=is_cut,
        given=given,
        is_filtered=bool(filters),
        menus=_menus(given, answer.facets or {}),
        answer=answer,
        correction=(answer.correction or "").removeprefix(filters),
        page=asked.page,
        last_page=last_page,
        page_numbers=range(first_shown, last_page + 1)[:PAGER_WIDTH],
        offset=(asked.page - 1) * PAGE_SIZE,
        related=searcher.related_searches(query, visitor.insider),
        page_count=searcher.page_count(visitor.insider),
        crawling=len(answer.results) < PAGE_SIZE and _is_crawling(),
    )


@pages.get("/related/<id:page_id>")
def related(page_id: int) -> str:
    searcher, insider = services().searcher, current_visitor().insider
    with transaction() as conn:
        columns = select(page_entries.c.url, page_entries.c.title)
        page = conn.execute(columns.where(page_entries.c.url_id == page_id)).first()
    if page is None or not searcher.is_visible(page_id, insider):
        abort(404)
    return render_template(
        "related.html",
        query=request.args.get("q", ""),
        url=page.url,
        title=mask(page.title),
        related=searcher.related_pages(page_id, insider),
    )


@pages.get("/help")
def tips() -> str:
    return render_template("tips.html")


def _filters(given: Parameters) -> str:
    """The filter menus' choices as query syntax. They go first, where no open quote takes them."""
    filters = ""
    for name, operator in (("site", "site"), ("type", "filetype")):
        if operand := given.get(name):
            if not _OPERAND.fullmatch(operand):
                raise BadQuery(f"{name} must be one word.")
            filters += f"{operator}:{operand} "
    if period := given.get("time"):
        if period not in PERIODS:
            raise BadQuery(f"time must be one of {', '.join(PERIODS)}.")
        start = datetime.now(UTC).astimezone() - timedelta(days=PERIODS[period][0])
        filters += f"after:{start:%Y-%m-%d} "
    return filters


def _menus(given: Parameters, facets: dict[str, dict[str, int]]) -> dict[str, list[Option]]:
    """Each filter's options by its parameter, the default first."""

    def counted(name: str, facet: str, label: Callable[[str], str]) -> list[Option]:
        counts = dict(islice(facets.get(facet, {}).items(), MENU_LENGTH))
        if chosen := given.get(name):
            counts.setdefault(chosen, 0)
        return [Option(value, label(value), count) for value, count in counts.items()]

    def type_name(file_type: str) -> str:
        return str(gettext("Web page")) if file_type == "html" else file_type.upper()

    periods = [Option(name, label) for name, (_, label) in PERIODS.items()]
    return {
        "site": [Option("", gettext("All sites")), *counted("site", "site", str)],
        "type": [Option("", gettext("All types")), *counted("type", "filetype", type_name)],
        "time": [Option("", gettext("Any time")), *periods],
        "sort": [Option("", gettext("Relevance")), Option("date", gettext("Newest first"))],
    }


def _is_crawling() -> bool:
    with transaction() as conn:
        return crawl_state(conn).running
