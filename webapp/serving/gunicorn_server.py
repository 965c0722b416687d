"""Gunicorn's asynchronous workers, each running a WSGI application through the bridge."""

import os
import re
import resource
import socket
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from functools import partial
from wsgiref.types import WSGIApplication

import gunicorn_h1c
from gunicorn.app.base import BaseApplication
from gunicorn.asgi import parser

from indexer.base.errors import ZhusouError
from indexer.base.processes import collect_garbage_rarely, return_free_memory
from webapp.serving.bridge import Bridge

MAX_WORKERS = 8
MAX_HEADER_BYTES = 16 * 1024
STALL_SECONDS = 30  # a client that takes nothing of its answer for so long is dropped
_EARLY_BYTES = 1 << 20  # more than the socket of a connection that has had no upload holds
_SWITCH_SECONDS = 0.0003
"""A search gives up the interpreter at each array call, and may wait this long to get it back."""

Loader = Callable[[ExitStack], WSGIApplication]
"""Makes the application in a worker. The stack is closed when that worker ends."""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, MAX_WORKERS)


def listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise ZhusouError(f"Cannot listen on {host} port {port}: {cause}.") from None
    # Each connection inherits these.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, STALL_SECONDS)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * STALL_SECONDS)
    return listener


def run_workers(
    listener: socket.socket, workers: int, load: Loader, quick_paths: Collection[str]
) -> None:
    """Serve until SIGINT or SIGTERM. Only the calling process returns; its workers never do."""
    # A waiting client costs a descriptor, and the usual allowance is only 1,024.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # curl sends the Chinese in a query string as it was typed, and gunicorn has no setting for it.
    parser.RFC9112_TARGET_INVALID = re.compile(rb"[\x00-\x20\x7f]")
    # Nor for what its parser keeps of a request that comes hard on an answer's heels: 64 kB.
    gunicorn_h1c.H1CProtocol = partial(gunicorn_h1c.H1CProtocol, limit_remaining=_EARLY_BYTES)
    return_free_memory()
    collect_garbage_rarely()  # a collection in a worker would copy the pages that they share
    master = os.getpid()
    try:
        _Gunicorn(listener, workers, load, quick_paths).run()
    except SystemExit as stop:
        if os.getpid() != master:  # the caller's clean-up is not a worker's to run
            os._exit(stop.code if isinstance(stop.code, int) else 1)
        if stop.code:
            raise ZhusouError("The web server's workers could not start.") from None


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, listener: socket.socket, workers: int, load: Loader, quick_paths: Collection[str]
    ) -> None:
        self._load, self._quick_paths = load, quick_paths
        self._cleanup = ExitStack()
        self._options = {
            "bind": f"fd://{os.dup(listener.fileno())}",  # gunicorn closes what it is given
            "workers": workers,
            "worker_class": "asgi",
            "asgi_loop": "uvloop",
            "asgi_lifespan": "off",
            "http_parser": "fast",
            "keepalive": 75,  # seconds; longer than proxies keep an idle connection
            "timeout": 120,
            "graceful_timeout": 2,
            "limit_request_line": 0,  # 1 MiB; any other value stops at 8,190 bytes
            "limit_request_field_size": MAX_HEADER_BYTES,
            "forwarded_allow_ips": "",  # webapp.core.visitors decides whom to believe
            "control_socket_disable": True,
            "loglevel": "error",
            "worker_exit": lambda _arbiter, _worker: self._cleanup.close(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Bridge:
        app = self._load(self._cleanup)
        sys.setswitchinterval(_SWITCH_SECONDS)
        return_free_memory()
        collect_garbage_rarely()
        return Bridge(app, self._quick_paths)
