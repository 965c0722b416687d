"""A peer's `/api/search`, in Flask. Run with the peer's name, its location and a port."""

import sys
from typing import Any

import jieba
from flask import Flask, request

from benchmarks.peers.postgres_index import Postgres
from benchmarks.peers.tantivy_index import Tantivy
from webapp.serving.gunicorn_server import listen, run_workers, usable_cores


def create_app(peer: str, location: str) -> Flask:
    engine = Tantivy(location) if peer == "tantivy" else Postgres(location)
    app = Flask(__name__)

    @app.get("/api/search")
    def search() -> dict[str, Any]:
        return engine.search(request.args["q"])

    return app


if __name__ == "__main__":
    peer, location, port = sys.argv[1:]
    jieba.initialize()
    with listen("127.0.0.1", int(port)) as listener:
        run_workers(listener, usable_cores(), lambda _: create_app(peer, location), ["/api/search"])
