"""Rebuilding the index from the stored pages, after a migration has emptied it."""

import sys
import time

from sqlalchemy import Connection

from indexer.indexing.run import catch_up
from indexer.search.query.ast import query_key
from indexer.store.database import Database
from indexer.store.sql import as_json, run, scalar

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

        with database.engine.begin() as conn:
            respell_queries(conn)
        catch_up(database, progress)
        run(holder, "UPDATE index_state SET is_rebuilding = false")
    _say("The index is rebuilt.")


def respell_queries(conn: Connection) -> None:
    """Give pins, clicks and the log today's spelling of their queries, which is what is sought."""
    stored = "SELECT query FROM pins UNION SELECT query FROM clicks UNION SELECT query FROM queries"
    keys = ((row.query, query_key(row.query)) for row in run(conn, stored))
    if not (changed := [{"old": old, "new": new} for old, new in keys if new != old]):
        return
    run(
        conn,
        """WITH keys AS (SELECT * FROM json_to_recordset(%(changed)s) AS k (old text, new text)),
           clicked AS (UPDATE clicks SET query = k.new FROM keys k WHERE query = k.old),
           logged AS (UPDATE queries SET query = k.new FROM keys k WHERE query = k.old),
           unpinned AS (
               DELETE FROM pins USING keys k WHERE query = k.old RETURNING k.new, url, added_at)
           INSERT INTO pins (query, url, added_at) SELECT * FROM unpinned ON CONFLICT DO NOTHING""",
        changed=as_json(changed),
    )


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
