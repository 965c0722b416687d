"""Gives pages the text that OCR has read in their pictures, and queues the pictures that wait."""

from collections.abc import Sequence

from sqlalchemy import Connection

from indexer.base.reasons import Reason
from indexer.extract.model.pictures import NO_PAGE
from indexer.extract.recognized import with_recognized_text
from indexer.indexing.batch.pending import PendingPage
from indexer.indexing.deletes import drop_pages
from indexer.ledger.policy import Policy
from indexer.store.locks import lock_writers
from indexer.store.pictures import reindex_pages_that_show, request_ocr
from indexer.store.raw_pages import add_to_backlog
from indexer.store.schema.pictures import pictures, shown_pictures
from indexer.store.sql import numbers, run


def add_recognized_text(conn: Connection, pages: Sequence[PendingPage], policy: Policy) -> None:
    for page in filter(_takes_text, pages):
        if texts := _texts(conn, page, policy):
            page.parsed = with_recognized_text(page.parsed, page.url, texts)
            page.recognized, page.barred = texts, None


def record_pictures(conn: Connection, pages: Sequence[PendingPage], policy: Policy) -> None:
    """Call as the pages are published, with the writers' lock."""
    ids = numbers(page.url_id for page in pages)
    run(
        conn,
        """DELETE FROM pictures WHERE url_id = ANY(%(ids)s);
           DELETE FROM shown_pictures WHERE url_id = ANY(%(ids)s)""",
        ids=ids,
    )
    reindex_pages_that_show(conn, [page.url_id for page in pages])
    holders = [page for page in pages if _takes_text(page) or page.barred is Reason.PICTURE]
    for page in holders:
        digests = enumerate(digest for digest, _ in page.parsed.picture_digests)
        if rows := [{"url_id": page.url_id, "position": n, "digest": each} for n, each in digests]:
            conn.execute(pictures.insert(), rows)
        if rows := [{"url_id": page.url_id, "url": url} for url in page.parsed.picture_urls]:
            conn.execute(shown_pictures.insert(), rows)
    # OCR may have read one since the page was given its text.
    takers = filter(_takes_text, holders)
    if stale := [
        page.url_id for page in takers if _texts(conn, page, policy) != list(page.recognized)
    ]:
        add_to_backlog(conn, stale)
    if holders:
        request_ocr(conn)


def erase_unused_pictures(conn: Connection) -> None:
    """Erase the image files that no page shows any more, and the texts of erased pictures.

    A page in the backlog may be about to claim a file. So while there is a backlog, a file goes
    only if the page that led to it has been erased.
    """
    lock_writers(conn)
    unused = run(
        conn,
        """SELECT u.id FROM urls u JOIN raw_pages r ON r.url_id = u.id
           WHERE u.found_by = 'picture' AND u.reason = %(reason)s
             AND NOT EXISTS (SELECT FROM shown_pictures WHERE url = u.url)
             AND (NOT EXISTS (SELECT FROM backlog) OR NOT EXISTS (
                 SELECT FROM urls s JOIN raw_pages ON url_id = s.id WHERE s.url = u.referrer))""",
        reason=Reason.PICTURE.value,
    )
    drop_pages(conn, ids := [row.id for row in unused])
    run(
        conn,
        """DELETE FROM frontier WHERE url_id = ANY(%(ids)s);
           UPDATE urls SET reason = %(reason)s, next_fetch_at = NULL, fetched_at = NULL,
               etag = NULL, last_modified = NULL, body_digest = NULL WHERE id = ANY(%(ids)s);
           DELETE FROM picture_texts t
           WHERE NOT EXISTS (SELECT FROM pictures WHERE digest = t.digest)""",
        ids=numbers(ids),
        reason=Reason.UNSUPPORTED.value,
    )


def _takes_text(page: PendingPage) -> bool:
    has_pictures = page.parsed.picture_digests or page.parsed.picture_urls
    return bool(has_pictures) and page.barred in (None, Reason.NO_TEXT)


def _texts(conn: Connection, page: PendingPage, policy: Policy) -> list[tuple[int, str]]:
    """Return the page number and the text of each of a page's pictures that has been read."""
    pages = dict(page.parsed.picture_digests)
    own = run(
        conn,
        """SELECT digest, text FROM unnest(%(digests)s::bytea[]) WITH ORDINALITY AS p (digest, n)
           JOIN picture_texts USING (digest) WHERE text <> '' ORDER BY n""",
        digests=list(pages),
    )
    shown = run(
        conn,
        """SELECT url, text FROM unnest(%(urls)s::text[]) WITH ORDINALITY AS s (url, n)
           JOIN urls u USING (url) JOIN pictures p ON p.url_id = u.id
           JOIN picture_texts t ON t.digest = p.digest
           WHERE text <> '' AND u.reason = %(reason)s ORDER BY n""",
        urls=page.parsed.picture_urls,
        reason=Reason.PICTURE.value,
    )
    return [(pages[bytes(row.digest)], row.text) for row in own] + [
        (NO_PAGE, row.text) for row in shown if policy.may_quote(row.url, page.url, page.site_id)
    ]
