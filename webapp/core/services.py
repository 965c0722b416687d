"""What one web process holds. All of it can be rebuilt from the database."""

from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cached_property
from wsgiref.types import WSGIEnvironment

from flask import current_app, g, request
from sqlalchemy import Connection
from werkzeug.http import parse_cookie

from indexer.extract.pool import ParserPool
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest, SearchResponse
from indexer.store.database import Database
from webapp.auth.sign_ins import PASS_COOKIE, holder_of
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
    def parsers(self) -> ParserPool:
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
        visitor = visitors.identify(environ)
        if not visitor.insider and PASS_COOKIE in environ.get("HTTP_COOKIE", ""):
            return visitor._replace(insider=self._is_staff(environ))
        return visitor

    def _is_staff(self, environ: WSGIEnvironment) -> bool:
        """An account that is bound to some sites must not see the others' internal pages."""
        with self.database.engine.connect() as conn:
            account = holder_of(conn, parse_cookie(environ).get(PASS_COOKIE, ""))
        return account is not None and not account.is_bound

    def search(self, asked: SearchRequest, typed: str, visitor: Visitor) -> SearchResponse:
        """Answer a visitor, and log the query as it was typed."""
        answer = self.searcher.search(asked)
        logged = typed if asked.page == 1 and self.keeps_logs else None
        self.query_log.add(Search(logged, asked.query, visitor, answer.total, answer.took_ms))
        return answer

    def close(self) -> None:
        self.searcher.close()
        self.query_log.close()
        self._cleanup.close()


def services() -> Services:
    found: Services = current_app.extensions["zhusou"]
    return found


def current_visitor() -> Visitor:
    if "visitor" not in g:
        g.visitor = services().identify(request.environ)
    visitor: Visitor = g.visitor
    return visitor


def transaction() -> AbstractContextManager[Connection]:
    return services().database.engine.begin()
