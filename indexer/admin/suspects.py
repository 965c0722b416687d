"""Stored pages that have turned bad and are kept for now: listing them, and letting them go."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.admin.rescope import erase_pages
from indexer.base.reasons import Reason
from indexer.extract.model.document import RawPage
from indexer.ledger.frontier import STORED, make_due
from indexer.ledger.restrictions import Audience, release
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import Fetched, Origin, store_pages
from indexer.store.sql import numbers, run

HOLDS = {
    Reason.LOGIN: Audience.INSIDERS,
    Reason.RESTRICTED: Audience.INSIDERS,
    Reason.NOINDEX: Audience.NOBODY,
    Reason.ROBOTS: Audience.NOBODY,
}
"""Who may see a page meanwhile, by what is wrong with it."""

_AT_ONCE = 200

# A page that has vanished is looked for again within the hour, and then less and less often.
_TAKE_ANSWERS = """
    WITH taken AS (DELETE FROM suspects WHERE url_id = ANY(%(ids)s) RETURNING *), ended AS (
        UPDATE urls u SET state = t.state, reason = t.reason, detail = t.detail,
            redirect_to = t.redirect_to, revisit_seconds = 3600,
            next_fetch_at = t.seen_at + '1 hour'
        FROM taken t WHERE u.id = t.url_id AND t.state IS NOT NULL)
    SELECT t.*, u.url, u.anchor FROM taken t JOIN urls u ON u.id = t.url_id"""


class KeptPages(NamedTuple):
    """The pages of one host that are kept through its trouble."""

    site_id: int
    host: str
    pages: int
    is_every_page: bool
    cause: str  # the commonest
    since: datetime
    seen_at: datetime
    retry_at: datetime

    @property
    def reason(self) -> Reason:
        return Reason.REFUSES_ALL if self.is_every_page else Reason.MANY_BAD


def list_kept(conn: Connection) -> list[KeptPages]:
    rows = run(
        conn,
        f"""SELECT site_id, host, count(*), count(*) = (
                       SELECT count(*) FROM urls WHERE site_id = u.site_id AND state IN {STORED}),
                   mode() WITHIN GROUP (ORDER BY s.reason), min(since), max(seen_at),
                   min(next_fetch_at)
            FROM suspects s JOIN urls u ON u.id = s.url_id WHERE is_kept
            GROUP BY 1, 2 ORDER BY 2""",
    )
    return [KeptPages(*row) for row in rows]


def confirm_losses(conn: Connection, site_id: int) -> int:
    """Take the operator's word that a site's kept pages are as they now answer. Count them."""
    lock_writers(conn)
    rows = run(
        conn,
        """UPDATE suspects s SET state = CASE WHEN body IS NULL THEN coalesce(s.state, 'failed') END
           FROM urls u WHERE u.id = s.url_id AND site_id = %(site)s AND is_kept RETURNING url_id""",
        site=site_id,
    )
    let_go(conn, [row.url_id for row in rows])
    return len(rows)


def let_go(conn: Connection, url_ids: list[int]) -> list[int]:
    """Give these suspects what their last answers call for. Needs the writers' lock.

    Returns those that have a new version to be indexed.
    """
    stored: list[int] = []
    for first in range(0, len(url_ids), _AT_ONCE):
        answers = run(conn, _TAKE_ANSWERS, ids=numbers(url_ids[first : first + _AT_ONCE]))
        erase_pages(conn, [a.url_id for a in answers if a.state or a.reason in HOLDS])
        pages = [
            Fetched(
                a.url_id,
                RawPage(a.url, bytes(a.body), a.content_type, a.disposition, a.robots, a.anchor),
                a.seen_at,
            )
            for a in answers
            if a.body is not None
        ]
        stored += store_pages(conn, pages, Origin.CRAWL)
        make_due(  # a suspect's temporary redirect was not followed
            conn,
            "u.id = ANY(%(ids)s) AND u.http_status NOT IN (301, 308)",
            ids=numbers(a.url_id for a in answers if a.redirect_to),
        )
    if url_ids:
        release_holds(conn)
    return stored


def release_holds(conn: Connection) -> None:
    """Show again the pages that were held back as suspects, and are suspects no more."""
    rows = run(
        conn,
        """SELECT url_id, cause FROM restrictions r WHERE cause = ANY(%(causes)s)
           AND NOT EXISTS (SELECT FROM suspects WHERE url_id = r.url_id)""",
        causes=list(HOLDS),
    )
    by_cause = defaultdict[str, list[int]](list)
    for url_id, cause in rows:
        by_cause[cause].append(url_id)
    for cause, url_ids in by_cause.items():
        release(conn, url_ids, cause)
