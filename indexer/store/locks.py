"""The database-wide locks of indexing. Each ends with its transaction or its connection."""

from sqlalchemy import Connection, func, select

OTHER_LOCK_SECONDS = 60

_NAMESPACE = 0x7A68_7573
_WRITERS, _MERGES, _UPKEEP = 101, 102, 103


def lock_writers(conn: Connection) -> None:
    """Take the one lock that writers of pages share. Taken first, it rules out deadlocks.

    Its holder gives up on any other lock in time. An operator's VACUUM FULL can queue between a
    process's reading and writing connections, which PostgreSQL does not see as a deadlock.
    """
    patience = func.set_config("lock_timeout", f"{OTHER_LOCK_SECONDS}s", True)
    conn.execute(select(func.pg_advisory_xact_lock(_NAMESPACE, _WRITERS), patience))


def lock_merges(conn: Connection, *, wait: bool) -> bool:
    """Become the only merger, before `lock_writers`. Return whether that succeeded."""
    lock = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
    return conn.scalar(select(lock(_NAMESPACE, _MERGES))) is not False


def lock_maintenance(conn: Connection) -> None:
    """Become the only one to rank links or compare pages, before `lock_writers`."""
    conn.execute(select(func.pg_advisory_xact_lock(_NAMESPACE, _UPKEEP)))
