"""Each site's weight, from its incoming links, its originality and its age."""

from sqlalchemy import Connection

from indexer.base.reasons import Reason
from indexer.ledger.control import note_site_change
from indexer.store.sql import run

# A new site of original pages has 1. Twenty imagined good pages keep a few bad ones from counting.
_WEIGH = """
    WITH tally AS (
        SELECT u.site_id, count(*) AS pages,
               sum(CASE WHEN u.state <> 'indexed' THEN 0
                        ELSE coalesce(o.originality, 1) * (1 - 0.3 * (u.reason = %(thin)s)::int)
                   END) AS worth,
               coalesce(sum(r.outside_links), 0) AS outside_links
        FROM urls u JOIN raw_pages p ON p.url_id = u.id
        LEFT JOIN page_origins o ON o.url_id = u.id LEFT JOIN page_ranks r ON r.url_id = u.id
        WHERE u.kind <> 'link' GROUP BY 1
    ), weighed AS (
        SELECT s.id, round(CAST(
            (1 + ln(1 + t.outside_links) / 4) * (0.1 + 0.9 * (t.worth + 20) / (t.pages + 20))
            * (1 + least(extract(epoch FROM now() - s.added_at) / (365 * 86400), 3) / 10)
            AS numeric), 2) AS weight
        FROM sites s JOIN tally t ON t.site_id = s.id WHERE s.fixed_weight IS NULL)
    UPDATE sites s SET weight = w.weight FROM weighed w
    WHERE s.id = w.id AND abs(s.weight - w.weight) > 0.05 * s.weight RETURNING s.id"""


def weigh_sites(conn: Connection) -> None:
    """Set the weights that the operator has not. Needs the writers' lock."""
    if run(conn, _WEIGH, thin=Reason.THIN):
        note_site_change(conn)
