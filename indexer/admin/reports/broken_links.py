"""Links that lead nowhere, with the pages that hold them."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from indexer.admin.reports.inspection import IncomingLink
from indexer.ledger.links import links_to
from indexer.store.sql import run

# A stored page keeps its state while its visits fail, so the last visit tells why. The pages of a
# host that is in trouble are left out: the host is flagged, and the links are not at fault.
_BROKEN = """
    WITH RECURSIVE broken AS (
        SELECT url, site_id, CASE WHEN state = 'gone' THEN state ELSE 'failed' END AS state,
               coalesce(visit.result, reason) AS reason,
               CASE WHEN visit.result IS NULL THEN u.http_status ELSE visit.http_status END
                   AS http_status
        FROM urls u LEFT JOIN LATERAL (
            SELECT result, http_status FROM fetches WHERE url_id = u.id AND u.failures > 0
            ORDER BY at DESC LIMIT 1) visit ON true
        WHERE state IN ('gone', 'failed') OR (
            failures > 0 AND state <> 'queued'
            AND split_part(url, '/', 3) NOT IN (SELECT host FROM troubles))
        UNION SELECT u.url, u.site_id, b.state, b.reason, b.http_status
        FROM urls u JOIN broken b ON u.redirect_to = b.url WHERE u.state = 'redirected')
    SELECT url, state, reason, http_status FROM broken WHERE site_id = coalesce(%(site)s, site_id)
    ORDER BY url"""


@dataclass
class BrokenLink:
    url: str
    state: str  # like the reason and the status, that of the URL at which any redirects end
    reason: str
    http_status: int | None
    sources: list[IncomingLink] = field(default_factory=list)


def broken_links(conn: Connection, site_id: int | None = None) -> list[BrokenLink]:
    """Return the URLs that stored pages link to in vain, the most linked first."""
    broken = {row.url: BrokenLink(*row) for row in run(conn, _BROKEN, site=site_id)}
    anchors: dict[tuple[str, str], str] = {}
    for link in links_to(conn, broken):
        ends = link.target_url, link.source_url
        anchors[ends] = anchors.get(ends) or link.anchor
    for (target, source), anchor in sorted(anchors.items()):
        broken[target].sources.append(IncomingLink(source, anchor))
    linked = [link for link in broken.values() if link.sources]
    return sorted(linked, key=lambda link: -len(link.sources))
