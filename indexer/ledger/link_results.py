"""Link results: links that are searchable by their text, as what they lead to cannot be read.

Each is a stored record with a row of its own in `urls`. Its URL there is that of the page that
carries the link, then a space, then the link's target. So whatever goes by URL, such as sites,
internal paths and `site:`, treats it as it treats its carrier.
"""

from sqlalchemy import Connection

from indexer.ledger.policy import Policy
from indexer.store.sql import run


def link_url(carrier: str, target: str) -> str:
    return f"{carrier} {target}"


def target_of(url: str) -> str:
    """Return where a result leads: a page's own URL, or a link's target."""
    return url.rpartition(" ")[2]


def is_barred(policy: Policy, target: str, carrier_site_id: int | None) -> bool:
    """A site's exclusions hold for its links wherever they lead."""
    return policy.barred(target, policy.scope.sites.get(carrier_site_id or 0)) is not None


def barred_link_results(conn: Connection, policy: Policy) -> dict[int, str]:
    """Return the target of each link result that a takedown or exclusion now bars, by URL id."""
    query = "SELECT url_id, target, site_id FROM link_results JOIN urls ON id = url_id"
    return {
        row.url_id: row.target
        for row in run(conn, query)
        if is_barred(policy, row.target, row.site_id)
    }
