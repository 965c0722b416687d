"""Gunicorn's threaded worker, quicker on a busy connection and plainer about bad requests."""

import select
import socket
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import orjson
from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import ThreadWorker

from indexer.search.answer import MAX_QUERY_BYTES

MAX_REQUEST_LINE_BYTES = 8190  # the most that gunicorn can enforce
_LINGER_MS = 50
_MAX_DRAINED_BYTES = 16 * 1024 * 1024


class Worker(ThreadWorker):  # type: ignore[misc]
    def handle(self, conn: Any) -> Any:
        """While threads are to spare, stay for the next request and save two thread switches."""
        while (keep_alive := super().handle(conn)) is True and self.nr_conns < self.cfg.threads:
            waiting = select.poll()
            waiting.register(conn.sock, select.POLLIN)
            if not waiting.poll(_LINGER_MS):
                break
        return keep_alive

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: BaseException) -> None:
        """Answer in JSON, as the path may be the API's, and keep the address out of the log."""
        if not isinstance(exc, ParseException):
            super().handle_error(req, client, addr, exc)
            return
        status, cause = HTTPStatus.BAD_REQUEST, "The request is not valid HTTP."
        if isinstance(exc, LimitRequestLine):
            status = HTTPStatus(414)
            cause = f"The address is too long; a query may be {MAX_QUERY_BYTES:,} bytes."
        elif isinstance(exc, LimitRequestHeaders):
            status, cause = HTTPStatus(431), "The request's headers are too large."
        body = orjson.dumps({"error": cause})
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with suppress(OSError):
            client.sendall(head.encode() + body)
            # Closing with the rest of the request unread would reset the reply too.
            close_graceful(client.dup(), max_drain=_MAX_DRAINED_BYTES)
