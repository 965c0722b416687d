"""Serving the application with gunicorn."""

import gc
import os
import socket
import struct
import sys
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from indexer.base.errors import ZhusouError
from indexer.base.processes import share_one_heap
from indexer.search.reader.view import searchers_within
from indexer.store.copy import run
from indexer.store.database import Database, open_database
from indexer.store.settings import load_settings
from webapp.app import create_app
from webapp.core.secrets import first_password
from webapp.serving.gunicorn_worker import MAX_REQUEST_LINE_BYTES, Worker

MAX_WORKERS = 4
THREADS = 12  # each keeps a connection to the database
STALL_SECONDS = 30  # a client that sends or takes nothing for so long is dropped
_ALLOCATIONS_PER_COLLECTION = 10_000
_SWITCH_SECONDS = 0.0003
"""A search gives up the interpreter at each array call, and may wait this long to get it back."""


def serve(host: str, port: int) -> None:
    """Serve until SIGINT or SIGTERM. Only the calling process returns; its workers never do."""
    share_one_heap()
    with _listen(host, port) as listener, open_database() as database:
        with database.engine.begin() as conn:
            password = first_password(conn)
            [(index_bytes,)] = run(conn, "SELECT pg_total_relation_size('segment_blocks')")
            affordable = searchers_within(load_settings(conn)["search.memory_mb"], index_bytes)
        _announce(listener, password)
        workers = max(1, min(_cores(), MAX_WORKERS, affordable))
        master = os.getpid()
        try:
            _Server(database, listener, workers).run()
        except SystemExit as stop:
            if os.getpid() != master:  # the caller's clean-up is not a worker's to run
                os._exit(stop.code if isinstance(stop.code, int) else 1)
            if stop.code:
                raise ZhusouError("The web server's workers could not start.") from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise ZhusouError(f"Cannot listen on {host} port {port}: {cause}.") from None
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # each connection inherits them
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALL_SECONDS, 0))
    return listener


def _announce(listener: socket.socket, password: str | None) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    root = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [f"Search:  {root}/", f"Console: {root}/admin"]
    if password:
        lines += [f"Console password: {password}", "It is shown once; `zhusou password` resets it."]
    print(*lines, sep="\n", file=sys.stderr, flush=True)


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, database: Database, listener: socket.socket, workers: int) -> None:
        self._database = database
        self._options = {
            "bind": f"fd://{os.dup(listener.fileno())}",  # gunicorn closes what it is given
            "workers": workers,
            "worker_class": Worker,
            "threads": THREADS,
            "keepalive": 75,  # seconds; longer than proxies keep an idle connection
            "timeout": 120,
            "graceful_timeout": 2,
            "limit_request_field_size": MAX_REQUEST_LINE_BYTES,  # a Referer repeats the line
            "http_parser": "python",  # the one that Worker extends
            "forwarded_allow_ips": "",  # webapp.visitors decides whom to believe
            "control_socket_disable": True,
            "loglevel": "warning",
            "worker_exit": self._close,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        """Runs in each worker, which takes requests only once its searcher is warm."""
        app = create_app(self._database, self.cfg.workers)
        app.extensions["zhusou"].warm_up()
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.freeze()  # or a full collection would search the dictionaries, and stall a search
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        return app

    def _close(self, _arbiter: Any, _worker: Any) -> None:
        if self.callable:
            self.callable.extensions["zhusou"].close()
