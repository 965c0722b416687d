"""Having other pages of a suspect's host visited at once, to see how they fare."""

from datetime import datetime

from sqlalchemy import Connection

from crawler.frontier.recrawl import BEFORE_DUE
from indexer.ledger.frontier import FIRST, STORED
from indexer.store.raw_pages import Origin
from indexer.store.sql import numbers, run, scalar

_NEIGHBOURS = 4

_MAY_TESTIFY = f"""
    u.state IN {STORED} AND u.depth IS NOT NULL AND u.site_id IS NOT NULL
    AND split_part(u.url, '/', 3) = %(host)s AND u.id <> ALL(%(called)s)
    AND EXISTS (SELECT FROM raw_pages WHERE url_id = u.id AND origin = '{Origin.CRAWL}')
    AND coalesce((SELECT seen_at < %(since)s FROM suspects WHERE url_id = u.id), u.failures = 0)
    AND u.fetched_at < %(since)s"""
# Pages found one after another mostly come from one list, and so share their fate.
_NEAR = f"""
    SELECT id FROM urls u WHERE id BETWEEN %(id)s - 100 AND %(id)s + 100 AND {_MAY_TESTIFY}
    ORDER BY abs(id - %(id)s) LIMIT least(%(count)s / 2, {_NEIGHBOURS})"""
_DUE_ANYWAY = f"""
    SELECT id FROM (SELECT url_id FROM frontier WHERE host = %(host)s
                    ORDER BY priority DESC, url_id LIMIT 500) f
    JOIN urls u ON u.id = f.url_id WHERE {_MAY_TESTIFY} LIMIT %(count)s"""
_ANY = f"""
    SELECT id FROM urls u WHERE site_id = %(site)s AND {_MAY_TESTIFY}
    ORDER BY random() LIMIT %(count)s"""


def call_witnesses(
    conn: Connection, host: str, site_id: int, suspect_id: int, since: datetime, count: int
) -> bool:
    """Call pages that have not been visited since the doubt arose. Return if there were any."""
    values = {"host": host, "id": suspect_id, "site": site_id, "since": since}
    called: list[int] = []
    for query in (_NEAR, _DUE_ANYWAY, _ANY):
        if len(called) < count:
            rows = run(conn, query, called=numbers(called), count=count - len(called), **values)
            called += [row.id for row in rows]
    call_first(conn, called)
    return bool(called)


def call_first(conn: Connection, url_ids: list[int]) -> None:
    if url_ids:
        run(
            conn,
            """INSERT INTO frontier AS f (url_id, host, priority)
               SELECT id, split_part(url, '/', 3), %(early)s FROM urls WHERE id = ANY(%(ids)s)
               ON CONFLICT (url_id) DO UPDATE SET priority = greatest(f.priority, %(first)s)""",
            early=BEFORE_DUE,
            ids=numbers(url_ids),
            first=FIRST,
        )


def is_hearing(conn: Connection, host: str) -> bool:
    """Tell whether some page that was called has yet to be visited."""
    query = "SELECT EXISTS (SELECT FROM frontier WHERE host = %(host)s AND priority >= %(first)s)"
    return bool(scalar(conn, query, host=host, first=FIRST))
