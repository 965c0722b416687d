"""Telling pages that are gone from a site that is in trouble.

A searchable page that turns bad is a suspect: its stored version stays while other pages of its
host are visited as witnesses. If many have turned bad together, all of them are kept. If not, the
suspect is asked once more, and let go. Everything here needs the writers' lock.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from crawler.frontier.bad_days.reachability import unlinked_suspects
from crawler.frontier.bad_days.witnesses import call_first, call_witnesses, is_hearing
from crawler.frontier.recrawl import HOUR, WEEK
from indexer.admin.suspects import let_go
from indexer.base.reasons import Reason
from indexer.ledger.frontier import STORED, make_due
from indexer.store.sql import numbers, run, scalar

MANY = 5
"""This many pages of a folder that turn bad in one way are a pattern, if they are a quarter."""
FULL_SAMPLE = 50
"""Visits that settle any doubt."""
RETRY_SECONDS = HOUR // 2
KEEP_SECONDS = WEEK
_FEWEST_WITNESSES = 3

_SAMPLE = """
    SELECT s.url_id, u.url, u.site_id, s.reason, s.signatures, s.since, s.seen_at, s.doubted_at,
           s.state IS NULL AND s.body IS NULL AS has_failed,
           EXISTS (SELECT FROM restrictions WHERE url_id = s.url_id) AS is_restricted
    FROM suspects s JOIN urls u ON u.id = s.url_id
    WHERE s.host = %(host)s AND (s.seen_at >= %(since)s OR s.doubted_at IS NOT NULL)
    ORDER BY s.doubted_at"""
_HAS_KEPT = "SELECT EXISTS (SELECT FROM suspects WHERE host = %(host)s AND is_kept)"
_GOOD_VISITS = """
    SELECT u.url, max(f.at) AS at FROM fetches f JOIN urls u ON u.id = f.url_id
    WHERE f.at BETWEEN %(since)s AND %(now)s AND f.result IN ('changed', 'unchanged')
      AND split_part(u.url, '/', 3) = %(host)s
      AND NOT EXISTS (SELECT FROM suspects WHERE url_id = u.id)
    GROUP BY 1"""


class _Suspect(NamedTuple):
    url_id: int
    url: str
    site_id: int
    reason: str
    signatures: list[int] | None
    since: datetime
    seen_at: datetime
    doubted_at: datetime | None
    has_failed: bool
    is_restricted: bool


class BadDays:
    def __init__(self, conn: Connection) -> None:
        self.stored: list[int] = []
        """Pages whose held answers were stored, for the indexer to have after the commit."""
        self._conn = conn
        self._troubled: set[str] = set()  # hosts whose links are yet to be looked at

    def review(self) -> None:
        """Settle the doubts that can be settled, and call witnesses for the others."""
        conn = self._conn
        query = "SELECT host, min(doubted_at) FROM suspects WHERE doubted_at IS NOT NULL GROUP BY 1"
        while doubts := [row for row in run(conn, query) if not is_hearing(conn, row.host)]:
            for host, since in doubts:
                self._judge(host, since)

    def quiet_hosts(self) -> list[str]:
        """Return the hosts in trouble that have been crawled to the end since it was found."""
        query = "SELECT EXISTS (SELECT FROM frontier WHERE host = %(host)s)"
        return [host for host in self._troubled if not scalar(self._conn, query, host=host)]

    def let_go_unlinked(self, host: str) -> None:
        """Let go what healthy start pages no longer lead to. Links must have been indexed."""
        self._troubled.discard(host)
        unlinked, linked = unlinked_suspects(self._conn, host)
        if unlinked and len(linked) < MANY:
            self.stored += let_go(self._conn, unlinked)
            call_first(self._conn, linked)

    def _judge(self, host: str, since: datetime) -> None:
        conn, now = self._conn, datetime.now(UTC)
        sample = list(map(_Suspect._make, run(conn, _SAMPLE, host=host, since=since)))
        doubted = [suspect for suspect in sample if suspect.doubted_at]
        bad = _bad_ones(sample)
        visits = run(conn, _GOOD_VISITS, host=host, since=since, now=now)
        good = [visit.url for visit in visits] + [s.url for s in sample if s.url_id not in bad]
        folders = _troubled_folders(list(bad.values()), good)
        enough = FULL_SAMPLE if folders else min(1 + _FEWEST_WITNESSES + 4 * len(bad), FULL_SAMPLE)
        missing = enough - len(bad) - len(good)
        first = doubted[0]
        if missing > 0 and call_witnesses(conn, host, first.site_id, first.url_id, since, missing):
            return

        is_new = not scalar(conn, _HAS_KEPT, host=host)
        # Witnesses speak only for a page that turned bad before them.
        heard_from = max([since, *sorted(visit.at for visit in visits)[-_FEWEST_WITNESSES:][:1]])
        kept, leaving, recalled = list[int](), list[int](), list[int]()
        for suspect in doubted:
            if suspect.url_id not in bad:
                leaving.append(suspect.url_id)
            elif suspect.url.partition("://")[2].startswith(folders):
                is_overdue = now - suspect.since > timedelta(seconds=KEEP_SECONDS)
                (leaving if is_overdue else kept).append(suspect.url_id)
            elif (suspect.doubted_at or since) <= heard_from or not visits:
                (recalled if _may_be_a_slip(suspect) else leaving).append(suspect.url_id)
        self.stored += let_go(conn, leaving)
        call_first(conn, recalled)
        if kept:
            self._keep(host, kept)
        if kept and is_new:
            is_locked = any(suspect.is_restricted for suspect in bad.values())
            self._look_further(host, first.site_id, since, folders if is_locked else ())

    def _keep(self, host: str, url_ids: list[int]) -> None:
        self._troubled.add(host)
        run(
            self._conn,
            """WITH kept AS (
                   UPDATE suspects SET is_kept = true, doubted_at = NULL
                   WHERE url_id = ANY(%(ids)s) RETURNING url_id)
               UPDATE urls SET next_fetch_at = now() + make_interval(secs => %(seconds)s)
               WHERE id IN (SELECT url_id FROM kept)""",
            ids=numbers(url_ids),
            seconds=RETRY_SECONDS,
        )

    def _look_further(
        self, host: str, site_id: int, since: datetime, locked: Sequence[str]
    ) -> None:
        """Revisit the start pages, and all that a lock may have closed to the public."""
        make_due(
            self._conn,
            f"""u.state IN {STORED} AND u.fetched_at < %(since)s
                AND NOT EXISTS (SELECT FROM suspects WHERE url_id = u.id)
                AND (u.depth = 0 AND u.site_id = %(site)s
                     OR substr(u.url, strpos(u.url, '://') + 3) ^@ ANY(%(locked)s::text[]))""",
            site=site_id,
            since=since,
            locked=list(locked),
        )


def _may_be_a_slip(suspect: _Suspect) -> bool:
    """Tell whether one answer, which no publisher meant, is all that would cost it its page."""
    is_meant = suspect.reason in (Reason.NOINDEX, Reason.ROBOTS)
    return suspect.seen_at == suspect.doubted_at and not is_meant and not suspect.has_failed


def _bad_ones(suspects: Sequence[_Suspect]) -> dict[int, _Suspect]:
    """A page that has moved or been rewritten is bad only if another now says the same."""
    counts = Counter(each for suspect in suspects for each in set(suspect.signatures or ()))
    return {
        suspect.url_id: suspect
        for suspect in suspects
        if suspect.signatures is None or any(counts[each] > 1 for each in suspect.signatures)
    }


def _troubled_folders(bad: Sequence[_Suspect], good: Sequence[str]) -> tuple[str, ...]:
    """Return the folders, as `host/path/`, in which many of the visited pages have turned bad."""
    ways = defaultdict[str, Counter[str]](Counter)
    for suspect in bad:
        for folder in _folders(suspect.url):
            ways[folder][suspect.reason] += 1
    healthy = Counter(folder for url in good for folder in _folders(url))
    return tuple(
        folder
        for folder, counts in ways.items()
        if _is_pattern(counts, healthy[folder], is_host=folder.count("/") == 1)
    )


def _is_pattern(ways: Counter[str], good: int, *, is_host: bool) -> bool:
    bad, alike = ways.total(), max(ways.values())
    is_nearly_all = bad >= (3 if good else 2) and bad >= 2 * good
    return (alike >= MANY and 4 * alike >= bad + good) or (is_host and is_nearly_all)


def _folders(url: str) -> Iterator[str]:
    path = url.partition("://")[2].partition("?")[0]
    return (path[: at + 1] for at, character in enumerate(path) if character == "/")
