"""Which of a troubled host's kept pages its start pages still lead to."""

from sqlalchemy import Connection

from indexer.base.reasons import Reason
from indexer.ledger.frontier import STORED
from indexer.store.sql import run

_FEWEST_HEALTHY = 3  # pages that a start must lead to, or it may be a holding page itself
_AT_ONCE = 500

_KEPT = """
    SELECT s.url_id, u.url, u.site_id,
           was_linked AND (s.state IS NOT NULL OR s.body IS NOT NULL) AS may_go
    FROM suspects s JOIN urls u ON u.id = s.url_id WHERE s.host = %(host)s AND is_kept"""
_IS_SOUND = "u.failures = 0 AND NOT EXISTS (SELECT FROM suspects WHERE url_id = u.id)"
_STARTS = f"""
    SELECT url, {_IS_SOUND} AS is_sound FROM urls u WHERE site_id = ANY(%(sites)s) AND depth = 0"""
# The stored links of a kept page count, so what lies behind it is still led to.
_STEP = f"""
    SELECT concat_ws(E'\\n', u.redirect_to, l.targets) AS targets, u.depth > 0 AND {_IS_SOUND}
        AND (u.state IN {STORED} OR u.reason = '{Reason.BUDGET}') AS is_healthy
    FROM urls u LEFT JOIN page_links l ON l.url_id = u.id
    WHERE u.url = ANY(%(urls)s) AND u.site_id = ANY(%(sites)s)"""


def unlinked_suspects(conn: Connection, host: str) -> tuple[list[int], list[int]]:
    """Return the kept pages that healthy starts led to and no longer do, and those they still do.

    Both are empty if the starts are not healthy.
    """
    kept = run(conn, _KEPT, host=host)
    sites = list({page.site_id for page in kept})
    starts = run(conn, _STARTS, sites=sites)
    if not all(start.is_sound for start in starts):
        return [], []
    waiting = [start.url for start in starts]
    reached, healthy = set(waiting), 0
    while waiting:
        urls, waiting[-_AT_ONCE:] = waiting[-_AT_ONCE:], []
        for page in run(conn, _STEP, urls=urls, sites=sites):
            healthy += bool(page.is_healthy)
            fresh = set(page.targets.split("\n")) - reached
            reached |= fresh
            waiting += fresh
    if healthy < _FEWEST_HEALTHY:
        return [], []
    return (
        [page.url_id for page in kept if page.may_go and page.url not in reached],
        [page.url_id for page in kept if page.url in reached],
    )
