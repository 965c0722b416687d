"""Putting URLs on the frontier, the table of what is to be fetched now."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Connection

from indexer.base.reasons import Reason
from indexer.ledger.scope import Site
from indexer.store.sql import run, scalar

FIRST = 1e17
"""A priority above all others, in any order."""
AGAIN = 4 * FIRST
"""Marks a URL that was asked for while it was claimed: that visit may have come too early."""

STORED = "('indexed', 'duplicate')"
"""The states of a page that counts against a budget, as an SQL list."""


class Order(StrEnum):
    BEST = "best"
    BFS = "bfs"
    DFS = "dfs"


class UrlKind(StrEnum):
    PAGE = "page"
    ATTACHMENT = "attachment"  # outside its site's folder: kept only if it is a document
    SITEMAP = "sitemap"
    FEED = "feed"


# The priority of row `u` of urls when no link has just given it one. In the order `best`, a
# priority estimates PageRank; a page that changes often or lies near the start counts for more.
PRIORITY = f"""CASE
    WHEN u.depth = 0 THEN {FIRST}
    WHEN (SELECT crawl_order FROM crawl_control) = 'bfs' THEN -u.depth
    WHEN (SELECT crawl_order FROM crawl_control) = 'dfs' THEN u.depth
    ELSE coalesce((SELECT page_rank FROM page_ranks WHERE url_id = u.id), 0.2)
         * coalesce((SELECT 0.5 + originality / 2 FROM page_origins WHERE url_id = u.id), 1)
         * sqrt(86400.0 / coalesce(u.revisit_seconds, 86400)) / (1 + u.depth)
    END"""


def make_due(conn: Connection, condition: str, **values: Any) -> int:
    """Put the sites' URLs that meet an SQL condition on `u` on the frontier. Count them."""
    statement = f"""
        WITH due AS (
            INSERT INTO frontier (url_id, host, priority)
            SELECT u.id, split_part(u.url, '/', 3), {PRIORITY} FROM urls u
            WHERE ({condition}) AND u.site_id IS NOT NULL AND u.depth IS NOT NULL
              AND NOT EXISTS (SELECT FROM frontier WHERE url_id = u.id)
            ON CONFLICT DO NOTHING RETURNING 1)
        SELECT count(*) FROM due"""
    return int(scalar(conn, statement, **values))


def requeue(conn: Connection, condition: str, **values: Any) -> None:
    """Queue the skipped URLs that meet an SQL condition on `u`, as if they were new."""
    make_due(conn, condition, **values)
    statement = f"""UPDATE urls u SET state = 'queued', reason = %(waiting)s, detail = NULL
                    WHERE ({condition}) AND u.site_id IS NOT NULL"""
    run(conn, statement, waiting=Reason.WAITING, **values)


def shorten_waits(conn: Connection, site: Site) -> None:
    """Bring forward the visits that lie beyond a site's longest gap, unless a server asked."""
    run(
        conn,
        """UPDATE urls SET next_fetch_at = fetched_at + %(hours)s * interval '1 hour'
           WHERE site_id = %(site)s AND reason <> %(later)s
             AND next_fetch_at > fetched_at + %(hours)s * interval '1 hour'""",
        site=site.id,
        hours=site.revisit_hours,
        later=Reason.RETRY_AFTER,
    )


def queue_first(conn: Connection, url: str, site: Site, found_by: str, rested: int) -> None:
    """Queue a start or submitted URL ahead of the rest.

    One that was fetched well in the last `rested` seconds is left alone.
    """
    run(
        conn,
        """WITH row AS (
               INSERT INTO urls AS u (url, site_id, state, reason, depth, found_by)
               VALUES (%(url)s, %(site)s, 'queued', %(waiting)s, %(depth)s, %(found_by)s)
               ON CONFLICT (url) DO UPDATE
               SET site_id = %(site)s, depth = least(coalesce(u.depth, %(depth)s), %(deepest)s),
                   found_by = CASE WHEN %(depth)s = 0 THEN 'seed' ELSE u.found_by END
               RETURNING *)
           INSERT INTO frontier AS f (url_id, host, priority)
           SELECT id, split_part(url, '/', 3), %(first)s FROM row
           WHERE reason <> %(taken_down)s AND NOT (reason = %(later)s AND next_fetch_at > now())
             AND (fetched_at IS NULL OR next_fetch_at IS NULL OR %(rested)s = 0
                  OR fetched_at < now() - make_interval(secs => %(rested)s)
                  OR depth = 0 AND (failures > 0 OR state IN ('skipped', 'gone', 'failed')))
           ON CONFLICT (url_id) DO UPDATE SET priority = CASE
               WHEN f.worker IS NOT NULL AND %(rested)s = 0 THEN %(again)s ELSE %(first)s END""",
        again=AGAIN,
        url=url,
        site=site.id,
        depth=0 if url in site.starts else 1,
        deepest=0 if url in site.starts else site.max_depth,
        found_by=found_by,
        rested=rested,
        first=FIRST,
        waiting=Reason.WAITING,
        taken_down=Reason.TAKEN_DOWN,
        later=Reason.RETRY_AFTER,
    )
