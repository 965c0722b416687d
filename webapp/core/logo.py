"""The operator's logo. It is kept in the database, which every server and backup shares."""

import re
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.base.messages import byte_size
from indexer.store.sql import run

MAX_LOGO_BYTES = 512 * 1024

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/svg+xml": rb"(?:\xef\xbb\xbf)?\s*(?:<[?!](?!doctype html).{,2000}?)?<svg\s",
}


class Logo(NamedTuple):
    content: bytes
    content_type: str


def read_logo(content: bytes) -> Logo:
    """Check an uploaded file."""
    if len(content) > MAX_LOGO_BYTES:
        raise ZhusouError("A logo may be up to %(size)s.", size=byte_size(MAX_LOGO_BYTES))
    for content_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL | re.IGNORECASE):
            return Logo(content, content_type)
    raise ZhusouError("A logo must be a PNG, JPEG, GIF, WebP or SVG file.")


def load_logo(conn: Connection) -> Logo | None:
    rows = run(conn, "SELECT content, content_type FROM logo")
    return Logo(bytes(rows[0].content), rows[0].content_type) if rows else None


def save_logo(conn: Connection, logo: Logo | None) -> None:
    run(conn, "LOCK logo IN EXCLUSIVE MODE; DELETE FROM logo")
    if logo:
        run(conn, "INSERT INTO logo VALUES (%(content)s, %(content_type)s)", **logo._asdict())
