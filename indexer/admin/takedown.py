"""Take pages down for good, with their equal copies."""

from typing import NamedTuple

from sqlalchemy import Connection

from indexer.admin.rescope import erase_barred_links, reopen, skip
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.base.urls import parse_url, readable
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Refusal
from indexer.ledger.takedowns import Takedowns, without_scheme
from indexer.store.jobs import Job, request_job
from indexer.store.locks import lock_writers
from indexer.store.sql import numbers, run, scalar


class Target(NamedTuple):
    url: str
    is_prefix: bool


class Removal(NamedTuple):
    removed: list[str]
    attachments: list[str]  # documents that the removed pages linked to, still searchable
    near_copies: list[str]  # also still searchable
    below: int  # pages that remain in the folder whose own page this was


def parse_target(conn: Connection, typed: str, *, prefers_page: bool = False) -> Target:
    """Read a URL, or a prefix: one that ends in `*` or `/`, or a folder that is no stored page.

    With `prefers_page`, a stored page is only itself even if its URL ends in `/`.
    """
    typed = typed.strip()
    url = parse_url(typed.removesuffix("*"))
    if typed.endswith("*") or (typed.endswith("/") and not prefers_page):
        return Target(url, True)
    is_page = scalar(
        conn,
        """SELECT EXISTS (SELECT FROM raw_pages WHERE url = ANY(%(urls)s))
               OR EXISTS (SELECT FROM takedowns WHERE url = ANY(%(urls)s) AND NOT is_prefix)""",
        urls=_in_both_schemes(url),
    )
    folder = Target(url.removesuffix("/") + "/", True)
    is_folder = not is_page and (typed.endswith("/") or _covered(conn, folder))
    return folder if is_folder else Target(url, False)


def take_down(conn: Connection, target: Target) -> Removal:
    """Erase the pages, and bar their URLs and texts. A purge then clears the segments of them."""
    lock_writers(conn)
    covered = _covered(conn, target)
    equal = run(
        conn,
        """WITH held AS (SELECT url_id, digest FROM page_entries
                         UNION ALL SELECT url_id, digest FROM copies)
           SELECT url_id, digest FROM held
           WHERE digest = ANY(ARRAY(SELECT digest FROM held WHERE url_id = ANY(%(ids)s)))""",
        ids=numbers(covered),
    )
    ids = list({*covered, *(row.url_id for row in equal)})
    removed = _urls(conn, "SELECT url FROM raw_pages WHERE url_id = ANY(%(ids)s)", ids)
    attachments, near_copies = _urls(conn, _ATTACHMENTS, ids), _urls(conn, _NEAR_COPIES, ids)
    run(
        conn,
        """INSERT INTO takedowns AS t (url, is_prefix, copies, digests)
           VALUES (%(url)s, %(is_prefix)s, %(copies)s::text[], %(digests)s)
           ON CONFLICT (url) DO UPDATE SET is_prefix = t.is_prefix OR excluded.is_prefix,
                                           copies = t.copies || excluded.copies,
                                           digests = t.digests || excluded.digests""",
        url=target.url,
        is_prefix=target.is_prefix,
        copies=[url for url in removed if not (target.is_prefix and url.startswith(target.url))],
        digests=numbers({row.digest for row in equal}),
    )
    skip(conn, dict.fromkeys(ids, Refusal(Reason.TAKEN_DOWN, target.url)))
    run(conn, "UPDATE urls SET anchor = '' WHERE referrer = ANY(%(urls)s)", urls=removed)
    removed += erase_barred_links(conn, Policy.load(conn))
    request_job(conn, Job.PURGE)
    below = _covered(conn, Target(target.url, True)) if target.url.endswith("/") else []
    remaining = _urls(conn, "SELECT url FROM raw_pages WHERE url_id = ANY(%(ids)s)", below)
    return Removal(removed, attachments, near_copies, len(remaining))


def lift_takedown(conn: Connection, typed: str) -> None:
    """Let the next crawl or import bring the pages back."""
    lock_writers(conn)
    url = parse_url(typed.strip().removesuffix("*"))
    statement = "DELETE FROM takedowns WHERE url = ANY(%(urls)s) RETURNING url"
    if not any(run(conn, statement, urls=_in_both_schemes(one)) for one in (url, f"{url}/")):
        raise ZhusouError("%(url)s has not been taken down", url=readable(url))
    others = Takedowns.load(conn)
    barred = run(conn, "SELECT id, url FROM urls WHERE reason = %(why)s", why=Reason.TAKEN_DOWN)
    reopen(conn, [row.id for row in barred if not others.covers(row.url)])


def _in_both_schemes(url: str) -> list[str]:
    return [scheme + without_scheme(url) for scheme in ("http", "https")]


def _covered(conn: Connection, target: Target) -> list[int]:
    """One URL stands for the page that it redirects to as well."""
    rows = run(
        conn,
        """WITH RECURSIVE chain AS (
               SELECT id, state, redirect_to FROM urls, unnest(%(urls)s) rule
               WHERE CASE WHEN %(is_prefix)s THEN starts_with(url, rule) ELSE url = rule END
                 AND kind <> 'link'
               UNION SELECT u.id, u.state, u.redirect_to
               FROM chain JOIN urls u ON u.url = chain.redirect_to
               WHERE chain.state = 'redirected' AND NOT %(is_prefix)s)
           SELECT id FROM chain""",
        urls=_in_both_schemes(target.url),
        is_prefix=target.is_prefix,
    )
    return [row.id for row in rows]


def _urls(conn: Connection, query: str, ids: list[int]) -> list[str]:
    return sorted(row.url for row in run(conn, query, ids=numbers(ids)))


_ATTACHMENTS = """
    SELECT DISTINCT p.url FROM links l JOIN urls u ON u.url = l.target_url
    JOIN page_entries p ON p.url_id = u.id
    WHERE l.source_id = ANY(%(ids)s) AND p.file_type <> 'html' AND u.id <> ALL(%(ids)s)"""
_NEAR_COPIES = """
    WITH roots AS (SELECT unnest(%(ids)s::int[]) AS id
                   UNION SELECT original_id FROM page_origins WHERE url_id = ANY(%(ids)s))
    SELECT url FROM page_entries WHERE url_id <> ALL(%(ids)s) AND file_type <> 'link'
    AND url_id IN (
        SELECT id FROM roots
        UNION SELECT url_id FROM page_origins JOIN roots ON original_id = roots.id)"""
