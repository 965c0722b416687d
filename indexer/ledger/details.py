"""Details are stored in English, for SQL and the terminal. This keeps the messages behind them."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from indexer.base.messages import Message
from indexer.store.sql import as_json, run, scalar

MAX_KEPT_LENGTH = 600  # so that it fits an index entry


def keep_messages(conn: Connection, details: Iterable[str | None]) -> None:
    """Call with the details that a transaction stores. One with no values is its own template."""
    messages = {each for each in details if isinstance(each, Message) and each.values}
    if rows := [
        {"english": message, "parts": _parts(message)}
        for message in sorted(messages)
        if len(message) <= MAX_KEPT_LENGTH
    ]:
        run(
            conn,
            """INSERT INTO messages SELECT * FROM json_populate_recordset(NULL::messages, %(rows)s)
               ON CONFLICT DO NOTHING""",
            rows=as_json(rows),
        )


def message_of(conn: Connection, detail: str) -> str:
    """Return the message that a stored detail was made from."""
    parts = scalar(conn, "SELECT parts FROM messages WHERE english = %(detail)s", detail=detail)
    return _assembled(parts) if parts else Message(detail)


def _parts(text: str) -> object:
    if not isinstance(text, Message):
        return text
    values = {name: _parts(value) for name, value in text.values.items()}
    return {"template": text.template, "values": values}


def _assembled(parts: Any) -> str:
    if isinstance(parts, str):
        return parts
    values = {name: _assembled(value) for name, value in parts["values"].items()}
    return Message(parts["template"], **values)
