"""Which browsers are signed in.

The console's cookie holds a token. A second cookie, sent to the search pages too, holds a hash of
it: the insider pass, which shows internal pages but cannot open the console.
"""

import hmac
from datetime import timedelta
from secrets import token_urlsafe

from sqlalchemy import Connection

from indexer.store.sql import run
from webapp.auth.accounts import Account, password_from_environment

SIGN_IN_LIFE = timedelta(hours=12)
PASS_COOKIE = "zhusou_insider"


def sign_in(conn: Connection, name: str) -> str:
    """Return the new sign-in's token."""
    token = token_urlsafe()
    run(
        conn,
        """INSERT INTO sign_ins (digest, expires_at, account)
           VALUES (%(digest)s, now() + %(life)s, %(name)s)""",
        digest=_digest(insider_pass(token)),
        life=SIGN_IN_LIFE,
        name=name,
    )
    return token


def sign_out(conn: Connection, token: str) -> None:
    run(conn, "DELETE FROM sign_ins WHERE digest = %(digest)s", digest=_digest(insider_pass(token)))


def insider_pass(token: str) -> str:
    return hmac.new(token.encode(), b"insider", "sha256").hexdigest()


def holder_of(conn: Connection, shown_pass: str) -> Account | None:
    rows = run(
        conn,
        """SELECT a.* FROM sign_ins s JOIN accounts a ON a.name = s.account
           WHERE s.digest = %(digest)s AND s.expires_at > now()""",
        digest=_digest(shown_pass),
    )
    return Account.of_row(rows[0]) if rows else None


def _digest(shown_pass: str) -> str:
    """No command sees the environment's password change, so that must end sign-ins by itself."""
    return hmac.new(shown_pass.encode(), password_from_environment(), "sha256").hexdigest()
