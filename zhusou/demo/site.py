"""Serves the demo's pages, which are kept in `pages.toml` and laid out by `page.html`."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from jinja2 import Template


def render_pages() -> dict[str, bytes]:
    """Each page's HTML, by path."""
    folder = files(__package__)
    pages = tomllib.loads((folder / "pages.toml").read_text(encoding="utf-8"))
    layout = Template((folder / "page.html").read_text(encoding="utf-8"), autoescape=True)
    return {path: layout.render(path=path, pages=pages).encode() for path in pages}


@contextmanager
def serve_demo() -> Iterator[str]:
    """Serve the site on a free port of the loopback interface, and give its URL."""
    pages = render_pages()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = pages.get(self.path)
            if page is None:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
