"""Build the peers' indexes, untimed and so with jieba's quick port, and serve them."""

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
    """Serve under the same server as `zhusou serve` does."""
    port = free_port()
    return serving(module("benchmarks.peers.app", peer, location, port), port, FIRST_SEARCH)
