"""No client, however slow, and no statement, however long, takes the server."""

import asyncio
import re
import socket
import threading
import time

import pytest

from tests.webapp.support import serving
from webapp.core import proxy
from webapp.serving import bridge


def test_clients_that_stall_in_mid_body_hold_no_thread(database, tmp_path):
    head = (
        "POST /submit HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        "Content-Type: application/x-www-form-urlencoded\r\n"
    )
    framings = [
        ("Content-Length: 7\r\n\r\nu", "rl=:::"),
        ("Transfer-Encoding: chunked\r\n\r\n7\r\nu", "rl=:::\r\n0\r\n\r\n"),
    ] * 30 * 4  # fmt: skip
    with serving(database, tmp_path / "log") as server:
        stalled = [socket.create_connection(("127.0.0.1", server.port), 60) for _ in framings]
        for client, (start, _) in zip(stalled, framings, strict=True):
            client.sendall((head + start).encode())
        for path in ("/", "/api/search?q=a", "http://localhost/healthz"):
            assert server.get(path)[0] == 200
        for client, (_, rest) in zip(stalled[:4], framings, strict=False):
            client.sendall(rest.encode())
            assert 'value=":::"' in client.makefile(encoding="utf-8").read()
        for client in stalled:
            client.close()
        assert server.get("/healthz")[0] == 200
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_a_large_request_hard_on_the_heels_of_another_is_answered(database, tmp_path):
    first = b"GET /api/search?q=a HTTP/1.1\r\nHost: localhost\r\n\r\n"
    second = (
        b"POST /api/pages HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        b"Content-Length: 300000\r\n\r\n"
    )
    with (
        serving(database, tmp_path / "log") as server,
        socket.create_connection(("127.0.0.1", server.port), 60) as client,
    ):
        client.sendall(first + second + bytes(300_000))
        answers = client.makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (\d+)", answers) == [b"200", b"401"]


def ask(server, path="/", pieces=None, headers=()):
    """Send a request through the bridge. A piece that is None never arrives."""
    sent, waiting = [], list(pieces or ())
    scope = {
        "type": "http",
        "method": "POST" if pieces else "GET",
        "raw_path": path.encode(),
        "query_string": b"",
        "http_version": "1.1",
        "server": ("127.0.0.1", 80),
        "client": ("127.0.0.1", 1),
        "headers": [*headers, *([(b"transfer-encoding", b"chunked")] if pieces else [])],
    }

    async def receive():
        if (piece := waiting.pop(0)) is None:
            await asyncio.Future()
        return {"type": "http.request", "body": piece, "more_body": bool(waiting)}

    async def send(event):
        sent.append(event)

    asyncio.run(server(scope, receive, send))
    return sent[0]["status"], sent[1]["body"]


def echo(environ, start_response):
    start_response("200 OK", [])
    return [environ["wsgi.input"].read(), environ.get("HTTP_X_FORWARDED_FOR", "").encode()]


def test_a_body_is_bounded_in_size_and_time(monkeypatch):
    server, large = bridge.Bridge(echo, ()), bytes(100_000)
    monkeypatch.setattr(bridge, "MAX_BODY_BYTES", 250_000)
    assert ask(server, pieces=[large] * 3)[0] == 413
    assert ask(server, headers=[(b"content-length", b"250001")])[0] == 413
    monkeypatch.setattr(bridge, "MAX_SPOOLED_BYTES", 150_000)
    assert ask(server, pieces=[large] * 2)[0] == 503
    assert ask(server, pieces=[large, b"!"]) == (200, large + b"!")
    monkeypatch.setattr(bridge, "BODY_SECONDS", 0.01)
    assert ask(server, pieces=[b"a", None])[0] == 408


def test_repeated_headers_are_joined_and_look_alikes_dropped():
    headers = [(b"x-forwarded-for", b"a"), (b"x-forwarded-for", b"b"), (b"x_forwarded_for", b"c")]
    assert ask(bridge.Bridge(echo, ()), headers=headers) == (200, b"a,b")


def test_a_quick_path_leaves_the_loop_once_it_has_been_slow(monkeypatch):
    def slow(environ, start_response):
        time.sleep(0.04)
        start_response("200 OK", [])
        return [b"loop" if threading.current_thread() is threading.main_thread() else b"thread"]

    monkeypatch.setattr(bridge, "_PENALTY", 10_000)
    server = bridge.Bridge(slow, ["/quick"])
    places = [ask(server, path)[1] for path in ("/other", "/quick", "/quick")]
    assert places == [b"thread", b"loop", b"thread"]


@pytest.mark.parametrize("path", ["/api/search?q=a", "/healthz"])
def test_a_statement_that_waits_for_a_lock_gives_up(make_web, monkeypatch, path):
    web = make_web()
    monkeypatch.setattr(proxy, "VISITOR_SECONDS", 0.2)
    with web.database.engine.begin() as conn:
        conn.exec_driver_sql("LOCK TABLE settings")
        assert web.get(path).status_code == 503
    assert web.sql("SHOW statement_timeout") == [("0",)]
