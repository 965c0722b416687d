"""The database-wide locks of indexing. Each ends with its transaction or its connection."""

from sqlalchemy import Connection, func, select

_NAMESPACE = 0x7A68_7573
_WRITERS, _MERGES, _UPKEEP = 101, 102, 103


def lock_writers(conn: Connection) -> None:
    """Take the one lock that writers of pages share. Taken first, it rules out deadlocks."""
    conn.execute(select(func.pg_advisory_xact_lock(_NAMESPACE, _WRITERS)))


def lock_merges(conn: Connection, *, wait: bool) -> bool:
    """Become the only merger, before `lock_writers`. Return whether that succeeded."""
    lock = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
    return conn.scalar(select(lock(_NAMESPACE, _MERGES))) is not False


def lock_upkeep(conn: Connection) -> None:
    """Become the only one to rank links or compare pages, before `lock_writers`."""
    conn.execute(select(func.pg_advisory_xact_lock(_NAMESPACE, _UPKEEP)))
