"""Accounts, their roles and their passwords."""

import hmac
import os
import re
import unicodedata
from collections.abc import Collection
from enum import IntEnum
from secrets import choice
from typing import Any, NamedTuple

from sqlalchemy import Connection
from werkzeug.security import check_password_hash, generate_password_hash

from indexer.base.errors import ZhusouError
from indexer.store.sql import run, scalar

FIRST_ADMIN = "admin"
PASSWORD_VARIABLE = "ZHUSOU_ADMIN_PASSWORD"  # overrides the first admin's stored password
MIN_PASSWORD_LENGTH = 8
MAX_NAME_LENGTH = 40
_NAME = re.compile(rf"\w[\w.@-]{{0,{MAX_NAME_LENGTH - 1}}}")
_PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another


class Role(IntEnum):
    """Each may do all that those before it may."""

    VIEWER = 1
    EDITOR = 2
    ADMIN = 3

    def __str__(self) -> str:
        return self.name.lower()


class Account(NamedTuple):
    name: str
    role: Role
    site_ids: frozenset[int] | None = None  # None if it is bound to no sites, and so has all

    @classmethod
    def of_row(cls, row: Any) -> "Account":
        site_ids = None if row.site_ids is None else frozenset(row.site_ids)
        return cls(row.name, Role[row.role.upper()], site_ids)

    @property
    def is_bound(self) -> bool:
        return self.site_ids is not None

    def has_site(self, site_id: int | None) -> bool:
        return self.site_ids is None or site_id in self.site_ids


def list_accounts(conn: Connection) -> list[Account]:
    return list(map(Account.of_row, run(conn, "SELECT * FROM accounts ORDER BY added_at, name")))


def save_account(
    conn: Connection, typed_name: str, role: Role, site_ids: Collection[int]
) -> tuple[Account, bool]:
    """Add an account, or change its role and sites. Say if it is new, and so needs a password."""
    name = _spelt(typed_name)
    if not _NAME.fullmatch(name):
        raise ZhusouError(
            "A name has up to %(limit)s letters, digits, dots, hyphens or @.", limit=MAX_NAME_LENGTH
        )
    if role is Role.ADMIN and site_ids:
        raise ZhusouError("An admin has every site; only editors and viewers are bound to sites.")
    if role is not Role.ADMIN:
        if name == FIRST_ADMIN:
            raise ZhusouError("The account %(name)s is always an admin.", name=name)
        _keep_an_admin(conn, name)
    is_new = not run(conn, "SELECT FROM accounts WHERE name = %(name)s", name=name)
    [row] = run(
        conn,
        """INSERT INTO accounts (name, role, site_ids) VALUES (%(name)s, %(role)s, %(sites)s)
           ON CONFLICT (name) DO UPDATE SET role = excluded.role, site_ids = excluded.site_ids
           RETURNING *""",
        name=name,
        role=str(role),
        sites=sorted(set(site_ids)) or None,
    )
    return Account.of_row(row), is_new


def remove_account(conn: Connection, typed_name: str) -> None:
    """Its sign-ins end with it."""
    name = _spelt(typed_name)
    _refuse_if_from_environment(name)
    _keep_an_admin(conn, name)
    if not run(conn, "DELETE FROM accounts WHERE name = %(name)s RETURNING name", name=name):
        raise _no_such_account(name)


def new_password() -> str:
    return "".join(choice(_PASSWORD_LETTERS) for _ in range(20))


def first_password(conn: Connection) -> str | None:
    """Make the first admin if there is none. Only a hash is kept, so the caller must show it."""
    if password_from_environment() or run(
        conn, "SELECT FROM accounts WHERE role = 'admin' AND password_hash IS NOT NULL"
    ):
        return None
    password = new_password()
    is_first = run(
        conn,
        """INSERT INTO accounts AS a (name, role, password_hash)
           VALUES (%(name)s, 'admin', %(hash)s)
           ON CONFLICT (name) DO UPDATE SET password_hash = excluded.password_hash
           WHERE a.password_hash IS NULL RETURNING name""",
        name=FIRST_ADMIN,
        hash=generate_password_hash(password),
    )
    return password if is_first else None


def set_password(conn: Connection, typed_name: str, password: str) -> None:
    """Replace a password, which signs its holder out everywhere."""
    name = _spelt(typed_name)
    _refuse_if_from_environment(name)
    if len(password) < MIN_PASSWORD_LENGTH:
        raise ZhusouError(
            "The password needs at least %(least)s characters.", least=MIN_PASSWORD_LENGTH
        )
    if name == FIRST_ADMIN:
        save_account(conn, name, Role.ADMIN, ())
    if not run(
        conn,
        "UPDATE accounts SET password_hash = %(hash)s WHERE name = %(name)s RETURNING name",
        name=name,
        hash=generate_password_hash(password),
    ):
        raise _no_such_account(name)
    run(conn, "DELETE FROM sign_ins WHERE account = %(name)s", name=name)


def check_password(conn: Connection, typed_name: str, password: str) -> str | None:
    """Return the account's name if this is its password. No name means the first admin."""
    name = _spelt(typed_name) or FIRST_ADMIN
    if name == FIRST_ADMIN and (given := password_from_environment()):
        if not hmac.compare_digest(given, password.encode()):
            return None
        return save_account(conn, name, Role.ADMIN, ())[0].name
    stored = scalar(conn, "SELECT password_hash FROM accounts WHERE name = %(name)s", name=name)
    if stored is None:
        generate_password_hash(password)  # takes as long, so the time tells no name
        return None
    return name if check_password_hash(stored, password) else None


def password_from_environment() -> bytes:
    return os.fsencode(os.environ.get(PASSWORD_VARIABLE, ""))


def _spelt(typed_name: str) -> str:
    return unicodedata.normalize("NFKC", typed_name).strip().casefold()


def _keep_an_admin(conn: Connection, leaving: str) -> None:
    admins = run(conn, "SELECT name FROM accounts WHERE role = 'admin' ORDER BY name FOR UPDATE")
    if [admin.name for admin in admins] == [leaving]:
        raise ZhusouError("%(name)s is the only admin; add another first.", name=leaving)


def _refuse_if_from_environment(name: str) -> None:
    if name == FIRST_ADMIN and password_from_environment():
        raise ZhusouError(
            "%(variable)s sets this account's password; change or unset it.",
            variable=PASSWORD_VARIABLE,
        )


def _no_such_account(name: str) -> ZhusouError:
    return ZhusouError("There is no account %(name)s; `zhusou user list` shows them.", name=name)
