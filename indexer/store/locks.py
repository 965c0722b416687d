"""The database-wide locks of indexing. Each ends with its transaction or its connection."""

import time

from sqlalchemy import Connection

from indexer.store.sql import run, scalar

OTHER_LOCK_SECONDS = 60

_NAMESPACE = 0x7A68_7573
_WRITERS, _MERGES, _MAINTENANCE, _WORKER, _SETTINGS, _OCR = 101, 102, 103, 104, 105, 106


def lock_writers(conn: Connection) -> None:
    """Take the one lock that writers of pages share. Taken first, it rules out deadlocks.

    Its holder gives up on any other lock in time. An operator's VACUUM FULL can queue between a
    process's reading and writing connections, which PostgreSQL does not see as a deadlock.
    """
    run(
        conn,
        f"""SELECT pg_advisory_xact_lock({_NAMESPACE}, {_WRITERS}),
                   set_config('lock_timeout', '{OTHER_LOCK_SECONDS}s', true)""",
    )


def lock_merges(conn: Connection, *, wait: bool) -> bool:
    """Become the only merger, before `lock_writers`. Return whether that succeeded."""
    lock = "pg_advisory_xact_lock" if wait else "pg_try_advisory_xact_lock"
    return scalar(conn, f"SELECT {lock}({_NAMESPACE}, {_MERGES})") is not False


def lock_maintenance(conn: Connection) -> None:
    """Become the only one to rank links or compare pages, before `lock_writers`."""
    run(conn, f"SELECT pg_advisory_xact_lock({_NAMESPACE}, {_MAINTENANCE})")


def lock_settings(conn: Connection) -> None:
    """Become the only form to compare and save settings, before `lock_writers`."""
    run(conn, f"SELECT pg_advisory_xact_lock({_NAMESPACE}, {_SETTINGS})")


def become_worker(conn: Connection) -> bool:
    """Try to be the database's one resident worker, for as long as the connection lasts."""
    is_read_only = scalar(conn, "SHOW transaction_read_only") == "on"
    return not is_read_only and scalar(
        conn, f"SELECT pg_try_advisory_lock({_NAMESPACE}, {_WORKER})"
    )


def become_ocr_reader(conn: Connection) -> None:
    """Wait to be the only one that reads pictures, for as long as the connection lasts."""
    # Not by waiting in the statement, whose snapshot would hold back VACUUM for hours.
    while not scalar(conn, f"SELECT pg_try_advisory_lock({_NAMESPACE}, {_OCR})"):
        time.sleep(1)


def has_worker(conn: Connection) -> bool:
    return bool(
        run(
            conn,
            f"""SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
                WHERE locktype = 'advisory' AND classid = {_NAMESPACE} AND objid = {_WORKER}
                  AND granted AND datname = current_database()""",
        )
    )
