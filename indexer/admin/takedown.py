"""Take pages down for good, with their equal copies."""

from typing import NamedTuple

from sqlalchemy import Connection, delete

from indexer.admin.rescope import skip
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.base.urls import parse_address
from indexer.indexing.run import catch_up
from indexer.ledger.frontier import make_due
from indexer.ledger.scope import Refusal
from indexer.ledger.takedowns import Takedowns, without_scheme
from indexer.store.copy import numbers, run
from indexer.store.database import Database
from indexer.store.locks import lock_writers
from indexer.store.schema.index import takedowns


class Removal(NamedTuple):
    removed: list[str]
    attachments: list[str]  # documents that the removed pages linked to, still searchable
    near_copies: list[str]  # also still searchable


def _in_both_schemes(url: str) -> list[str]:
    return [scheme + without_scheme(url) for scheme in ("http", "https")]


def _rule(conn: Connection, typed: str) -> tuple[str, bool]:
    """Return the address, and whether it is a prefix: typed with a last `*` or `/`, or a folder."""
    typed = typed.strip()
    url = parse_address(typed.removesuffix("*"))
    if typed.endswith(("*", "/")):
        return url, True
    [(is_folder,)] = run(
        conn,
        """SELECT NOT EXISTS (SELECT FROM raw_pages WHERE url = ANY(%(urls)s))
              AND EXISTS (SELECT FROM urls, unnest(%(urls)s) rule
                          WHERE starts_with(url, rule || '/'))
              AND NOT EXISTS (SELECT FROM takedowns WHERE url = %(url)s)""",
        url=url,
        urls=_in_both_schemes(url),
    )
    return (f"{url}/", True) if is_folder else (url, False)


def _covered(conn: Connection, url: str, is_prefix: bool) -> list[int]:
    rows = run(
        conn,
        """SELECT id FROM urls, unnest(%(urls)s) rule
           WHERE CASE WHEN %(is_prefix)s THEN starts_with(url, rule) ELSE url = rule END""",
        urls=_in_both_schemes(url),
        is_prefix=is_prefix,
    )
    ids = [id_ for (id_,) in rows]
    if is_prefix:
        return ids
    # One address stands for the page that it redirects to.
    led_to = run(
        conn,
        """WITH RECURSIVE chain (id, redirect_to) AS (
               SELECT id, redirect_to FROM urls WHERE id = ANY(%(ids)s) AND state = 'redirected'
               UNION SELECT u.id, u.redirect_to FROM chain JOIN urls u ON u.url = chain.redirect_to)
           SELECT id FROM chain""",
        ids=numbers(ids),
    )
    return list({*ids, *(id_ for (id_,) in led_to)})


def _remaining(conn: Connection, ids: list[int]) -> tuple[list[str], list[str]]:
    attachments = run(
        conn,
        """SELECT DISTINCT p.url FROM links l JOIN urls u ON u.url = l.target_url
           JOIN page_entries p ON p.url_id = u.id
           WHERE l.source_id = ANY(%(ids)s) AND p.file_type <> 'html' AND u.id <> ALL(%(ids)s)
           ORDER BY 1""",
        ids=numbers(ids),
    )
    near_copies = run(
        conn,
        """WITH roots AS (SELECT unnest(%(ids)s::int[]) AS id
                          UNION SELECT original_id FROM page_origins WHERE url_id = ANY(%(ids)s))
           SELECT url FROM page_entries WHERE url_id <> ALL(%(ids)s) AND url_id IN (
               SELECT id FROM roots
               UNION SELECT url_id FROM page_origins JOIN roots ON original_id = roots.id)
           ORDER BY 1""",
        ids=numbers(ids),
    )
    return [url for (url,) in attachments], [url for (url,) in near_copies]


def take_down(database: Database, typed: str) -> Removal:
    """Erase the pages from every table and segment, and bar their addresses and their texts."""
    catch_up(database)  # a page that waits to be indexed may be an equal copy
    with database.engine.begin() as conn:
        lock_writers(conn)
        url, is_prefix = _rule(conn, typed)
        covered = _covered(conn, url, is_prefix)
        equal = run(
            conn,
            """WITH held AS (SELECT url_id, digest FROM page_entries
                             UNION ALL SELECT url_id, digest FROM copies)
               SELECT url_id, digest FROM held
               WHERE digest = ANY(ARRAY(SELECT digest FROM held WHERE url_id = ANY(%(ids)s)))""",
            ids=numbers(covered),
        )
        ids = list({*covered, *(url_id for url_id, _ in equal)})
        query = "SELECT url FROM raw_pages WHERE url_id = ANY(%(ids)s) ORDER BY 1"
        removed = [address for (address,) in run(conn, query, ids=numbers(ids))]
        removal = Removal(removed, *_remaining(conn, ids))
        run(
            conn,
            """INSERT INTO takedowns AS t (url, is_prefix, copies, digests)
               VALUES (%(url)s, %(is_prefix)s, %(copies)s::text[], %(digests)s)
               ON CONFLICT (url) DO UPDATE SET is_prefix = t.is_prefix OR excluded.is_prefix,
                                               copies = t.copies || excluded.copies,
                                               digests = t.digests || excluded.digests""",
            url=url,
            is_prefix=is_prefix,
            copies=[address for address in removed if not (is_prefix and address.startswith(url))],
            digests=numbers({digest for _, digest in equal}),
        )
        skip(conn, dict.fromkeys(ids, Refusal(Reason.TAKEN_DOWN, url)))
    catch_up(database, thorough=True)
    return removal


def lift_takedown(database: Database, typed: str) -> None:
    """Let the next crawl or import bring the pages back."""
    with database.engine.begin() as conn:
        lock_writers(conn)
        url, _ = _rule(conn, typed)
        if not conn.execute(delete(takedowns).where(takedowns.c.url == url)).rowcount:
            raise ZhusouError(f"{url} has not been taken down")
        others = Takedowns.load(conn)
        barred = run(
            conn, "SELECT id, url FROM urls WHERE reason = %(r)s", r=Reason.TAKEN_DOWN.value
        )
        freed = [id_ for id_, address in barred if not others.covers(address)]
        run(
            conn,
            """UPDATE urls SET state = 'queued', reason = %(reason)s, detail = NULL
               WHERE id = ANY(%(ids)s) AND depth IS NOT NULL;
               DELETE FROM urls WHERE id = ANY(%(ids)s) AND depth IS NULL""",
            reason=Reason.WAITING.value,
            ids=numbers(freed),
        )
        make_due(conn, "u.id = ANY (:ids)", ids=freed)
