import json
import socket
from http.client import HTTPConnection

import psutil
from prometheus_client.parser import text_string_to_metric_families

from indexer.store.settings import save_setting
from tests.corpus import import_records
from tests.webapp.support import serving, wait_for

RECORD = {"url": "https://example.org/", "title": "Library", "text": "Opening hours"}


def test_a_busy_port_is_one_line(zhusou):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = zhusou("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert "in use" in result.stderr


def test_long_requests_metrics_and_a_clean_stop(database, tmp_path):
    import_records(database, [RECORD])
    with database.engine.begin() as conn:
        save_setting(conn, "privacy.internal_paths", "https://example.org/staff/")
    with serving(database, tmp_path / "log") as server:
        assert server.get("/api/search?q=" + "%E4%B9%A6" * 444)[0] == 200
        for length, expected in [(4001, 400), (20_000, 400), (70_000, 414)]:
            status, body = server.get("/api/search?q=" + "a" * length)
            assert status == expected
            assert "4,000" in json.loads(body)["error"]
        assert server.get("/api/search?q=" + "a" * 2**20)[0] == 414

        # Clients that stall in mid-request hold no thread, and may still finish.
        stalled = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(100)]
        for client in stalled:
            client.sendall("GET /api/suggest?q=图书 HTTP/1.1\r\nHost: a\r\n".encode())
        assert server.get("/healthz")[0] == 200
        for client in stalled:
            with client:
                client.sendall(b"\r\n")
                assert client.recv(100).startswith(b"HTTP/1.1 200")

        kept_alive = HTTPConnection("127.0.0.1", server.port)
        for _ in range(10):
            kept_alive.request("GET", "/api/search?q=library")
            assert json.load(kept_alive.getresponse())["total"] == 1
            server.get("/api/search?q=hours")

        def metrics():
            families = text_string_to_metric_families(server.get("/metrics")[1])
            return {sample.name: sample.value for family in families for sample in family.samples}

        wait_for(lambda: metrics()["zhusou_searches_total"] == 21)
        figures = metrics()
        assert (figures["zhusou_search_seconds_count"], figures["zhusou_pages"]) == (21, 1)
        assert figures["zhusou_empty_searches_total"] == 1
        for _ in range(20):  # as pushes come, one hard on another
            kept_alive.request("POST", "/api/search", b"x" * 200_000)
            with kept_alive.getresponse() as answer:
                assert (answer.status, answer.will_close) == (405, True)
        kept_alive.close()
    assert server.process.returncode == 0
    assert "Console password: " in server.log.read_text()
    assert "zhusou config privacy.networks" in server.log.read_text()
    assert "Traceback" not in server.log.read_text()


def test_it_outlives_its_workers_and_the_database_but_not_its_master(
    database, postgres, tmp_path, wait_until_gone
):
    import_records(database, [RECORD])
    name = database.url.partition("?")[0].rpartition("/")[2]
    with serving(database, tmp_path / "log") as server:
        assert server.get("/healthz")[0] == 200
        master = server.master()
        postgres.execute(
            f"ALTER DATABASE {name} ALLOW_CONNECTIONS false",
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'",
        )
        wait_for(lambda: server.get("/healthz")[0] == 503)
        workers = master.children()
        for worker in workers:
            worker.kill()
        wait_until_gone(workers)

        # The new workers start with no database.
        status, body = server.get("/api/search?q=library")
        assert (status, "database" in json.loads(body)["error"]) == (503, True)
        for path in ("/", "/search?q=library", "/cache/1", "/admin", "/admin/login"):
            status, body = server.get(path)
            assert (status, "数据库" in body) == (503, True), path
        assert server.get("/static/base.css")[0] == 200

        postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        wait_for(lambda: server.get("/healthz")[0] == 200)
        assert json.loads(server.get("/api/search?q=library")[1])["total"] == 1

        family = psutil.Process(server.process.pid).children(recursive=True)
        assert family
        master.kill()
        wait_until_gone(family)
