"""Which of the queries that visitors have typed are shown to others."""

import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.analysis.masking import mask
from indexer.analysis.pinyin import syllables
from indexer.search.query.ast import HAN_OR_LATIN, query_key
from indexer.search.reader.view import View
from indexer.search.suggest.evidence import Evidence
from indexer.store.settings import Settings
from indexer.store.sql import run

MAX_PREFIX_LENGTH = 40
MIN_VISITORS = 3
"""A query is popular once this many visitors have made it and had results."""

_POPULAR_QUERIES = 5000


class Popular(NamedTuple):
    query: str
    pinyin: str
    initials: str
    visitors: int
    is_public: bool  # enough of them came from outside


def _popular(query: str, visitors: int, is_public: bool) -> Popular:
    sounds = syllables(query.replace(" ", ""))
    return Popular(query, "".join(sounds), "".join(s[0] for s in sounds), visitors, is_public)


def load_popular(conn: Connection, limit: int = _POPULAR_QUERIES) -> list[Popular]:
    rows = run(
        conn,
        """SELECT query, count(DISTINCT visitor),
                  count(DISTINCT visitor) FILTER (WHERE NOT insider) >= %(least)s
           FROM queries WHERE total > 0 AND length(query) <= %(length)s GROUP BY query
           HAVING count(DISTINCT visitor) >= %(least)s
           ORDER BY count(DISTINCT visitor) DESC, query LIMIT %(limit)s""",
        least=MIN_VISITORS,
        length=MAX_PREFIX_LENGTH,
        limit=limit,
    )
    return [_popular(*row) for row in rows if mask(row.query) == row.query and "*" not in row.query]


@lru_cache(4)
def _allowed(lines: tuple[str, ...]) -> dict[str, Popular]:
    return {key: _popular(key, 0, True) for key in map(query_key, lines)}


def is_allowed(settings: Settings, query: str) -> bool:
    return query in _allowed(tuple(settings["suggest.allowed"]))


@lru_cache(4)
def _blocked(lines: tuple[str, ...]) -> list[list[str]]:
    return [words for line in lines if (words := query_key(line).split())]


def is_blocked(settings: Settings, text: str) -> bool:
    """Whether it holds all the words of a blocked line, in any order."""
    if not (lines := settings["suggest.blocked"]):
        return False
    key = query_key(text).replace(" ", "")
    return any(all(word in key for word in words) for words in _blocked(tuple(lines)))


def popular_queries(view: View, insider: bool) -> Iterator[Popular]:
    """Yield the queries that the operator allows, then the popular ones. See `may_be_shown`."""
    due_at, queries = view.held.get("popular", (0.0, []))
    if (started := time.monotonic()) >= due_at:
        queries = load_popular(view.conn())
        # The log is read again once that would take only a small share of the time.
        view.held["popular"] = started + 200 * (time.monotonic() - started), queries
    yield from _allowed(tuple(view.settings["suggest.allowed"])).values()
    yield from (popular for popular in queries if insider or popular.is_public)


def may_be_shown(evidence: Evidence, query: str) -> bool:
    """Whether a page says it, word for word, or the operator allows it and it has results."""
    settings = evidence.view.settings
    if is_blocked(settings, query):
        return False
    if is_allowed(settings, query):
        return evidence.finds(query) > 0
    is_words = not HAN_OR_LATIN.sub("", query).replace(" -", "?").strip(" -")
    return is_words and evidence.says(query) > 0


class Verdict(NamedTuple):
    """Whether a popular query is suggested to the public."""

    query: str
    visitors: int
    is_shown: bool
    is_blocked: bool


def verdicts(view: View, limit: int) -> list[Verdict]:
    evidence, settings = Evidence(view, insider=False), view.settings
    return [
        Verdict(
            query,
            visitors,
            (is_public or is_allowed(settings, query)) and may_be_shown(evidence, query),
            is_blocked(settings, query),
        )
        for query, _, _, visitors, is_public in load_popular(view.conn(), limit)
    ]
