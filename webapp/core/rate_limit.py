"""Rate limits, counted in the database so that every worker shares them."""

from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.base.messages import Message, duration
from indexer.store.sql import run


class RateLimit(NamedTuple):
    """Allows each visitor so many attempts in a window that opens with the first."""

    action: str
    attempts: int
    window: timedelta

    def spend(self, conn: Connection, visitor: int) -> int:
        """Count an attempt. Return 0 if it may go ahead, or else the seconds to wait."""
        [row] = run(
            conn,
            """DELETE FROM throttles WHERE expires_at < now();
               INSERT INTO throttles AS t (action, visitor, attempts, expires_at)
               VALUES (%(action)s, %(visitor)s, 1, now() + %(window)s)
               ON CONFLICT (action, visitor) DO UPDATE SET attempts = t.attempts + 1
               RETURNING attempts, expires_at - now() AS time_left""",
            action=self.action,
            visitor=visitor,
            window=self.window,
        )
        return 0 if row.attempts <= self.attempts else int(row.time_left.total_seconds()) + 1

    def refund(self, conn: Connection, visitor: int) -> None:
        """Take back one attempt, and no more: a right password must not excuse wrong ones."""
        run(
            conn,
            """UPDATE throttles SET attempts = attempts - 1
               WHERE action = %(action)s AND visitor = %(visitor)s""",
            action=self.action,
            visitor=visitor,
        )

    def lift(self, conn: Connection) -> None:
        run(conn, "DELETE FROM throttles WHERE action = %(action)s", action=self.action)


def too_many_attempts(wait_seconds: int) -> Message:
    return Message("Too many attempts. Try again in %(time)s.", time=duration(wait_seconds))


LOGIN = RateLimit("login", 5, timedelta(minutes=5))
SUBMIT = RateLimit("submit", 10, timedelta(hours=1))
