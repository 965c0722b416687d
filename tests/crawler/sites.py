"""Real HTTP servers on loopback, for crawls to visit."""

import itertools
import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl, urlsplit

_HOSTS = itertools.cycle(range(2, 250))
_CHARACTERS = "春夏秋冬山水风云学校图书研究教育科技文化历史地理音乐体育艺术经济法律医药农林"


def prose(seed, length=120):
    """Chinese-looking text that differs for each seed."""
    chosen = random.Random(str(seed)).choices(_CHARACTERS, k=length)
    return "".join(char + "，" * (n % 12 == 11) for n, char in enumerate(chosen)) + "。"


def page(title, *links, text=None, head=""):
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

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    kind: str = "text/html; charset=utf-8"


def redirect(location, status=302, **headers):
    return Answer(status=status, headers={"Location": location, **headers})


@dataclass
class Visit:
    path: str
    headers: object
    at: float
    status: int = 0

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.path).query))


class Site:
    """`routes` maps a path to an answer, or to a function of the visit; "*" takes the rest.

    Each site has a loopback address of its own, unless one is given.
    """

    def __init__(self, routes=None, address=None, port=0, delay=0, tls=None):
        self.routes = {} if routes is None else routes
        self.delay = delay
        self.visits = []
        self.active = self.peak = 0
        self._lock = threading.Lock()
        self.address = address or f"127.0.0.{next(_HOSTS)}"
        self._tls = tls
        self.port = port
        self.start()
        self.host = f"{self.address}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"

    def start(self):
        self._server = _Server((self.address, self.port), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self):
        return [visit.path for visit in self.visits]

    @property
    def pages(self):
        """The paths visited, but for what a crawler asks of every site."""
        chores = ("robots.txt", "sitemap.xml", "zhusou-404-check")
        return [path for path in self.paths if not any(chore in path for chore in chores)]

    def answer(self, visit):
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
    request_queue_size = 128

    def server_bind(self):  # without the base class's reverse look-up
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def handle_error(self, *_):
        pass


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        visit = Visit(self.path, self.headers, time.monotonic())
        answer = self.server.site.answer(visit)
        visit.status = answer.status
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

    def log_message(self, *_):
        pass


def tree(size, name="树"):
    """The routes of a site in which each page links to three more, and to the home page."""

    def path(number):
        return f"/{number or ''}"

    def children(number):
        return map(path, range(3 * number + 1, min(3 * number + 4, size)))

    return {path(number): page(f"{name}{number}", "/", *children(number)) for number in range(size)}
