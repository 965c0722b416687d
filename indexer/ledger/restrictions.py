"""Stored pages that fewer may see than their URLs allow, each for a named cause."""

from collections.abc import Iterable
from enum import IntEnum

from sqlalchemy import Connection

from indexer.store.sql import numbers, run


class Audience(IntEnum):
    """Who may see a page. Of two, the greater is the stricter."""

    EVERYONE = 0
    INSIDERS = 1
    NOBODY = 2


def restrict(conn: Connection, url_ids: Iterable[int], cause: str, audience: Audience) -> None:
    """Show these pages to no wider audience until they are released from this cause."""
    changed = run(
        conn,
        """INSERT INTO restrictions AS r (url_id, cause, audience)
           SELECT id, %(cause)s, %(audience)s FROM urls WHERE id = ANY(%(ids)s)
           ON CONFLICT (url_id, cause) DO UPDATE SET audience = excluded.audience
           WHERE r.audience <> excluded.audience RETURNING url_id""",
        ids=numbers(url_ids),
        cause=cause,
        audience=audience.value,
    )
    if changed:
        _revise(conn)


def release(conn: Connection, url_ids: Iterable[int], cause: str) -> None:
    statement = """DELETE FROM restrictions WHERE url_id = ANY(%(ids)s) AND cause = %(cause)s
                   RETURNING url_id"""
    if run(conn, statement, ids=numbers(url_ids), cause=cause):
        _revise(conn)


def load_restrictions(conn: Connection) -> dict[int, Audience]:
    """Return the strictest audience of each restricted page and its link results, by URL id."""
    rows = run(
        conn,
        """WITH own AS (SELECT url_id, max(audience) AS audience FROM restrictions GROUP BY 1)
           SELECT * FROM own UNION ALL
           SELECT l.url_id, audience FROM link_results l JOIN own ON own.url_id = carrier_id""",
    )
    return {url_id: Audience(audience) for url_id, audience in rows}


def _revise(conn: Connection) -> None:
    run(conn, "UPDATE revisions SET revision = revision + 1")
