"""The signing key and the console's password, which all web servers share through the database."""

import hmac
import os
from secrets import choice, token_hex

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert
from werkzeug.security import check_password_hash, generate_password_hash

from indexer.base.errors import ZhusouError
from indexer.store.schema.visitors import secrets, throttles

PASSWORD_VARIABLE = "ZHUSOU_ADMIN_PASSWORD"
MIN_PASSWORD_LENGTH = 8
_PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another


def signing_key(conn: Connection) -> bytes:
    # Reading first lets a server run on a read-only replica.
    if (key := _read(conn, "signing_key")) is None:
        _store_if_absent(conn, "signing_key", token_hex(32))
        return signing_key(conn)
    return bytes.fromhex(key)


def new_password() -> str:
    return "".join(choice(_PASSWORD_LETTERS) for _ in range(20))


def first_password(conn: Connection) -> str | None:
    """Make a password if there is none yet. Only its hash is kept, so the caller must show it."""
    if credential(conn):
        return None
    password = new_password()
    is_first = _store_if_absent(conn, "password_hash", generate_password_hash(password))
    return password if is_first else None


def set_password(conn: Connection, password: str) -> None:
    """Replace the password, which signs every browser out and lifts the login throttle."""
    if len(password) < MIN_PASSWORD_LENGTH:
        raise ZhusouError(f"The password needs at least {MIN_PASSWORD_LENGTH} characters.")
    conn.execute(delete(secrets).where(secrets.c.name == "password_hash"))
    _store_if_absent(conn, "password_hash", generate_password_hash(password))
    conn.execute(delete(throttles).where(throttles.c.action == "login"))


def is_password(conn: Connection, typed: str) -> bool:
    if given := os.environ.get(PASSWORD_VARIABLE):
        return hmac.compare_digest(os.fsencode(given), typed.encode())
    stored = _read(conn, "password_hash")
    return stored is not None and check_password_hash(stored, typed)


def credential(conn: Connection) -> bytes:
    """Bytes that change whenever the password does; empty if there is no password."""
    return os.fsencode(os.environ.get(PASSWORD_VARIABLE) or _read(conn, "password_hash") or "")


def _read(conn: Connection, name: str) -> str | None:
    value: str | None = conn.scalar(select(secrets.c.value).where(secrets.c.name == name))
    return value


def _store_if_absent(conn: Connection, name: str, value: str) -> bool:
    row = insert(secrets).values(name=name, value=value).on_conflict_do_nothing()
    return conn.scalar(row.returning(secrets.c.name)) is not None
