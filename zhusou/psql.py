"""Opening psql on the database."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from psycopg2.extensions import make_dsn, parse_dsn

from indexer.base.errors import ZhusouError
from indexer.store.database import Database
from indexer.store.embedded.programs import bundled_folder, system_psql
from indexer.store.pooler import is_pooled


def run_psql(database: Database, *, write: bool) -> int:
    """Return its exit status."""
    with database.engine.connect() as conn:
        driver: Any = conn.connection.dbapi_connection
        program, has_pooler = _program(is_encrypted=driver.info.ssl_in_use), is_pooled(driver)
    database.engine.dispose()

    parameters = parse_dsn(database.url) | {"client_encoding": "UTF8"}
    environment = dict(os.environ)
    if password := parameters.pop("password", None):  # any user can read a command line
        environment["PGPASSWORD"] = password
    with NamedTemporaryFile(prefix="zhusou-psqlrc-", buffering=0) as start_up:
        if not write and has_pooler:  # which refuses options at connection
            start_up.write(_read_only_psqlrc())
            environment["PSQLRC"] = start_up.name
        elif not write:
            given = parameters.get("options", os.environ.get("PGOPTIONS", ""))
            parameters["options"] = f"{given} -c default_transaction_read_only=on"
        script = [] if sys.stdin.isatty() else ["--set=ON_ERROR_STOP=1"]
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for psql, to cancel its query
        arguments = [str(program), *script, f"--dbname={make_dsn(**parameters)}"]
        return subprocess.call(arguments, env=environment)


def _program(*, is_encrypted: bool) -> Path:
    if program := system_psql():
        return program
    if (bundled := bundled_folder()) and not is_encrypted:
        return bundled / "psql"
    raise ZhusouError(
        "this needs the system's psql, as the bundled one has no TLS; install postgresql-client,"
        " or give the statement as an argument"
    )


def _read_only_psqlrc() -> bytes:
    """The user's own start-up file, and then the setting."""
    own = Path(os.environ.get("PSQLRC", "~/.psqlrc")).expanduser()
    setting = b"\nSELECT set_config('default_transaction_read_only', 'on', false) AS ro \\gset\n"
    return (own.read_bytes() if own.is_file() else b"") + setting
