"""Take pages out of the index."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection

from indexer.index.segments import kill_entries, next_generation
from indexer.indexing.boilerplate.owners import release
from indexer.indexing.columns import forget_columns
from indexer.store.attachments import reindex_attachments
from indexer.store.copy import delete_rows
from indexer.store.pictures import reindex_pages_that_show
from indexer.store.raw_pages import add_to_backlog
from indexer.store.schema.crawl import raw_pages
from indexer.store.schema.index import backlog, page_links, page_ranks, page_words
from indexer.store.sql import numbers, run

_FEW_PAGES = 200


def forget_word_counts(conn: Connection, url_ids: Collection[int]) -> None:
    """Have SQL count afresh the pages of these pages' words, or of all words if that is quicker."""
    if len(url_ids) > _FEW_PAGES:
        run(conn, "DELETE FROM word_counts")
    elif url_ids:
        run(
            conn,
            """DELETE FROM word_counts WHERE term IN (
                   SELECT unnest(string_to_array(words, ' ')) FROM page_words
                   WHERE url_id = ANY(%(ids)s))""",
            ids=numbers(url_ids),
        )


def retire_versions(conn: Connection, url_ids: Collection[int]) -> dict[int, int]:
    """Unpublish what these URLs last held. Return the digest of each that was a page."""
    ids = numbers(url_ids)
    statement = (
        "DELETE FROM page_entries WHERE url_id = ANY(%(ids)s) RETURNING url_id, entry, digest"
    )
    pages = run(conn, statement, ids=ids)
    copies = run(conn, "DELETE FROM copies WHERE url_id = ANY(%(ids)s) RETURNING entry", ids=ids)
    kill_entries(conn, [row[1] for row in pages] + [row[0] for row in copies])
    digests = {url_id: digest for url_id, _, digest in pages}
    forget_word_counts(conn, digests)
    delete_rows(conn, page_words, url_ids)
    if digests:
        run(
            conn,
            """UPDATE page_origins SET generation = 0 WHERE generation > 0
               AND EXISTS (SELECT FROM unnest(sources) id WHERE id = ANY(%(ids)s))""",
            ids=numbers(digests),
        )
    return digests


def retire_anchors(conn: Connection, url_ids: Collection[int]) -> None:
    statement = "DELETE FROM page_anchors WHERE url_id = ANY(%(ids)s) RETURNING entry"
    kill_entries(conn, [entry for (entry,) in run(conn, statement, ids=numbers(url_ids))])


def forget_pages(
    conn: Connection, url_ids: Collection[int], generation: int, scopes: Iterable[str] = ()
) -> None:
    """Clear what outlasts a page's versions, once a URL has no searchable page."""
    query = "SELECT url_id FROM link_results WHERE carrier_id = ANY(%(ids)s)"
    drop_link_results(conn, [row.url_id for row in run(conn, query, ids=numbers(url_ids))])
    release(conn, url_ids, scopes)
    retire_anchors(conn, url_ids)
    delete_rows(conn, page_ranks, url_ids)
    forget_columns(conn, url_ids, generation)
    # Searchers learn of changed rows, not of deleted ones, and the URL may return.
    run(
        conn,
        """UPDATE page_origins
           SET generation = %(generation)s, original_id = url_id, originality = 1, sources = '{}'
           WHERE url_id = ANY(%(ids)s)""",
        ids=numbers(url_ids),
        generation=generation,
    )


def drop_link_results(conn: Connection, url_ids: Collection[int]) -> None:
    if url_ids:
        drop_pages(conn, url_ids)
        run(conn, "DELETE FROM urls WHERE id = ANY(%(ids)s)", ids=numbers(url_ids))


def promote_copies(conn: Connection, digests: Iterable[int]) -> None:
    """Have the copies of texts that no page holds any more indexed in their own right."""
    orphans = run(
        conn,
        """SELECT url_id FROM copies c WHERE digest = ANY(%(digests)s)
           AND NOT EXISTS (SELECT FROM page_entries WHERE digest = c.digest)""",
        digests=numbers(digests),
    )
    add_to_backlog(conn, [url_id for (url_id,) in orphans])


def note_changes(conn: Connection, pages: int, *, links: bool) -> None:
    run(
        conn,
        """UPDATE index_state SET words_changed = words_changed + %(pages)s,
           links_changed = CASE WHEN %(links)s THEN generation ELSE links_changed END""",
        pages=pages,
        links=links,
    )


def drop_pages(conn: Connection, url_ids: Collection[int]) -> None:
    """Erase the stored bytes of these URLs and all that came of them.

    Their rows in `urls` are the caller's to change. The caller holds the writers' lock.
    """
    statement = "SELECT url_id FROM raw_pages WHERE url_id = ANY(%(ids)s)"
    stored = [url_id for (url_id,) in run(conn, statement, ids=numbers(url_ids))]
    if not stored:
        return
    for table in (raw_pages, backlog, page_links):
        delete_rows(conn, table, stored)
    reindex_pages_that_show(conn, stored)
    reindex_attachments(conn, stored)
    digests = retire_versions(conn, stored)
    forget_pages(conn, stored, next_generation(conn))
    promote_copies(conn, digests.values())
    note_changes(conn, len(stored), links=True)
