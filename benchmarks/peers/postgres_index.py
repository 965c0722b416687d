"""jieba + PostgreSQL's own text search: GIN, ts_rank and ts_headline."""

import threading
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from typing import Any

import psycopg2
from psycopg2.extras import execute_values

from benchmarks.corpus import Record
from benchmarks.peers.words import GAP, parse

_TABLE = """
CREATE TABLE documents (
    id serial PRIMARY KEY, url text, host text, title text, body text,
    vector tsvector GENERATED ALWAYS AS (to_tsvector('simple', body)) STORED);
ALTER TABLE documents ALTER vector SET STORAGE MAIN"""

# Headlines are made for the ten best alone.
_SEARCH = """
SELECT total, url, title, score, ts_headline('simple', body, {query})
FROM (SELECT id, ts_rank(vector, {query}) AS score, count(*) OVER () AS total FROM documents
      WHERE vector @@ {query} AND (%(host)s = '' OR host = %(host)s)
      ORDER BY score DESC LIMIT 10) best
JOIN documents USING (id) ORDER BY score DESC"""


def _cursor(url: str) -> Any:
    connection = psycopg2.connect(url, options="-c jit=off", client_encoding="UTF8")
    connection.autocommit = True
    return connection.cursor()


def write(url: str, records: Iterable[Record]) -> None:
    """Index records that are already cut."""
    cursor = _cursor(url)
    rows = ((one.url, one.host, one.title, one.text.replace("\0", "")) for one in records)
    with closing(cursor.connection):
        cursor.execute(f"SET synchronous_commit = off; SET maintenance_work_mem = '1GB'; {_TABLE}")
        while batch := list(islice(rows, 5000)):
            insert = "INSERT INTO documents (url, host, title, body) VALUES %s"
            execute_values(cursor, insert, batch, page_size=len(batch))
        cursor.execute("CREATE INDEX ON documents USING gin (vector)")
        cursor.execute("CREATE INDEX ON documents (host)")
        cursor.execute("VACUUM ANALYZE documents")


class Postgres(threading.local):
    """Each thread keeps a connection of its own."""

    def __init__(self, url: str) -> None:
        self._cursor = _cursor(url)

    def search(self, typed: str) -> dict[str, Any]:
        words, is_phrase, host = parse(typed)
        query = f"{'phraseto' if is_phrase else 'plainto'}_tsquery('simple', %(words)s)"
        self._cursor.execute(_SEARCH.format(query=query), {"words": " ".join(words), "host": host})
        rows = self._cursor.fetchall()
        results = [
            {"url": url, "title": title, "score": score, "snippet": snippet.replace(GAP, "")}
            for _, url, title, score, snippet in rows
        ]
        return {"total": rows[0][0] if rows else 0, "results": results}
