"""What the web tests share: a small corpus, a client for the application, and a real server."""

import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import text

from indexer.store.settings import save_setting
from tests.corpus import import_records
from webapp.app import create_app

PASSWORD = "correct horse 电池"
ID_NUMBER = "11010519491231002X"
MARKUP = "<img src=x onerror=window.pwned=1><script>window.pwned=1</script>\"'"
OUTSIDE = "203.0.113.9"


def wait_for(condition, seconds=60):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return outcome


def select(response, selector):
    return LexborHTMLParser(response.text).css(selector)


def texts(response, selector):
    return [node.text().strip() for node in select(response, selector)]


def fields_of(response, field):
    [form] = [form for form in select(response, "form") if form.css(f"[name='{field}']")]
    fields = {node.attributes["name"]: node.text() for node in form.css("textarea")}
    for node in form.css("input[name]"):
        if node.attributes["type"] != "checkbox" or "checked" in node.attributes:
            fields[node.attributes["name"]] = node.attributes.get("value") or ""
    for node in form.css("select"):
        chosen = node.css_first("[selected]") or node.css_first("option")
        fields[node.attributes["name"]] = chosen.attributes["value"] or ""
    return fields


class Web:
    """The application on one database, seen through Flask's test client."""

    def __init__(self, database, records=(), settings=None):
        self.database = database
        with database.engine.begin() as conn:
            for name, typed in (settings or {}).items():
                save_setting(conn, name, typed)
        if records:
            import_records(database, records)
        self.app = create_app(database)
        self.services = self.app.extensions["zhusou"]
        self.client = self.app.test_client()

    def request(self, method, path, address="127.0.0.1", headers=None, **options):
        headers = {"Accept-Language": "en"} | (headers or {})
        environ = {"REMOTE_ADDR": address}
        return self.client.open(
            path, method=method, headers=headers, environ_overrides=environ, **options
        )

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def search(self, query, **options):
        return self.get("/api/search", query_string={"q": query}, **options).json

    def post_form(self, path, data, **options):
        """Send a console form as a browser would, with the token from its page."""
        token = select(self.get(path, **options), "[name=csrf_token]")[0].attributes["value"]
        return self.request("POST", path, data=data | {"csrf_token": token}, **options)

    def open_form(self, path, field):
        """Return what a browser would post from the form that holds this field, left untouched."""
        return fields_of(self.get(path), field)

    def sign_in(self, password=PASSWORD, path="/admin/login", name="", **options):
        return self.post_form(path, {"name": name, "password": password}, **options)

    def sql(self, statement, **values):
        with self.database.engine.begin() as conn:
            result = conn.execute(text(statement), values)
            return [tuple(row) for row in result] if result.returns_rows else None

    def page_id(self, url):
        return self.sql("SELECT id FROM pages WHERE url = :url", url=url)[0][0]


class Server:
    """`zhusou serve` on a free port."""

    def __init__(self, process, log):
        self.process, self.log = process, log
        found = wait_for(lambda: re.search(r"http://127.0.0.1:(\d+)/admin\n", log.read_text()))
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def master(self):
        """The parent of the web workers."""
        [found] = [c for c in psutil.Process(self.process.pid).children() if "serve" in c.cmdline()]
        return found

    def get(self, path):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()


@contextmanager
def serving(database, log, **env):
    command = [sys.executable, "-m", "zhusou", "serve", "--port", "0"]
    env = os.environ | {"ZHUSOU_DATABASE_URL": database.url} | env
    with log.open("w") as output, subprocess.Popen(command, env=env, stderr=output) as process:
        try:
            yield Server(process, log)
        finally:
            process.terminate()


@contextmanager
def serving_site(pages, may_finish):
    """A site in GBK, whose /late.html keeps a crawl running until the event is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/late.html":
                may_finish.wait(60)
            body = pages.get(self.path.partition("?")[0], "").encode("gbk")
            kind = "plain" if self.path.endswith(".txt") else "html"
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", f"text/{kind}; charset=gbk")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
