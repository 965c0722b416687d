"""A site's passwords and header values.

They are encrypted before they reach PostgreSQL, so no query, error or server log shows them. The
key is in `secrets`, as every crawler needs it: whoever can read both tables can recover them.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from indexer.store.sql import run, scalar

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


@dataclass(frozen=True, repr=False)
class Credentials:
    user: str = ""
    password: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    proxy: str = ""  # its URL, with any user and password


def load_credentials(conn: Connection, site_id: int) -> Credentials:
    sealed = scalar(conn, "SELECT sealed FROM site_credentials WHERE site_id = %(id)s", id=site_id)
    return Credentials(**json.loads(_cipher(conn).decrypt(sealed))) if sealed else Credentials()


def save_credentials(conn: Connection, site_id: int, credentials: Credentials) -> None:
    run(conn, "DELETE FROM site_credentials WHERE site_id = %(id)s", id=site_id)
    if credentials != Credentials():
        sealed = _cipher(conn).encrypt(json.dumps(asdict(credentials)).encode()).decode()
        statement = "INSERT INTO site_credentials VALUES (%(id)s, %(sealed)s)"
        run(conn, statement, id=site_id, sealed=sealed)


def _cipher(conn: Connection) -> "Fernet":
    from cryptography.fernet import Fernet

    if key := scalar(conn, "SELECT value FROM secrets WHERE name = 'credentials_key'"):
        return Fernet(key)
    statement = "INSERT INTO secrets VALUES ('credentials_key', %(key)s) ON CONFLICT DO NOTHING"
    run(conn, statement, key=Fernet.generate_key().decode())
    return _cipher(conn)
