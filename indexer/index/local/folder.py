"""The folder of a database's local copies. A file is named `<segment id>-<digest>`."""

from pathlib import Path

from psycopg2.extensions import parse_dsn
from sqlalchemy import Connection

from indexer.base.hashing import hash_text
from indexer.store.database import Database
from indexer.store.embedded.server import data_folder
from indexer.store.sql import run


def copies_folder(database: Database) -> Path:
    """An embedded database keeps them beside itself, and any other in a folder named after it."""
    if database.folder:
        return database.folder / "segments"
    place = [parse_dsn(database.url).get(name) for name in ("host", "port", "user", "dbname")]
    return data_folder() / "segments" / f"of-{hash_text(repr(place)):x}"


def copies_of(folder: Path, segment_id: int) -> list[Path]:
    return list(folder.glob(f"{segment_id}-*"))


def erase_stale_copies(conn: Connection, folder: Path) -> None:
    """Erase the copies of segments that are gone. `conn` must see the latest commits."""
    paths = list(folder.glob("[0-9]*-*"))  # first, so that a copy made meanwhile is not among them
    live = {str(row.id) for row in run(conn, "SELECT id FROM segments")} if paths else set()
    for path in paths:
        if path.name.partition("-")[0] not in live:
            path.unlink(missing_ok=True)
