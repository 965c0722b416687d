"""Writing an announced change to the audit log, in the transaction that makes it."""

import re

import orjson
from sqlalchemy import Connection

from indexer.base.audit import HIDDEN, is_secret, pending_changes
from indexer.store.sql import run, scalar

KEPT_DAYS = 730
MAX_DETAILS = 50
MAX_DETAIL_LENGTH = 500
_CREDENTIALS_IN_URL = re.compile(r"(?<![^\s/=])[^\s/@:=]+:[^\s/]*@")


def log_pending_change(conn: Connection) -> None:
    """Every engine calls this just before it commits."""
    pending = pending_changes()
    if not pending or scalar(conn, "SELECT pg_current_xact_id_if_assigned()") is None:
        return
    try:
        change = pending.pop()
    except IndexError:  # another thread of the command has just logged it
        return
    details = {
        _loggable(name): HIDDEN if is_secret(name) else _loggable(value)
        for name, value in list(change.details.items())[:MAX_DETAILS]
    }
    run(
        conn,
        """INSERT INTO audit_log (actor, source, action, details)
           VALUES (%(actor)s, %(source)s, %(action)s, %(details)s)""",
        actor=_loggable(change.actor),
        source=change.source.value,
        action=_loggable(change.action),
        details=orjson.dumps(details).decode(),
    )


def _loggable(text: str) -> str:
    from indexer.analysis.masking import mask  # not at the top, as most processes log nothing

    # Cut twice: first to bound the work, and last so that no secret is cut before it is hidden.
    start = text[: 2 * MAX_DETAIL_LENGTH].encode(errors="replace").decode().replace("\0", " ")
    safe = mask(_CREDENTIALS_IN_URL.sub(f"{HIDDEN}@", start))
    return safe[:MAX_DETAIL_LENGTH] + ("…" if len(safe) > MAX_DETAIL_LENGTH else "")
