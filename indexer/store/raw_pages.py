"""Raw pages, and the backlog of those that wait to be indexed."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import zstandard
from sqlalchemy import Connection
from xxhash import xxh3_64_intdigest

from indexer.extract.model.document import RawPage
from indexer.store.copy import copy_rows, delete_rows, numbers, run
from indexer.store.schema.crawl import raw_pages


class Fetched(NamedTuple):
    url_id: int
    body: RawPage
    fetched_at: datetime


def digest_of(body: RawPage) -> int:
    headers = xxh3_64_intdigest(f"{body.content_type}\n{body.disposition}\n{body.robots}".encode())
    return xxh3_64_intdigest(body.content, headers) >> 1


def store_pages(conn: Connection, pages: Sequence[Fetched]) -> dict[int, int]:
    """Store the pages that are new or changed, and put them in the backlog.

    Returns the raw page's id for each of those, by URL id. The caller holds the writers' lock.
    """
    latest = {page.url_id: (page, digest_of(page.body)) for page in pages}
    query = "SELECT url_id, digest FROM raw_pages WHERE url_id = ANY(%(ids)s)"
    stored = dict(run(conn, query, ids=numbers(latest)))
    changed = {id_: pair for id_, pair in latest.items() if stored.get(id_) != pair[1]}
    if not changed:
        return {}
    if replaced := changed.keys() & stored.keys():
        delete_rows(conn, raw_pages, replaced)
    compress = zstandard.ZstdCompressor(level=1).compress
    columns = "url_id fetched_at digest size body url content_type disposition robots anchor"
    rows = (
        (id_, at, digest, len(body.content), compress(body.content), body.url, *body[2:])
        for (id_, body, at), digest in changed.values()
    )
    copy_rows(conn, raw_pages, columns.split(), rows)
    add_to_backlog(conn, changed)
    query = "SELECT url_id, id FROM raw_pages WHERE url_id = ANY(%(ids)s)"
    return dict(run(conn, query, ids=numbers(changed)))


def load_pages(conn: Connection, url_ids: Iterable[int]) -> list[Fetched]:
    rows = run(
        conn,
        """SELECT url_id, fetched_at, body, url, content_type, disposition, robots, anchor
           FROM raw_pages WHERE url_id = ANY(%(ids)s) ORDER BY url_id""",
        ids=numbers(url_ids),
    )
    decompress = zstandard.ZstdDecompressor().decompress
    return [
        Fetched(url_id, RawPage(url, decompress(body), *headers), at)
        for url_id, at, body, url, *headers in rows
    ]


def load_page(conn: Connection, url_id: int) -> Fetched | None:
    return next(iter(load_pages(conn, [url_id])), None)


def add_to_backlog(conn: Connection, url_ids: Iterable[int]) -> None:
    """Have these pages indexed again. A new ticket voids any indexing of them now under way."""
    run(
        conn,
        """INSERT INTO backlog SELECT url_id, txid_current() FROM raw_pages
           WHERE url_id = ANY(%(ids)s)
           ON CONFLICT (url_id) DO UPDATE SET ticket = excluded.ticket""",
        ids=numbers(url_ids),
    )
