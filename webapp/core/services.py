"""What one web process holds. All of it can be rebuilt from the database."""

from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cached_property
from wsgiref.types import WSGIEnvironment

from flask import current_app, request
from sqlalchemy import Connection

from indexer.extract.pool import ParserPool
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest, SearchResponse
from indexer.store.database import Database
from webapp.core.failures import DATABASE_FAILURES
from webapp.core.query_log import QueryLog, Search
from webapp.core.secrets import signing_key
from webapp.core.time_limits import limit_statements
from webapp.core.visitors import Visitor, Visitors


class Services:
    """Connects on first use, so that a worker can start while the database is away."""

    def __init__(self, database: Database, processes: int) -> None:
        limit_statements(database.engine)
        self.database = database
        self.query_log = QueryLog(database.engine)
        self.searcher = Searcher(database, processes)
        self._cleanup = ExitStack()
        self._visitors: Visitors | None = None

    @cached_property
    def key(self) -> bytes:
        with self.database.engine.begin() as conn:
            return signing_key(conn)

    @cached_property
    def readers(self) -> ParserPool:
        """For the console, which reads a stored page again to show its blocks."""
        return self._cleanup.enter_context(ParserPool(1))

    @property
    def keeps_logs(self) -> bool:
        return bool(self.searcher.settings["privacy.log_days"])

    def warm_up(self) -> None:
        """Load the index and the dictionaries, which the first visitor would wait for."""
        with suppress(*DATABASE_FAILURES):
            self.searcher.warm_up()

    def identify(self, environ: WSGIEnvironment) -> Visitor:
        settings, visitors = self.searcher.settings, self._visitors
        if visitors is None or visitors.settings is not settings:
            visitors = self._visitors = Visitors(settings, self.key)
        return visitors.identify(environ)

    def search(self, asked: SearchRequest, typed: str, visitor: Visitor) -> SearchResponse:
        """Answer a visitor, and log the query as it was typed."""
        answer = self.searcher.search(asked)
        logged = typed if asked.page == 1 and self.keeps_logs else None
        self.query_log.add(Search(logged, visitor, answer.total, answer.took_ms))
        return answer

    def close(self) -> None:
        self.searcher.close()
        self.query_log.close()
        self._cleanup.close()


def services() -> Services:
    found: Services = current_app.extensions["zhusou"]
    return found


def current_visitor() -> Visitor:
    return services().identify(request.environ)


def transaction() -> AbstractContextManager[Connection]:
    return services().database.engine.begin()
