"""Alembic's entry point. Zhusou passes its own connection; the `alembic` command opens one."""

from alembic import context
from sqlalchemy import Connection, MetaData

from indexer.store.database import open_database


def run(connection: Connection, metadata: MetaData | None = None) -> None:
    context.configure(connection=connection, target_metadata=metadata)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    from indexer.store.schema import metadata

    with open_database() as database, database.engine.begin() as opened:
        run(opened, metadata)
