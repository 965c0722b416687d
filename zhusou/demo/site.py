"""Serves the demo's pages, which are kept in `pages.toml` and laid out by `page.html`."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from io import BytesIO
from zipfile import ZipFile

from jinja2 import Template

_TYPES = {
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
        <Default Extension="rels"
            ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
        <Override PartName="/word/document.xml" ContentType=
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/>
        </Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
        <Relationship Id="r1" Target="word/document.xml"
            Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument"/></Relationships>""",
    "word/document.xml": f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"><w:body>'
    "{% for line in lines %}<w:p><w:r><w:t>{{ line }}</w:t></w:r></w:p>{% endfor %}"
    "</w:body></w:document>",
}


def render_pages() -> dict[str, bytes]:
    """Each page's bytes, by path."""
    folder = files(__package__)
    pages = tomllib.loads((folder / "pages.toml").read_text(encoding="utf-8"))
    layout = Template((folder / "page.html").read_text(encoding="utf-8"), autoescape=True)

    def render(path: str) -> bytes:
        page = pages[path]
        if "file" in page:
            return (folder / str(page["file"])).read_bytes()
        if path.endswith(".docx"):
            return _word_document([page["title"], *page["body"].splitlines()])
        return str(layout.render(path=path, pages=pages)).encode()

    return {path: render(path) for path in pages}


def _word_document(lines: list[str]) -> bytes:
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, markup in _WORD_PARTS.items():
            archive.writestr(name, Template(markup, autoescape=True).render(lines=lines))
    return packed.getvalue()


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
            self.send_header("Content-Type", _TYPES.get(self.path.rpartition(".")[2], "text/html"))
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
