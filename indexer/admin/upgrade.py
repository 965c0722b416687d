"""Rebuilding the index from the stored pages, after a migration has emptied it."""

import sys
import time

from indexer.indexing.run import catch_up
from indexer.store.database import Database
from indexer.store.sql import run, scalar

_LOCK = int.from_bytes(b"zhusou:u")
_REPORT_SECONDS = 5


def rebuild_index(database: Database) -> None:
    """Return once the index is whole. If this is killed, the next command carries on."""
    with database.engine.begin() as holder:
        if not scalar(holder, "SELECT pg_try_advisory_xact_lock(%(key)s)", key=_LOCK):
            _say("Waiting for another command to finish rebuilding the index.")
            run(holder, "SELECT pg_advisory_xact_lock(%(key)s)", key=_LOCK)
        if not scalar(holder, "SELECT is_rebuilding FROM index_state"):
            return
        total = scalar(holder, "SELECT count(*) FROM backlog")
        _say(f"Rebuilding the index for this release from the stored pages: {total:,} to go.")
        done, said_at = 0, time.monotonic()

        def progress(pages: int) -> None:
            nonlocal done, said_at
            done += pages
            if time.monotonic() > said_at + _REPORT_SECONDS:
                said_at = time.monotonic()
                _say(f"{done:,} of {total:,} pages")

        catch_up(database, progress)
        run(holder, "UPDATE index_state SET is_rebuilding = false")
    _say("The index is rebuilt.")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
