"""Real HTTP servers on loopback, for crawls to visit."""

import itertools
import random
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

_HOSTS = itertools.cycle(range(2, 250))
_CHARACTERS = "春夏秋冬山水风云学校图书研究教育科技文化历史地理音乐体育艺术经济法律医药农林"


def prose(seed: object, length: int = 120) -> str:
    """Chinese-looking text that differs for each seed."""
    chosen = random.Random(str(seed)).choices(_CHARACTERS, k=length)
    return "".join(char + "，" * (n % 12 == 11) for n, char in enumerate(chosen)) + "。"


def page(title: str, *links: str | tuple[str, str], text: str | None = None, head: str = "") -> str:
    """A page whose links are addresses, or pairs of address and anchor text."""
    pairs = [link if isinstance(link, tuple) else (link, "链接") for link in links]
    anchors = "".join(f'<li><a href="{href}">{anchor}</a></li>' for href, anchor in pairs)
    body = f"<h1>{title}</h1><p>{prose(title) if text is None else text}</p><ul>{anchors}</ul>"
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"
    )


@dataclass
class Answer:
    """`body` is text, bytes, or an iterator of bytes to stream until the client leaves."""

    body: Any = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    kind: str = "text/html; charset=utf-8"


class Raw(Answer):
    """`body` is the whole response, head and all."""


def redirect(location: str, status: int = 302, **headers: str) -> Answer:
    return Answer(status=status, headers={"Location": location, **headers})


@dataclass
class Visit:
    path: str
    headers: object
    at: float
    status: int = 0
    client: str = ""
    form: dict[str, str] | None = None  # what a POST sent

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.path).query))


class Site:
    """`routes` maps a path to an answer, or to a function of the visit; "*" takes the rest.

    Each site has a loopback address of its own, unless one is given.
    """

    def __init__(
        self,
        routes: dict[str, Any] | None = None,
        address: str | None = None,
        port: int = 0,
        delay: float = 0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.routes = {} if routes is None else routes
        self.delay = delay
        self.visits: list[Visit] = []
        self.active = self.peak = 0
        self._lock = threading.Lock()
        self.address = address or f"127.0.0.{next(_HOSTS)}"
        self._tls = tls
        self.port = port
        self.start()
        self.host = f"{self.address}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"

    def start(self) -> None:
        self._server = _Server((self.address, self.port), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self) -> list[str]:
        return [visit.path for visit in self.visits]

    @property
    def pages(self) -> list[str]:
        """The paths visited, but for what a crawler asks of every site."""
        maintenance = ("robots.txt", "sitemap.xml", "zhusou-404-check")
        return [path for path in self.paths if not any(chore in path for chore in maintenance)]

    def answer(self, visit: Visit) -> Answer:
        with self._lock:
            self.visits.append(visit)
            self.active += 1
            self.peak = max(self.peak, self.active)
        try:
            time.sleep(self.delay)
            names = visit.path, visit.path.partition("?")[0], "*"
            found = next((self.routes[name] for name in names if name in self.routes), None)
            found = found(visit) if callable(found) else found
        finally:
            with self._lock:
                self.active -= 1
        if found is None:
            return Answer("没有", 404)
        return found if isinstance(found, Answer) else Answer(found)


class _Server(ThreadingHTTPServer):
    site: Site
    request_queue_size = 128

    def server_bind(self) -> None:  # without the base class's reverse look-up
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def handle_error(self, *_: object) -> None:
        pass


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        visit = Visit(self.path, self.headers, time.monotonic(), client=self.client_address[0])
        if self.command == "POST":
            sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
            visit.form = dict(parse_qsl(sent, keep_blank_values=True))
        answer = self.server.site.answer(visit)
        visit.status = answer.status
        if isinstance(answer, Raw):
            self.close_connection = True
            self.wfile.write(answer.body)
            return
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        headers = {"Content-Type": answer.kind, **answer.headers}
        if isinstance(body, bytes):
            headers.setdefault("Content-Length", str(len(body)))
            body = [body]
        else:
            self.close_connection = True
            headers["Connection"] = "close"
        for name, value in headers.items():
            self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()
            for chunk in body:
                self.wfile.write(chunk)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, *_: object) -> None:
        pass


def tree(size: int, name: str = "树") -> dict[str, str]:
    """The routes of a site in which each page links to three more, and to the home page."""

    def path(number: int) -> str:
        return f"/{number or ''}"

    def children(number: int) -> Iterator[str]:
        return map(path, range(3 * number + 1, min(3 * number + 4, size)))

    return {path(number): page(f"{name}{number}", "/", *children(number)) for number in range(size)}
