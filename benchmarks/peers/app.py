"""A peer's `/api/search`, in Flask."""

from typing import Any

import jieba
from flask import Flask, request

from benchmarks.peers.postgres_index import Postgres
from benchmarks.peers.tantivy_index import Tantivy


def create_app(peer: str, location: str) -> Flask:
    jieba.initialize()
    engine = Tantivy(location) if peer == "tantivy" else Postgres(location)
    app = Flask(__name__)

    @app.get("/api/search")
    def search() -> dict[str, Any]:
        return engine.search(request.args["q"])

    return app
