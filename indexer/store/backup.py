"""One file that holds the whole database, and moves between PostgreSQL versions.

It is a ZIP archive: `manifest.json`, and each table as Zstandard-compressed binary COPY data.
The schema is not in it, as the migrations rebuild that. A pg_dump would not do: the dump of a
newer server does not load into an older one.
"""

import json
import os
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import zstandard
from sqlalchemy import Connection, Engine, create_mock_engine
from sqlalchemy.schema import CreateSequence

from indexer.base.errors import ZhusouError
from indexer.store.database import APPLICATION, no_data
from indexer.store.migrate import known_revisions, lock_schema, stored_revision, upgrade
from indexer.store.schema import metadata
from indexer.store.sql import run, scalar

_MANIFEST = "manifest.json"
_CHUNK_BYTES = 1 << 20
_BOOKKEEPING = {"index_state", "revisions", "word_list"}  # these have rows in an unused database


@dataclass(frozen=True)
class Manifest:
    revision: str
    tables: dict[str, list[str]]  # their columns; a table comes after those that it refers to
    sequences: dict[str, int]  # their next values


def write_backup(engine: Engine, path: Path) -> None:
    """Write the database as it is at one moment. The file appears whole or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".zhusou-backup-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)  # it holds internal pages and the console's keys
        with draft.open("wb") as file:
            with ZipFile(file, "w") as archive, engine.connect() as connection:
                _dump(connection, archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def restore_backup(engine: Engine, path: Path, *, replace: bool) -> None:
    """Make the database equal to the backup, in one transaction. It need not be migrated."""
    try:
        with ZipFile(path) as archive:
            manifest = _verified_manifest(archive)
            with engine.begin() as connection:
                _prepare(connection, manifest, replace)
                _load(connection, manifest, archive)
                upgrade(connection)
    except (BadZipFile, EOFError) as error:
        raise ZhusouError(f"{path} is not a Zhusou backup, or is damaged") from error


def _dump(connection: Connection, archive: ZipFile) -> None:
    tables = {table.name: list(table.columns.keys()) for table in metadata.sorted_tables}
    run(connection, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    # Before the snapshot is taken: to an older snapshot, a truncated table looks empty.
    run(connection, f"LOCK {_names(*tables)} IN ACCESS SHARE MODE")
    if not _holds_data(connection, tables):
        raise no_data()
    for table, columns in tables.items():
        member = archive.open(_member(table), "w", force_zip64=True)
        with zstandard.ZstdCompressor(level=1).stream_writer(member) as packed:
            _copy(connection, table, columns, "TO STDOUT (FORMAT binary)", packed)
    manifest = Manifest(known_revisions()[-1], tables, _next_values(connection))
    archive.writestr(_MANIFEST, json.dumps(asdict(manifest), indent=1))


def _next_values(connection: Connection) -> dict[str, int]:
    """Of the schema's own sequences: the database may hold those of other programs too."""
    of_columns = run(
        connection,
        """SELECT s.relname FROM pg_class s JOIN pg_depend d ON d.objid = s.oid
           WHERE s.relkind = 'S' AND d.refobjid = ANY (%(tables)s::regclass[])""",
        tables=list(metadata.tables),
    )
    return {
        name: scalar(connection, f"SELECT last_value + is_called::int FROM {_names(name)}")
        for name in [*(row.relname for row in of_columns), *_declared_sequences()]
    }


def _declared_sequences() -> list[str]:
    statements: list[object] = []
    recorder = create_mock_engine("postgresql+psycopg2://", lambda ddl, *_: statements.append(ddl))
    metadata.create_all(recorder, tables=[], checkfirst=False)
    return [ddl.element.name for ddl in statements if isinstance(ddl, CreateSequence)]


def _holds_data(connection: Connection, tables: Iterable[str]) -> bool:
    used = set(tables) - _BOOKKEEPING
    return any(run(connection, f"SELECT FROM {_names(table)} LIMIT 1") for table in used)


def _verified_manifest(archive: ZipFile) -> Manifest:
    try:
        manifest = Manifest(**json.loads(archive.read(_MANIFEST)))
        for table in manifest.tables:
            archive.getinfo(_member(table))
        if archive.testzip():
            raise BadZipFile
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise BadZipFile from error
    if manifest.revision not in known_revisions():
        raise ZhusouError("the backup is from a newer Zhusou; upgrade before restoring it")
    return manifest


def _prepare(connection: Connection, manifest: Manifest, replace: bool) -> None:
    """Give the database the backup's schema, and make sure that it may be overwritten."""
    lock_schema(connection)
    # Searchers and crawlers keep parts of the index in memory, by numbers that will be reused.
    if run(
        connection,
        """SELECT FROM pg_stat_activity WHERE datname = current_database()
           AND application_name = %(name)s AND pid <> pg_backend_pid()""",
        name=APPLICATION,
    ):
        raise ZhusouError("another zhusou command is using the database; stop it first")
    if (stored_revision(connection) or "") > manifest.revision:
        raise ZhusouError("the backup is older than this database's schema; restore into a new one")
    upgrade(connection, manifest.revision)

    run(connection, f"LOCK {_names(*manifest.tables)}")
    if not replace and _holds_data(connection, manifest.tables):
        raise ZhusouError("the database is not empty; add --replace to discard what it holds")


def _load(connection: Connection, manifest: Manifest, archive: ZipFile) -> None:
    run(connection, f"TRUNCATE {_names(*manifest.tables)}")
    for table, columns in manifest.tables.items():
        run(connection, f"ALTER TABLE {_names(table)} DISABLE TRIGGER USER")
        with zstandard.ZstdDecompressor().stream_reader(archive.open(_member(table))) as rows:
            _copy(connection, table, columns, "FROM STDIN (FORMAT binary, FREEZE)", rows)
        run(connection, f"ALTER TABLE {_names(table)} ENABLE TRIGGER USER; ANALYZE {_names(table)}")
    for sequence, value in manifest.sequences.items():
        run(connection, f"ALTER SEQUENCE {_names(sequence)} RESTART {int(value)}")


def _copy(conn: Connection, table: str, columns: list[str], direction: str, stream: object) -> None:
    statement = f"COPY {_names(table)} ({_names(*columns)}) {direction}"
    conn.connection.cursor().copy_expert(statement, stream, size=_CHUNK_BYTES)


def _member(table: str) -> str:
    return f"{table}.copy.zst"


def _names(*names: str) -> str:
    """A list of quoted identifiers."""
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)
