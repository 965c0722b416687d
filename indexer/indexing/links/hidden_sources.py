"""Keep the words of a hidden page's links off the pages that they lead to."""

from collections.abc import Callable, Collection

from sqlalchemy import Connection

from indexer.index.segments import next_generation
from indexer.indexing.deletes import retire_anchors
from indexer.ledger.policy import Policy
from indexer.store.attachments import reindex_attachments
from indexer.store.locks import lock_writers
from indexer.store.pictures import reindex_pages_that_show
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import numbers, run


def withdraw_links(
    conn: Connection,
    source_ids: Collection[int],
    is_spared: Callable[[str, int | None], bool] | None,
) -> None:
    """Take back what pages say of others, as they are about to be erased or have turned internal.

    The pages that they link to match by no anchor text until the links are next ranked. Those that
    they may have given a title go to the backlog. The caller holds the writers' lock.
    """
    reindex_pages_that_show(conn, source_ids)
    reindex_attachments(conn, source_ids)
    rows = run(
        conn,
        r"""SELECT id, url, site_id, false AS may_be_titled FROM urls WHERE url IN (
                SELECT string_to_table(targets, E'\n') FROM page_links WHERE url_id = ANY(%(ids)s))
            UNION ALL SELECT id, url, site_id, true FROM urls
            WHERE anchor <> '' AND referrer IN (SELECT url FROM urls WHERE id = ANY(%(ids)s))""",
        ids=numbers(source_ids),
    )
    if targets := [row for row in rows if not (is_spared and is_spared(row.url, row.site_id))]:
        retire_anchors(conn, [target.id for target in targets])
        add_to_backlog(conn, [target.id for target in targets if target.may_be_titled])
        run(conn, "UPDATE index_state SET links_changed = %(at)s", at=next_generation(conn))


def forget_hidden_link_text(conn: Connection, policy: Policy, url_ids: Collection[int]) -> set[int]:
    """Erase the text of the link that led to each page, if it may not be shown there.

    It would be the title of a page that has none. Returns the pages that had such text.
    """
    pages = run(
        conn,
        """SELECT u.id, u.url, u.site_id, u.referrer FROM urls u JOIN raw_pages r ON r.url_id = u.id
           WHERE u.id = ANY(%(ids)s) AND r.url_id = ANY(%(ids)s)
             AND r.anchor <> '' AND u.referrer IS NOT NULL""",
        ids=numbers(url_ids),
    )
    hidden = {
        page.id for page in pages if not policy.may_quote(page.referrer, page.url, page.site_id)
    }
    if hidden:
        lock_writers(conn)
        run(
            conn,
            """UPDATE raw_pages SET anchor = '' WHERE url_id = ANY(%(ids)s);
               UPDATE urls SET anchor = '' WHERE id = ANY(%(ids)s)""",
            ids=numbers(hidden),
        )
    return hidden
