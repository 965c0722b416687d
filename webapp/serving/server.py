"""`zhusou serve`: what is done once, and then in each worker."""

import socket
import sys
from contextlib import ExitStack, suppress
from functools import partial

from flask import Flask

from indexer.base.processes import share_one_heap
from indexer.index.segments import ENTRY
from indexer.search.reader.view import searchers_within
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.store.database import Database, open_database
from indexer.store.pooler import is_pooled
from indexer.store.settings import load_settings
from indexer.store.sql import scalar
from webapp.app import create_app
from webapp.auth.accounts import FIRST_ADMIN, first_password
from webapp.core.failures import DATABASE_FAILURES
from webapp.core.insiders import withholding_notice
from webapp.serving.gunicorn_server import listen, run_workers, usable_cores
from webapp.views.api import SEARCH_PATHS

MAX_WORKERS_BEHIND_POOLER = 3
"""Each keeps 3 connections, and PgBouncer's default of 20 must leave room for a crawl."""


def serve(host: str, port: int) -> None:
    share_one_heap()
    with listen(host, port) as listener, open_database() as database:
        with database.engine.begin() as conn:
            password = first_password(conn)
            entries = scalar(conn, "SELECT sum(length(entries)) FROM segments") or 0
            affordable = searchers_within(
                load_settings(conn)["search.memory_mb"], entries // ENTRY.itemsize
            )
            if is_pooled(conn.connection.dbapi_connection):
                affordable = min(affordable, MAX_WORKERS_BEHIND_POOLER)
        _announce(listener, password)
        workers = max(1, min(usable_cores(), affordable))
        with suppress(*DATABASE_FAILURES):
            _preload(database, workers)
        database.engine.dispose()
        run_workers(listener, workers, partial(_load, database, workers), SEARCH_PATHS)


def _preload(database: Database, workers: int) -> None:
    """Search once before the fork, so that the workers share the dictionaries that this loads."""
    searcher = Searcher(database, workers)
    _warn_of_withholding(database, searcher)
    searcher.search(SearchRequest("搜锁 serch", insider=True))
    searcher.suggest("sou", insider=True)
    searcher.close()


def _warn_of_withholding(database: Database, searcher: Searcher) -> None:
    with database.engine.connect() as conn:
        if notice := withholding_notice(conn, searcher):
            message, commands = notice
            print(message, *commands, sep="\n  ", file=sys.stderr, flush=True)


def _load(database: Database, workers: int, cleanup: ExitStack) -> Flask:
    """A worker takes requests only once its searcher is warm."""
    app = create_app(database, workers)
    services = app.extensions["zhusou"]
    cleanup.callback(services.close)
    services.warm_up()
    return app


def _announce(listener: socket.socket, password: str | None) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    root = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [f"Search:  {root}/", f"Console: {root}/admin"]
    if password:
        lines += [
            f"Console password: {password}",
            f"It is {FIRST_ADMIN}'s, and is shown once; `zhusou password` resets it.",
        ]
    print(*lines, sep="\n", file=sys.stderr, flush=True)
