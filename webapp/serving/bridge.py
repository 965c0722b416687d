"""Runs a WSGI application behind an event loop, which does all the waiting for clients.

A request reaches the application only once it has arrived whole, and the answer is sent only once
it is whole, so a slow client holds no thread. The usual adapters stream both through the thread.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from sys import stderr
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

import orjson

from indexer.search.types import MAX_QUERY_BYTES

THREADS = 6
MAX_QUERY_STRING_BYTES = 64 * 1024
MAX_BODY_BYTES = 32 * 1024 * 1024
BODY_SECONDS = 120
MAX_SPOOLED_BYTES = 8 * MAX_BODY_BYTES  # in temporary files, for all of a worker's requests
_MEMORY_BODY_BYTES = 64 * 1024
_CLOSE = ("Connection", "close")

_QUICK_QUERY_STRING_BYTES = 512
_QUICK_SECONDS = 0.03
_PENALTY = 20
"""After a slow answer, quick paths use threads for this many times as long as it took."""

Event = Mapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]


class _Response(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes


class _Refusal(Exception):
    def __init__(self, status: int, cause: str) -> None:
        body = orjson.dumps({"error": cause})  # as the path may be the API's
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        self.response = _Response(status, [*headers, _CLOSE], body)


class Bridge:
    """An ASGI application.

    Handing a request to a thread and back costs 50 to 80 µs, a quarter of a search. So short
    requests for `quick_paths` are answered in the loop itself, for as long as they prove quick.
    """

    def __init__(self, app: WSGIApplication, quick_paths: Collection[str]) -> None:
        self._app = app
        self._quick_paths = quick_paths
        self._threads = ThreadPoolExecutor(THREADS, "request")
        self._slow_until = 0.0
        self._spooled_bytes = 0

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            status, headers, body = await self._respond(_environ(scope), receive)
        except _Refusal as refusal:
            status, headers, body = refusal.response
        encoded = [(name.encode(), value.encode("latin-1")) for name, value in headers]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": body})

    async def _respond(self, environ: WSGIEnvironment, receive: Receive) -> _Response:
        length = len(environ["QUERY_STRING"])
        if length > MAX_QUERY_STRING_BYTES:
            raise _Refusal(414, f"The URL is too long; a query may be {MAX_QUERY_BYTES:,} bytes.")
        if "CONTENT_LENGTH" in environ or environ.pop("HTTP_TRANSFER_ENCODING", None):
            _check_size(int(environ.get("CONTENT_LENGTH", "0").partition(",")[0]))
            with SpooledTemporaryFile(_MEMORY_BODY_BYTES) as body:
                try:
                    await self._read_body(receive, body)
                    environ["CONTENT_LENGTH"], environ["wsgi.input"] = str(body.tell()), body
                    body.seek(0)
                    response = await self._in_thread(self._call, environ)
                    # This socket may now hold more than gunicorn keeps of a request that is early.
                    return response._replace(headers=[*response.headers, _CLOSE])
                finally:
                    self._spooled_bytes -= body.seek(0, 2)
        if environ["PATH_INFO"] not in self._quick_paths:
            return await self._in_thread(self._call, environ)
        if length > _QUICK_QUERY_STRING_BYTES or time.monotonic() < self._slow_until:
            # Searches in threads wait for one another, which must not keep them there.
            return await self._in_thread(partial(self._call_timed, turns=THREADS), environ)
        return self._call_timed(environ)

    async def _read_body(self, receive: Receive, body: IO[bytes]) -> None:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while (event := await receive())["type"] == "http.request":
                    self._spooled_bytes += body.write(event["body"])
                    _check_size(body.tell())
                    if body.tell() > _MEMORY_BODY_BYTES and self._spooled_bytes > MAX_SPOOLED_BYTES:
                        raise _Refusal(503, "Too many large requests are arriving; try again.")
                    if not event["more_body"]:
                        return
        except TimeoutError:
            pass
        raise _Refusal(408, f"The request did not arrive within {BODY_SECONDS} seconds.")

    def _in_thread(
        self, call: Callable[[WSGIEnvironment], _Response], environ: WSGIEnvironment
    ) -> Awaitable[_Response]:
        return asyncio.get_running_loop().run_in_executor(self._threads, call, environ)

    def _call_timed(self, environ: WSGIEnvironment, turns: int = 1) -> _Response:
        started = time.monotonic()
        response = self._call(environ)
        if (took := time.monotonic() - started) > _QUICK_SECONDS * turns:
            self._slow_until = max(self._slow_until, started + _PENALTY * took)
        return response

    def _call(self, environ: WSGIEnvironment) -> _Response:
        head: list[Any] = []
        pieces: list[bytes] = []

        def start_response(status: str, headers: Any, _error: Any = None) -> Any:
            head[:] = int(status[:3]), headers
            return pieces.append

        body = self._app(environ, start_response)
        try:
            pieces += body
        finally:
            if hasattr(body, "close"):
                body.close()
        return _Response(head[0], head[1], b"".join(pieces))


def _check_size(body_bytes: int) -> None:
    if body_bytes > MAX_BODY_BYTES:
        raise _Refusal(413, f"A request may be {MAX_BODY_BYTES >> 20} MiB.")


def _environ(scope: Event) -> WSGIEnvironment:
    path = scope["raw_path"]
    if not path.startswith(b"/"):  # a whole URL, as is sent to proxies
        path = b"/" + b"".join(path.split(b"/", 3)[3:])
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(path).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_PROTOCOL": "HTTP/" + scope["http_version"],
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input": BytesIO(),
        "wsgi.errors": stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for name, value in scope["headers"]:
        if b"_" in name:  # X_Forwarded_For must not pass for the proxy's X-Forwarded-For
            continue
        key, text = name.decode("latin-1").upper().replace("-", "_"), value.decode("latin-1")
        if key not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            key = "HTTP_" + key
        environ[key] = f"{environ[key]},{text}" if key in environ else text
    return environ
