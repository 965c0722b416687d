"""Name each site after its home page, unless the operator has named it."""

from sqlalchemy import Connection

from indexer.analysis.masking import mask
from indexer.extract.metadata.site_name import site_name
from indexer.extract.model.text import one_line
from indexer.indexing.batch.pending import PendingPage
from indexer.ledger.policy import Policy
from indexer.ledger.sites.rules import MAX_SITE_NAME
from indexer.store.sql import run


def name_site(conn: Connection, page: PendingPage, policy: Policy) -> None:
    """Take the name from a start page: the site's first, or any while it has no name."""
    site = policy.scope.sites.get(page.site_id)
    if site and policy.is_public(site) and policy.audience(page.url, site.id, page.url_id):
        return
    said = site_name(page.parsed.site_name) or site_name(page.parsed.title)
    name = one_line(mask(said), MAX_SITE_NAME)
    run(
        conn,
        """UPDATE sites s SET name = %(name)s FROM urls u
           WHERE u.id = %(page)s AND u.site_id = s.id AND u.depth = 0 AND s.fixed_name IS NULL
             AND %(name)s NOT IN ('', s.name)
             AND (s.name = '' OR s.starts[1] IN (u.url, u.trail[1]))""",
        page=page.url_id,
        name=name,
    )
