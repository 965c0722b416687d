"""Each host's robots.txt as a crawl last read it, to tell why a URL would not be fetched."""

from collections.abc import Callable
from functools import cache

from sqlalchemy import Connection

from indexer.base.robots_txt import RobotsTxt
from indexer.base.urls import origin_of, readable
from indexer.store.sql import run


def store_robots_file(conn: Connection, origin: str, agent: str, content: bytes) -> None:
    with conn.begin():
        run(
            conn,
            """INSERT INTO robots_files VALUES (%(origin)s, %(agent)s, %(content)s)
               ON CONFLICT (origin) DO UPDATE SET agent = %(agent)s, content = excluded.content""",
            origin=origin,
            agent=agent,
            content=content,
        )


def robots_rules(conn: Connection) -> Callable[[str], str | None]:
    """Return a function that gives the rule that bars a URL, and reads each file once."""
    origins = {row.origin for row in run(conn, "SELECT origin FROM robots_files")}

    @cache
    def file_of(origin: str) -> RobotsTxt:
        query = "SELECT agent, content FROM robots_files WHERE origin = %(origin)s"
        [file] = run(conn, query, origin=origin)
        return RobotsTxt(bytes(file.content), file.agent)

    def barring_rule(url: str) -> str | None:
        origin = origin_of(url)
        rule = file_of(origin).barring_rule(url) if origin in origins else None
        return readable(rule) if rule else None

    return barring_rule
