"""The queue of pictures that wait for OCR, and the texts that it has read."""

from collections.abc import Collection
from importlib.util import find_spec
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.store.jobs import Job, request_job
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import numbers, run, scalar

# An image file is worth reading only while a page shows it.
_WAITING = """
    FROM pictures p JOIN urls u ON u.id = p.url_id
    WHERE NOT EXISTS (SELECT FROM picture_texts WHERE digest = p.digest)
      AND (u.state <> 'skipped' OR u.reason = 'no text'
           OR EXISTS (SELECT FROM shown_pictures WHERE url = u.url))"""


class WaitingPicture(NamedTuple):
    url_id: int
    url: str
    position: int
    digest: bytes


def is_ocr_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def request_ocr(conn: Connection) -> None:
    """Have the resident worker read the pictures that wait, if it can."""
    if is_ocr_installed():
        request_job(conn, Job.OCR)


def count_waiting_pictures(conn: Connection) -> int:
    return int(scalar(conn, f"SELECT count(DISTINCT p.digest) {_WAITING}"))


def count_unreadable_pictures(conn: Connection) -> int:
    query = "SELECT count(DISTINCT digest) FROM pictures JOIN picture_texts USING (digest)"
    return int(scalar(conn, f"{query} WHERE text IS NULL"))


def next_picture(conn: Connection) -> WaitingPicture | None:
    """Every document's first picture comes before any later one, and the newest document first."""
    rows = run(
        conn,
        f"""SELECT p.url_id, u.url, p.position, p.digest {_WAITING}
            ORDER BY p.position > 0, p.url_id DESC, p.position LIMIT 1""",
    )
    if not rows:
        return None
    return WaitingPicture(rows[0].url_id, rows[0].url, rows[0].position, bytes(rows[0].digest))


def store_picture_text(conn: Connection, digest: bytes, text: str | None) -> None:
    """Keep the text, and have its files indexed again. The caller holds the writers' lock."""
    holders = run(conn, "SELECT url_id FROM pictures WHERE digest = %(digest)s", digest=digest)
    if holders:  # else it was taken down while it was being read
        statement = "INSERT INTO picture_texts VALUES (%(digest)s, %(text)s) ON CONFLICT DO NOTHING"
        run(conn, statement, digest=digest, text=text)
    if text:
        add_to_backlog(conn, [holder.url_id for holder in holders])


def retry_unreadable_pictures(conn: Connection) -> None:
    run(conn, "DELETE FROM picture_texts WHERE text IS NULL")


def reindex_pages_that_show(conn: Connection, url_ids: Collection[int]) -> None:
    """Call when these URLs, of which some may be pictures, change, go or turn internal."""
    pages = run(
        conn,
        "SELECT s.url_id FROM shown_pictures s JOIN urls u USING (url) WHERE u.id = ANY(%(ids)s)",
        ids=numbers(url_ids),
    )
    if pages:
        add_to_backlog(conn, {page.url_id for page in pages})
