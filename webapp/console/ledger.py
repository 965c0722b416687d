"""Lists of addresses: by state and reason, and those that are broken."""

from string import punctuation
from urllib.parse import quote

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from indexer.admin.broken_links import broken_links
from indexer.admin.sites import list_sites
from indexer.base.reasons import State
from indexer.store.schema.crawl import urls
from webapp.console.forms import page
from webapp.console.paging import paged, paged_list
from webapp.core.parameters import Parameters
from webapp.core.services import transaction

pages = Blueprint("ledger", __name__)


@pages.get("/addresses")
def addresses() -> ResponseReturnValue:
    found = select(*urls.c["url", "state", "reason", "detail", "fetched_at"]).order_by(urls.c.id)
    if site_id := _site_id():
        found = found.where(urls.c.site_id == site_id)
    for name in ("state", "reason"):
        if value := request.args.get(name):
            found = found.where(urls.c[name] == value)
    if part := request.args.get("part", "").strip():
        found = found.where(urls.c.url.icontains(quote(part, punctuation), autoescape=True))
    with transaction() as conn:
        return page("addresses", sites=list_sites(conn), states=State, found=paged(conn, found))


@pages.get("/broken")
def broken() -> ResponseReturnValue:
    with transaction() as conn:
        found = paged_list(broken_links(conn, _site_id()))
        return page("broken", sites=list_sites(conn), found=found)


def _site_id() -> int | None:
    return Parameters(request.environ).number("site", 0) or None
