"""Raw pages, and the backlog of those that wait to be indexed."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import zstandard
from sqlalchemy import Connection
from xxhash import xxh3_64_intdigest

from indexer.extract.model.document import RawPage
from indexer.store.copy import copy_rows, delete_rows
from indexer.store.schema.crawl import raw_pages
from indexer.store.sql import numbers, run


class Origin(StrEnum):
    CRAWL = "crawl"
    IMPORT = "import"  # outlasts a crawl that cannot see the page
    PUSH = "push"  # no crawl replaces or removes it
    LINK = "link"  # made from a link on another page


class Fetched(NamedTuple):
    url_id: int
    body: RawPage
    fetched_at: datetime


def digest_of(body: RawPage) -> int:
    headers = xxh3_64_intdigest(f"{body.content_type}\n{body.disposition}\n{body.robots}".encode())
    return xxh3_64_intdigest(body.content, headers) >> 1


def store_pages(
    conn: Connection, pages: Sequence[Fetched], origin: Origin = Origin.IMPORT
) -> dict[int, int]:
    """Store the pages that are new or changed, and put them in the backlog.

    Returns the raw page's id for each of those, by URL id. The caller holds the writers' lock.
    """
    latest = {page.url_id: (page, digest_of(page.body)) for page in pages}
    query = "SELECT url_id, digest, origin FROM raw_pages WHERE url_id = ANY(%(ids)s)"
    changed, replaced, adopted = dict(latest), list[int](), list[int]()
    for stored in run(conn, query, ids=numbers(latest)):
        if (stored.origin, origin) == (Origin.PUSH, Origin.CRAWL):
            del changed[stored.url_id]
        elif stored.digest != latest[stored.url_id][1]:
            replaced.append(stored.url_id)
        else:
            del changed[stored.url_id]
            if origin not in (stored.origin, Origin.IMPORT):
                adopted.append(stored.url_id)
    if adopted:
        statement = "UPDATE raw_pages SET origin = %(origin)s WHERE url_id = ANY(%(ids)s)"
        run(conn, statement, origin=origin, ids=numbers(adopted))
    if not changed:
        return {}
    if replaced:
        delete_rows(conn, raw_pages, replaced)
    compress = zstandard.ZstdCompressor(level=1).compress
    columns = "url_id origin fetched_at digest size body url content_type disposition robots anchor"
    rows = (
        (id_, origin, at, digest, len(body.content), compress(body.content), body.url, *body[2:])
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
