"""Rate limits, counted in the database so that every worker shares them."""

from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, update
from sqlalchemy.dialects.postgresql import insert

from indexer.base.messages import Message, duration
from indexer.store.schema.visitors import throttles


class RateLimit(NamedTuple):
    """Allows each visitor so many attempts in a window that opens with the first."""

    action: str
    attempts: int
    window: timedelta

    def spend(self, conn: Connection, visitor: int) -> int:
        """Count an attempt. Return 0 if it may go ahead, or else the seconds to wait."""
        conn.execute(delete(throttles).where(throttles.c.expires_at < func.now()))
        attempts, left = conn.execute(
            insert(throttles)
            .values(
                action=self.action, visitor=visitor, attempts=1, expires_at=func.now() + self.window
            )
            .on_conflict_do_update(
                constraint=throttles.primary_key, set_={"attempts": throttles.c.attempts + 1}
            )
            .returning(throttles.c.attempts, throttles.c.expires_at - func.now())
        ).one()
        return 0 if attempts <= self.attempts else int(left.total_seconds()) + 1

    def refund(self, conn: Connection, visitor: int) -> None:
        """Take back one attempt, and no more: a right password must not excuse wrong ones."""
        spent = update(throttles).filter_by(action=self.action, visitor=visitor)
        conn.execute(spent.values(attempts=throttles.c.attempts - 1))

    def lift(self, conn: Connection) -> None:
        conn.execute(delete(throttles).filter_by(action=self.action))


def too_many_attempts(wait_seconds: int) -> Message:
    return Message("Too many attempts. Try again in %(time)s.", time=duration(wait_seconds))


LOGIN = RateLimit("login", 5, timedelta(minutes=5))
SUBMIT = RateLimit("submit", 10, timedelta(hours=1))
