"""Lists of URLs: by state and reason, and those that are broken."""

from string import punctuation
from urllib.parse import quote

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from indexer.admin.reports.broken_links import broken_links
from indexer.admin.sites import list_sites
from indexer.base.reasons import State
from indexer.ledger.scope import Site
from indexer.store.sql import numbers
from webapp.auth.accounts import Role
from webapp.console.forms import page
from webapp.console.paging import paged, paged_list
from webapp.console.staff.roles import current_account, open_to, require_site, visibility_test
from webapp.core.parameters import Parameters
from webapp.core.services import transaction

_URLS = """
    SELECT url, state, reason, detail, fetched_at FROM urls
    WHERE kind <> 'link' AND (%(sites)s IS NULL OR site_id = ANY(%(sites)s::int[]))
      AND (%(state)s = '' OR state = %(state)s) AND (%(reason)s = '' OR reason = %(reason)s)
      AND (%(part)s = '' OR strpos(lower(url), lower(%(part)s)) > 0)
    ORDER BY id"""

pages = Blueprint("ledger", __name__)


@pages.get("/addresses")
@open_to(Role.VIEWER)
def addresses() -> ResponseReturnValue:
    site_ids = _chosen_sites()
    filters = {
        "sites": None if site_ids is None else numbers(site_ids),
        "state": request.args.get("state", ""),
        "reason": request.args.get("reason", ""),
        "part": quote(request.args.get("part", "").strip(), punctuation),
    }
    with transaction() as conn:
        return page(
            "addresses",
            sites=_own_sites(conn),
            states=State,
            found=paged(conn, _URLS, **filters),
            may_see=visibility_test(conn),
        )


@pages.get("/broken")
@open_to(Role.VIEWER)
def broken() -> ResponseReturnValue:
    with transaction() as conn:
        site_ids, may_see = _chosen_sites(), visibility_test(conn)
        chosen = [None] if site_ids is None else site_ids
        links = [link for site_id in chosen for link in broken_links(conn, site_id)]
        for link in links:
            link.sources = [source for source in link.sources if may_see(source.source_url)]
        found = paged_list([link for link in links if link.sources])
        return page("broken", sites=_own_sites(conn), found=found)


def _own_sites(conn: Connection) -> list[Site]:
    return [site for site in list_sites(conn) if current_account().has_site(site.id)]


def _chosen_sites() -> frozenset[int] | None:
    """The one in the filter, or else the account's; None for all."""
    if site_id := Parameters(request.environ).number("site", 0):
        require_site(site_id)
        return frozenset([site_id])
    return current_account().site_ids
