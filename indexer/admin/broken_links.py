"""Links that lead nowhere, with the pages that hold them."""

from dataclasses import dataclass

from sqlalchemy import Connection, text

from indexer.admin.inspection import IncomingLink


@dataclass
class BrokenLink:
    url: str
    state: str
    reason: str
    http_status: int | None
    sources: list[IncomingLink]


def broken_links(conn: Connection, site_id: int | None = None) -> list[BrokenLink]:
    """Return the gone and failed addresses that stored pages link to, the most linked first."""
    rows = conn.execute(
        text("""
            WITH broken AS MATERIALIZED (
                SELECT url, state, reason, http_status FROM urls
                WHERE state IN ('gone', 'failed') AND site_id = coalesce(:site, site_id)
            ), holder AS MATERIALIZED (
                SELECT url_id FROM page_links
                WHERE EXISTS (SELECT FROM broken) AND EXISTS (
                    SELECT FROM string_to_table(targets, E'\\n') target
                    WHERE (target IN (SELECT url FROM broken)) IS TRUE))
            SELECT b.*, l.source_url, max(l.anchor) FROM links l JOIN broken b ON b.url = target_url
            WHERE l.source_id = ANY (ARRAY(SELECT url_id FROM holder))
            GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 5"""),
        {"site": site_id},
    )
    found: dict[str, BrokenLink] = {}
    for url, state, reason, http_status, source, anchor in rows:
        link = found.setdefault(url, BrokenLink(url, state, reason, http_status, []))
        link.sources.append(IncomingLink(source, anchor))
    return sorted(found.values(), key=lambda link: -len(link.sources))
