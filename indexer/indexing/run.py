"""Work off the backlog until everything stored is searchable and ranked."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from itertools import chain, cycle, islice

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.index.local.folder import copies_folder, erase_stale_copies
from indexer.index.reader import IndexReader
from indexer.index.segments import TABLE_OF_KIND, kill_entries
from indexer.indexing.batch.backlog import backlog_batches
from indexer.indexing.boilerplate.detection import apply_templates
from indexer.indexing.links.link_results import update_link_results
from indexer.indexing.maintenance import follow_rules, maintain
from indexer.indexing.process_client import BackgroundIndexer
from indexer.indexing.writer import IndexWriter
from indexer.store.copy import read_columns
from indexer.store.database import Database
from indexer.store.locks import lock_merges, lock_writers
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import run

MAX_PROCESSES = 3
"""Each takes about 400 MB, and more would mostly wait for the writers' lock."""

Progress = Callable[[int], None]
"""Told how many more pages have been handed to an indexer."""


def settle(engine: Engine, indexer: IndexWriter, *, thorough: bool = False) -> None:
    """Index the backlog, and what that sends back to it, and then see to the rest."""
    follow_rules(engine)
    while True:
        for batch in backlog_batches(engine):
            indexer.index(dict.fromkeys(batch))
        with engine.begin() as conn:
            lock_writers(conn)
            apply_templates(conn)
            [(is_waiting,)] = run(conn, "SELECT EXISTS (SELECT FROM backlog)")
        if not is_waiting and not update_link_results(engine):
            break
    maintain(engine, thorough=thorough)
    indexer.faults.report()


def index_batches(
    database: Database,
    batches: Iterable[list[int]],
    progress: Progress | None = None,
    *,
    settles: bool = False,
) -> None:
    """Hand batches of the backlog to several processes. A single batch is left to `settle`.

    With `settles`, one of them goes on to settle, as it has its dictionaries loaded.
    """
    batches = iter(batches)
    first_two = list(islice(batches, 2))
    if len(first_two) < 2:
        return
    with ExitStack() as stack:
        count = min(os.cpu_count() or 1, MAX_PROCESSES)
        workers = [BackgroundIndexer() for _ in range(count)]
        for worker in workers:
            stack.callback(worker.abort)
            worker.connect(database.url, is_crawling=False)
        for worker, batch in zip(cycle(workers), chain(first_two, batches)):
            worker.offer_stored(batch)
            if progress:
                progress(len(batch))
        for worker in workers:
            worker.flush()
        if settles:
            for worker in workers[1:]:
                worker.abort()  # to free its memory
            workers[0].settle()


def catch_up(
    database: Database, progress: Progress | None = None, *, thorough: bool = False
) -> None:
    """Make all that is stored searchable. With `thorough`, also erase every trace of the rest."""
    index_batches(database, backlog_batches(database.engine), progress)
    with closing(IndexWriter(database.engine)) as indexer:
        try:
            settle(database.engine, indexer, thorough=thorough)
        finally:  # a takedown's text must not wait here for the next search
            with database.engine.connect() as conn:
                erase_stale_copies(conn, copies_folder(database))


def _kill_stray_entries(conn: Connection) -> None:
    """Retire live entries that no row points to, as damage to the tables would leave."""
    index = IndexReader(conn)
    query = " UNION ALL ".join(f"SELECT entry FROM {table}" for table in TABLE_OF_KIND.values())
    [listed] = read_columns(conn, query, "i4")
    kill_entries(conn, np.setdiff1d(index.column("entry")[index.is_live], listed).tolist())


def request_reindex(database: Database) -> int:
    """Put every stored page in the backlog, and return their number. Searches see no gap."""
    with database.engine.begin() as conn:
        lock_merges(conn, wait=True)
        lock_writers(conn)
        _kill_stray_entries(conn)
        stored = [url_id for (url_id,) in run(conn, "SELECT url_id FROM raw_pages")]
        add_to_backlog(conn, stored)
        run(
            conn,
            """UPDATE page_anchors SET digest = 0;
               UPDATE index_state SET ranked_revision = -1, lexicon_epoch = lexicon_epoch + 1""",
        )
    return len(stored)
