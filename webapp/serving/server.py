"""`zhusou serve`: what is done once, and then in each worker."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

from flask import Flask

from indexer.base.processes import share_one_heap
from indexer.search.reader.view import searchers_within
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.store.copy import run
from indexer.store.database import Database, open_database
from indexer.store.settings import load_settings
from webapp.app import create_app
from webapp.core.failures import DATABASE_FAILURES
from webapp.core.secrets import first_password
from webapp.serving.gunicorn_server import listen, run_workers, usable_cores
from webapp.views.api import SEARCH_PATHS


def serve(host: str, port: int) -> None:
    share_one_heap()
    with listen(host, port) as listener, open_database() as database:
        with database.engine.begin() as conn:
            password = first_password(conn)
            [(index_bytes,)] = run(conn, "SELECT pg_total_relation_size('segment_blocks')")
            affordable = searchers_within(load_settings(conn)["search.memory_mb"], index_bytes)
        _announce(listener, password)
        workers = max(1, min(usable_cores(), affordable))
        _preload(database, workers)
        run_workers(listener, workers, partial(_load, database, workers), SEARCH_PATHS)


def _preload(database: Database, workers: int) -> None:
    """Search once before the fork, so that the workers share the dictionaries that this loads."""
    with suppress(*DATABASE_FAILURES):
        searcher = Searcher(database, workers)
        searcher.search(SearchRequest("搜锁 serch", insider=True))
        searcher.suggest("sou", insider=True)
    database.engine.dispose()


def _load(database: Database, workers: int, cleanup: ExitStack) -> Flask:
    """A worker takes requests only once its searcher is warm."""
    app = create_app(database, workers)
    services = app.extensions["zhusou"]
    cleanup.callback(services.close)
    # A thread keeps the connection that it searched on, and this one has no time limit.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(services.warm_up).result()
    return app


def _announce(listener: socket.socket, password: str | None) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    root = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [f"Search:  {root}/", f"Console: {root}/admin"]
    if password:
        lines += [f"Console password: {password}", "It is shown once; `zhusou password` resets it."]
    print(*lines, sep="\n", file=sys.stderr, flush=True)
