"""Each host's robots.txt as a crawl last read it, to tell why a URL would not be fetched."""

from sqlalchemy import Connection

from indexer.base.robots_txt import RobotsTxt
from indexer.base.urls import origin_of, readable
from indexer.store.copy import run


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


def barring_rule(conn: Connection, url: str) -> str | None:
    query = "SELECT agent, content FROM robots_files WHERE origin = %(origin)s"
    for file in run(conn, query, origin=origin_of(url)):
        if rule := RobotsTxt(bytes(file.content), file.agent).barring_rule(url):
            return readable(rule)
    return None
