"""Store and index pages that were not crawled, and read all stored pages back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection

from indexer.admin.page_files.rows import Page
from indexer.base.reasons import Reason, State
from indexer.indexing.batch.backlog import BATCH_BYTES, BATCH_PAGES
from indexer.indexing.run import Progress, catch_up, index_batches
from indexer.ledger.policy import Policy
from indexer.store.copy import copy_rows
from indexer.store.database import Database
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import Fetched, Origin, digest_of, load_pages, store_pages
from indexer.store.schema.crawl import urls
from indexer.store.sql import consistent_read, numbers, run

_PAGES_READ_AT_ONCE = 100


@dataclass
class Tally:
    changed: set[int] = field(default_factory=set)  # URL ids: new, or unlike what was stored
    unchanged: int = 0
    superseded: int = 0  # by a newer row or stored page with the same URL
    barred: dict[str, Reason] = field(default_factory=dict)  # by URL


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


def _allowed(policy: Policy, pages: Iterable[Page], tally: Tally) -> Iterator[Page]:
    for page in pages:
        if refusal := policy.barred(page.body.url):
            tally.barred[page.body.url] = refusal.reason
        else:
            yield page


def _newest(
    conn: Connection, given: Iterable[Page], tally: Tally
) -> tuple[dict[str, Page], dict[str, int]]:
    """Return the pages that nothing newer supersedes, and the ids that their URLs already have."""
    pages: dict[str, Page] = {}
    for page in given:
        rival = pages.get(page.body.url)
        tally.superseded += rival is not None
        if rival is None or page.fetched_at >= rival.fetched_at:
            pages[page.body.url] = page
    rows = run(
        conn,
        """SELECT u.url, u.id, r.digest, greatest(r.fetched_at, CASE
                      WHEN coalesce(u.http_status, 200) IN (200, 304) THEN u.fetched_at END) AS seen
           FROM unnest(string_to_array(%(urls)s, ' ')) url JOIN urls u USING (url)
           LEFT JOIN raw_pages r ON r.url_id = u.id""",
        urls=" ".join(pages),
    )
    now = datetime.now(UTC)
    for row in rows:
        page = pages[row.url]
        is_other = row.digest is not None and row.digest != digest_of(page.body)
        if is_other and page.fetched_at < row.seen <= now:
            del pages[row.url]
            tally.superseded += 1
    return pages, {row.url: row.id for row in rows if row.url in pages}


def store_batch(
    conn: Connection, batch: Sequence[Page], tally: Tally, origin: Origin = Origin.IMPORT
) -> list[int]:
    """Store the pages that no rule bars, and return the URL ids of the new and changed ones."""
    lock_writers(conn)
    policy = Policy.load(conn)
    pages, known = _newest(conn, _allowed(policy, batch, tally), tally)
    new = [url for url in pages if url not in known]
    query = "SELECT nextval('urls_id_seq') FROM generate_series(1, %(count)s)"
    ids = known | {
        url: id_ for url, (id_,) in zip(new, run(conn, query, count=len(new)), strict=True)
    }
    rows = (
        (ids[url], url, site and site.id, State.INDEXED, Reason.STORED, pages[url].fetched_at)
        for url, site in zip(new, map(policy.scope.site_of, new), strict=True)
    )
    copy_rows(conn, urls, ["id", "url", "site_id", "state", "reason", "fetched_at"], rows)

    changed = store_pages(conn, [Fetched(ids[url], *page) for url, page in pages.items()], origin)
    run(  # a later crawl must not take the stored bytes for what it last fetched
        conn,
        """UPDATE urls u SET etag = NULL, last_modified = NULL, body_digest = NULL,
                  redirect_to = NULL, fetched_at = r.fetched_at
           FROM raw_pages r WHERE r.url_id = u.id AND u.id = ANY(%(ids)s)""",
        ids=numbers(changed.keys() & known.values()),
    )
    unchanged = {id_: pages[url] for url, id_ in known.items() if id_ not in changed}
    run(
        conn,
        """UPDATE urls u SET fetched_at = greatest(u.fetched_at, seen.at)
           FROM unnest(%(ids)s::int[], %(times)s::timestamptz[]) seen (id, at)
           WHERE u.id = seen.id""",
        ids=numbers(unchanged),
        times=[page.fetched_at for page in unchanged.values()],
    )
    tally.superseded += len(changed.keys() & tally.changed)
    tally.changed |= changed.keys()
    tally.unchanged += len(unchanged)
    return list(changed)


def import_pages(
    database: Database, pages: Iterable[Page], progress: Progress | None = None
) -> Tally:
    """Store the pages and make them searchable. Of two with one URL, the newer stays."""
    tally = Tally()

    def stored() -> Iterator[list[int]]:
        for batch in _batches(pages):
            with database.engine.begin() as conn:
                changed = store_batch(conn, batch, tally)
            if changed:
                yield changed

    index_batches(database, stored(), progress, settles=True)
    catch_up(database)
    return tally


def stored_pages(database: Database) -> Iterator[Page]:
    """Yield every stored page, as of one moment, in the order of discovery."""
    with consistent_read(database.engine) as conn:
        last = 0
        query = f"""SELECT url_id FROM raw_pages WHERE url_id > %(last)s
                    AND origin <> '{Origin.LINK}' ORDER BY 1 LIMIT %(limit)s"""
        while ids := [row.url_id for row in run(conn, query, last=last, limit=_PAGES_READ_AT_ONCE)]:
            yield from (Page(body, at) for _, body, at in load_pages(conn, ids))
            last = ids[-1]
