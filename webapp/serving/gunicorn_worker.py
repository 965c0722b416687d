"""Gunicorn's threaded worker, made quick for busy clients, patient with slow ones, and plain."""

import select
import socket
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import quote_from_bytes

import orjson
from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException
from gunicorn.http.message import Request
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import _DEFER, ThreadWorker

from indexer.search.types import MAX_QUERY_BYTES

MAX_REQUEST_LINE_BYTES = 64 * 1024
MAX_HEAD_BYTES = 2 * MAX_REQUEST_LINE_BYTES

_LINGER_MS = 50
_MAX_DRAINED_BYTES = 16 * 1024 * 1024
_ASCII = bytes(range(128))


class _Request(Request):  # type: ignore[misc]
    def read_line(self, unreader: Any, buf: Any, limit: int = 0) -> Any:
        # Gunicorn's own limit stops at 8,190 bytes, short of a pasted Chinese paragraph.
        return super().read_line(unreader, buf, MAX_REQUEST_LINE_BYTES)

    def parse_request_line(self, line_bytes: bytes) -> None:
        # curl sends the Chinese in a query string as it was typed.
        if not line_bytes.isascii():
            line_bytes = quote_from_bytes(line_bytes, _ASCII).encode()
        super().parse_request_line(line_bytes)


class Worker(ThreadWorker):  # type: ignore[misc]
    def handle(self, conn: Any) -> Any:
        """Serve a connection's requests, giving it back to the poller whenever it is slow."""
        if not conn.initialized:
            conn.init()
            conn.parser.mesg_class = _Request
        outcome = _DEFER
        try:
            while self._has_request(conn):
                outcome = super().handle(conn)
                if outcome is not True or not self._has_spare_threads():
                    return outcome
        except OSError:
            return False
        except LimitRequestHeaders as error:
            self.handle_error(None, conn.sock, conn.client, error)
            return False
        return _DEFER if conn.parser.unreader.buf.getvalue() else outcome

    def _has_spare_threads(self) -> bool:
        return bool(self.nr_conns <= self.cfg.threads)

    def _has_request(self, conn: Any) -> bool:
        """Gather a request's head, so that parsing it never holds a thread.

        With threads to spare, wait a moment: that saves a busy client two thread switches.
        """
        unreader, waiting = conn.parser.unreader, select.poll()
        waiting.register(conn.sock, select.POLLIN)
        head = unreader.take_buffered()
        try:
            while b"\n\r\n" not in head and b"\n\n" not in head:
                if len(head) > MAX_HEAD_BYTES:
                    if b"\n" in head:
                        raise LimitRequestHeaders("head")
                    break  # the parser refuses the line
                if not waiting.poll(_LINGER_MS if self._has_spare_threads() else 0):
                    return False
                if not (more := conn.sock.recv(MAX_REQUEST_LINE_BYTES)):
                    break  # the parser meets the end too
                head += more
            return True
        finally:
            unreader.unread(head)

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
