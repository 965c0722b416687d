"""The ledger's reasons and details, in the reader's language."""

from flask import g

from indexer.analysis.masking import mask
from indexer.base.messages import Message
from indexer.ledger.details import message_of
from webapp.core.services import transaction
from webapp.ui import labels
from webapp.ui.i18n import language, translated


def detail(stored: str) -> str:
    if isinstance(stored, Message):  # worked out just now
        return mask(translated(stored))
    known: dict[str, str] = g.setdefault("details", {})
    if stored and stored not in known and language() != "en":
        with transaction() as conn:
            known[stored] = translated(message_of(conn, stored))
    return mask(known.get(stored, stored))


def reason(stored: str) -> str:
    """A fetch's result and a site's trouble are stored as `reason (detail)`."""
    name, bracket, rest = stored.partition(" (")
    if not bracket:
        return labels.label(stored)
    parts = {"reason": labels.label(name), "detail": detail(rest.removesuffix(")"))}
    return translated(Message("%(reason)s (%(detail)s)", **parts))
