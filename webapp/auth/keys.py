"""API keys, with which a site's CMS pushes pages."""

import re
from datetime import datetime
from hashlib import sha256
from secrets import token_hex
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.store.jobs import wake_worker
from indexer.store.sql import run

MAX_NAME_LENGTH = 40
_NAME = re.compile(rf"\w[\w .@-]{{0,{MAX_NAME_LENGTH - 1}}}")
_PREFIX = "zs_"  # by which people and secret scanners know one
_FIELDS = "id, name, site_id, (SELECT url FROM sites WHERE id = site_id), added_at, used_at"


class ApiKey(NamedTuple):
    id: int
    name: str
    site_id: int | None  # None if it is bound to no site, and so has all
    site: str | None
    added_at: datetime
    used_at: datetime | None


def add_key(conn: Connection, name: str, site_id: int | None) -> str:
    """Return the new key. Only a hash is kept, so the caller must show it."""
    if not _NAME.fullmatch(name := name.strip()):
        raise ZhusouError(
            "A key's name has up to %(limit)s letters, digits, spaces, dots, hyphens or @.",
            limit=MAX_NAME_LENGTH,
        )
    secret = _PREFIX + token_hex(24)
    if not run(
        conn,
        """INSERT INTO api_keys (name, digest, site_id) VALUES (%(name)s, %(digest)s, %(site)s)
           ON CONFLICT (name) DO NOTHING RETURNING id""",
        name=name,
        digest=_digest(secret),
        site=site_id,
    ):
        raise ZhusouError(
            "There is already a key called %(name)s; remove it or choose another name.", name=name
        )
    wake_worker(conn)  # which gets ready for pushes
    return secret


def list_keys(conn: Connection) -> list[ApiKey]:
    return list(map(ApiKey._make, run(conn, f"SELECT {_FIELDS} FROM api_keys ORDER BY id")))


def remove_key(conn: Connection, name: str) -> None:
    """The pages that it pushed stay."""
    if not run(conn, "DELETE FROM api_keys WHERE name = %(name)s RETURNING id", name=name.strip()):
        raise ZhusouError("There is no key %(name)s; `zhusou key list` shows them.", name=name)


def use_key(conn: Connection, secret: str) -> ApiKey | None:
    """Return the key that this is, if any, and note the time."""
    statement = f"UPDATE api_keys SET used_at = now() WHERE digest = %(digest)s RETURNING {_FIELDS}"
    return next(map(ApiKey._make, run(conn, statement, digest=_digest(secret))), None)


def _digest(secret: str) -> str:
    """A key is 192 random bits, so unlike a password it needs no salt and no slow hash."""
    return sha256(secret.encode(errors="replace")).hexdigest()
