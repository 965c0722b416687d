"""Store and index pages that were not crawled, and read all stored pages back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from indexer.admin.warc_jsonl import Page, page_of_record
from indexer.base.reasons import Reason, State
from indexer.indexing.batch.backlog import BATCH_BYTES, BATCH_PAGES
from indexer.indexing.run import Progress, catch_up, index_batches
from indexer.ledger.scope import Scope
from indexer.ledger.takedowns import Takedowns
from indexer.store.copy import consistent_read, copy_rows, numbers, run
from indexer.store.database import Database
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import Fetched, load_pages, store_pages
from indexer.store.schema.crawl import urls

_PAGES_READ_AT_ONCE = 100


@dataclass
class Tally:
    changed: int = 0  # new, or different from what was stored
    unchanged: int = 0
    taken_down: list[str] = field(default_factory=list)


def _batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    batch, size = [], 0
    for page in pages:
        batch.append(page)
        size += len(page.body.content)
        if size >= BATCH_BYTES or len(batch) == BATCH_PAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _store(conn: Connection, batch: Sequence[Page], tally: Tally) -> list[int]:
    lock_writers(conn)
    takedowns, scope = Takedowns.load(conn), Scope.load(conn)
    pages = {page.body.url: page for page in batch}
    for url in [url for url in pages if takedowns.covers(url)]:
        tally.taken_down.append(pages.pop(url).body.url)
    query = "SELECT url, id FROM unnest(string_to_array(%(urls)s, ' ')) url JOIN urls USING (url)"
    known = dict(run(conn, query, urls=" ".join(pages)))
    new = [url for url in pages if url not in known]
    query = "SELECT nextval('urls_id_seq') FROM generate_series(1, %(count)s)"
    ids = known | {
        url: id_ for url, (id_,) in zip(new, run(conn, query, count=len(new)), strict=True)
    }
    rows = (
        (ids[url], url, site and site.id, State.INDEXED, Reason.STORED, pages[url].fetched_at)
        for url, site in zip(new, map(scope.site_of, new), strict=True)
    )
    copy_rows(conn, urls, ["id", "url", "site_id", "state", "reason", "fetched_at"], rows)

    changed = store_pages(conn, [Fetched(ids[url], *page) for url, page in pages.items()])
    run(  # a later crawl must not take the stored bytes for what it last fetched
        conn,
        """UPDATE urls u SET etag = NULL, last_modified = NULL, body_digest = NULL,
                  redirect_to = NULL, fetched_at = r.fetched_at
           FROM raw_pages r WHERE r.url_id = u.id AND u.id = ANY(%(ids)s)""",
        ids=numbers(changed.keys() & known.values()),
    )
    tally.changed += len(changed)
    tally.unchanged += len(pages) - len(changed)
    return list(changed)


def import_pages(
    database: Database, pages: Iterable[Page], progress: Progress | None = None
) -> Tally:
    """Store the pages and make them searchable. Of two with one address, the later stays."""
    tally = Tally()

    def stored() -> Iterator[list[int]]:
        for batch in _batches(pages):
            with database.engine.begin() as conn:
                changed = _store(conn, batch, tally)
            if changed:
                yield changed

    index_batches(database, stored(), progress)
    catch_up(database)
    return tally


def import_records(database: Database, records: Iterable[object]) -> Tally:
    return import_pages(database, map(page_of_record, records))


def stored_pages(database: Database) -> Iterator[Page]:
    """Yield every stored page, as of one moment, in the order of discovery."""
    with consistent_read(database.engine) as conn:
        last = 0
        query = "SELECT url_id FROM raw_pages WHERE url_id > %(last)s ORDER BY 1 LIMIT %(limit)s"
        while ids := [id_ for (id_,) in run(conn, query, last=last, limit=_PAGES_READ_AT_ONCE)]:
            yield from (Page(body, at) for _, body, at in load_pages(conn, ids))
            last = ids[-1]
