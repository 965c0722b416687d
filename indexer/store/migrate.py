"""Bringing a database's schema up to date. Alembic is slow to import, so is left until needed."""

from pathlib import Path

from sqlalchemy import Connection, Engine

from indexer.base.audit import audited
from indexer.base.errors import ZhusouError
from indexer.store.sql import run, scalar

MIGRATIONS = Path(__file__).parents[2] / "migrations"
_LOCK = int.from_bytes(b"zhusou:m")


def known_revisions() -> list[str]:
    """This release's revisions, oldest first, read from the names of their files."""
    files = (MIGRATIONS / "versions").glob("[0-9]*_*.py")
    return sorted(file.name.partition("_")[0] for file in files)


def stored_revision(connection: Connection) -> str | None:
    """The database's revision; None if it is empty."""
    # Unlike to_regclass(), a query of the catalog sees a table made while we awaited the lock.
    exists = "SELECT 1 FROM pg_class WHERE relname = 'alembic_version' AND pg_table_is_visible(oid)"
    if not run(connection, exists):
        return None
    revision: str | None = scalar(connection, "SELECT version_num FROM alembic_version")
    return revision


def migrate(engine: Engine) -> None:
    """Apply the missing revisions, all or none. A current database is only read."""
    with audited(), engine.begin() as connection:  # an upgrade is not the command's change
        if _is_current(connection):
            return
        lock_schema(connection)
        if not _is_current(connection):
            upgrade(connection)


def lock_schema(connection: Connection) -> None:
    """Wait for the turn to change the schema, and keep it until the transaction ends."""
    run(connection, "SELECT pg_advisory_xact_lock(%(key)s)", key=_LOCK)


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Run Alembic inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _is_current(connection: Connection) -> bool:
    stored, known = stored_revision(connection), known_revisions()
    if stored is not None and stored not in known:
        raise ZhusouError(
            f"the database has schema {stored}, from a newer Zhusou or another program;"
            " upgrade Zhusou or use another database"
        )
    return stored == max(known, default=None)
