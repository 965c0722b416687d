"""Connecting to an existing server, and migrating it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from psycopg2.errors import DiskFull, DuplicateTable
from sqlalchemy import text

from indexer.base.errors import ZhusouError
from indexer.store.database import Database, external_url, failure_cause, open_database
from indexer.store.migrate import MIGRATIONS, known_revisions, migrate, stored_revision
from indexer.store.schema import metadata
from indexer.store.sql import run


def test_file_names_give_the_revisions_in_alembics_order():
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS))
    revisions = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    assert known_revisions() == revisions[::-1]


def test_migrations_build_the_declared_schema(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_migrations_started_together_run_once(postgres, monkeypatch):
    monkeypatch.setenv("ZHUSOU_DATABASE_URL", postgres.url(postgres.create()))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: open_database().close(), range(4)))
    with open_database() as database, database.engine.connect() as connection:
        assert stored_revision(connection) == known_revisions()[-1]


def test_a_failed_migration_leaves_nothing(postgres):
    with Database(postgres.url(postgres.create())) as database:
        with database.engine.begin() as connection:
            connection.execute(text("CREATE TABLE urls (theirs int)"))
        with pytest.raises(DuplicateTable):
            migrate(database.engine)
        with database.engine.connect() as connection:
            tables = text("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            assert connection.scalars(tables).all() == ["urls"]


def test_a_newer_database_is_refused(database):
    with database.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ZhusouError, match="newer Zhusou"):
        open_database()


def test_a_current_database_is_only_read_and_needs_no_alembic(database):
    replica = os.environ | {"PGOPTIONS": "-c default_transaction_read_only=on"}
    script = (
        "import sys; from indexer.store.database import open_database;"
        "open_database(); sys.exit('alembic' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", script], env=replica) == 0


def test_a_database_that_is_not_utf8_is_refused(postgres, monkeypatch):
    name = postgres.create("TEMPLATE template0 ENCODING 'LATIN1' LOCALE_PROVIDER libc LOCALE 'C'")
    monkeypatch.setenv("ZHUSOU_DATABASE_URL", postgres.url(name))
    with pytest.raises(ZhusouError, match="encoded in LATIN1"):
        open_database()


def test_sessions_use_utc_and_utf8_whatever_the_environment_says(database, monkeypatch):
    monkeypatch.setenv("PGTZ", "Asia/Shanghai")
    monkeypatch.setenv("PGCLIENTENCODING", "GBK")
    with open_database() as opened, opened.engine.connect() as connection:
        now, word = connection.execute(text("SELECT now(), '𠮷'")).one()
    assert (now.utcoffset(), word) == (timedelta(0), "𠮷")


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2"])
def test_common_spellings_of_the_url(scheme, monkeypatch):
    monkeypatch.setenv("ZHUSOU_DATABASE_URL", f"{scheme}://me@/search")
    assert external_url() == "postgresql://me@/search"


@pytest.mark.parametrize("url", ["mysql://me:secret@/x", "postgresql://me:secret%@/x", "secret"])
def test_a_bad_url_is_refused_without_showing_it(url, monkeypatch):
    monkeypatch.setenv("ZHUSOU_DATABASE_URL", url)
    with pytest.raises(ZhusouError, match="must look like") as refusal:
        external_url()
    assert "secret" not in str(refusal.value)


def test_a_full_disk_is_named_when_the_server_tells_only_of_a_short_write(database):
    with pytest.raises(DiskFull) as failure, database.engine.begin() as conn:
        run(conn, "DO $$ BEGIN RAISE disk_full USING MESSAGE = 'wrote only 4096 bytes'; END $$")
    said = failure_cause(failure.value)
    assert said == "PostgreSQL: wrote only 4096 bytes; the database's disk is full"
