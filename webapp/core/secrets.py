"""The key that signs cookies and clicks, which all web servers share through the database."""

from secrets import token_hex

from sqlalchemy import Connection

from indexer.store.sql import run, scalar


def signing_key(conn: Connection) -> bytes:
    # Reading first lets a server run on a read-only replica.
    while (key := scalar(conn, "SELECT value FROM secrets WHERE name = 'signing_key'")) is None:
        run(
            conn,
            "INSERT INTO secrets VALUES ('signing_key', %(key)s) ON CONFLICT DO NOTHING",
            key=token_hex(32),
        )
    return bytes.fromhex(key)
