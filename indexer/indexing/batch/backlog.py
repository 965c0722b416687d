"""Walk the backlog in pieces that make good batches."""

from collections.abc import Iterable, Iterator

from sqlalchemy import Engine

from indexer.store.sql import numbers, run

BATCH_BYTES = 5_000_000
BATCH_PAGES = 15_000


def backlog_batches(
    engine: Engine, *, up_to_ticket: int | None = None, tickets: Iterable[int] | None = None
) -> Iterator[list[int]]:
    """Yield the URL ids that wait to be indexed, once each, in ascending order.

    With `tickets`, yield only those that these transactions put in the backlog.
    """
    chosen = None if tickets is None else numbers(tickets)
    last = 0
    while True:
        with engine.connect() as conn:
            rows = run(
                conn,
                """SELECT url_id, (SELECT size FROM raw_pages WHERE url_id = b.url_id)
                   FROM backlog b WHERE url_id > %(last)s AND ticket <= coalesce(%(ticket)s, ticket)
                     AND (%(chosen)s IS NULL OR ticket = ANY(%(chosen)s::bigint[]))
                   ORDER BY url_id LIMIT %(limit)s""",
                last=last,
                ticket=up_to_ticket,
                chosen=chosen,
                limit=BATCH_PAGES,
            )
        if not rows:
            return
        batch, size = [], 0
        for last, page_size in rows:
            batch.append(last)
            size += page_size or 0
            if size >= BATCH_BYTES or last == rows[-1][0]:
                yield batch
                batch, size = [], 0
