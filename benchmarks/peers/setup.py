"""Build the peers' indexes, untimed and so with jieba's quick port, and serve them."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import rjieba

from benchmarks.bench import Bench
from benchmarks.corpus import Corpus, Record, read_records
from benchmarks.peers import postgres_index, tantivy_index
from benchmarks.peers.words import cut_record
from benchmarks.processes import Server, free_port, module, serving
from benchmarks.product import FIRST_SEARCH, open_postgres
from webapp.serving.server import MAX_WORKERS, THREADS


def _cut(corpus: Corpus) -> Iterator[Record]:
    return (cut_record(record, rjieba.cut) for record in read_records(corpus.path))


def tantivy_folder(bench: Bench, corpus: Corpus) -> Path:
    def build(folder: Path) -> None:
        with tantivy_index.writing(folder) as add:
            for record in _cut(corpus):
                add(record)

    return bench.cached(f"tantivy-{corpus.name}", build)


def postgres_folder(bench: Bench, corpus: Corpus) -> Path:
    """The server is the one that Zhusou embeds, with the same settings."""

    def build(folder: Path) -> None:
        with open_postgres(folder) as database:
            postgres_index.write(database.url, _cut(corpus))

    return bench.cached(f"postgresql-{corpus.name}", build)


def serve(peer: str, location: str) -> AbstractContextManager[Server]:
    """Serve under gunicorn as `zhusou serve` sets it up, with Zhusou's own quick worker."""
    port, workers = free_port(), min(len(os.sched_getaffinity(0)), MAX_WORKERS)
    options = (
        f"--bind=127.0.0.1:{port} --workers={workers} --threads={THREADS} --keep-alive=75 "
        "--worker-class=webapp.serving.gunicorn_worker.Worker --http-parser=python "
        "--no-control-socket "
        "--timeout=120 --graceful-timeout=2"
    )
    app = f"benchmarks.peers.app:create_app({peer!r}, {location!r})"
    return serving(module("gunicorn", *options.split(), app), port, FIRST_SEARCH)
