"""Importing articles: its speed, how its cost grows, and the size of the database."""

import os

from benchmarks.bench import Bench
from benchmarks.corpus import ARTICLES, articles, read_records, revised, write_records
from benchmarks.processes import measure, module
from benchmarks.product import Zhusou, compile_searcher, open_postgres
from benchmarks.tables import Table, ratio

SIZES = (5000, ARTICLES)
REWRITTEN = 2000
REWRITES = 10


def _speed(bench: Bench) -> None:
    header = ["Input", "Engine", "Seconds", "Peak MB", "ms a page", "Bytes a page", "Ratio"]
    table = Table("Start to searchable. jieba runs on every core.", *header)
    for corpus in (articles(bench, size) for size in SIZES):
        name = f"zhusou-{corpus.name}"
        zhusou = Zhusou(bench.fresh(name))
        empty = zhusou.database_bytes()
        os.sync()
        ours, copying = zhusou.until_searchable("import", corpus.path)
        bench.keep(name)
        costs = [(f"Zhusou (local copies {copying:.1f} s)", ours, zhusou.database_bytes() - empty)]
        if "tantivy" not in bench.skip:
            folder = bench.fresh("peer")
            theirs = measure(module("benchmarks.peers.tantivy_index", corpus.path, folder))
            costs.append(
                ("jieba + tantivy", theirs, sum(f.stat().st_size for f in folder.iterdir()))
            )
        for engine, cost, size in costs:
            each = 1000 * cost.seconds / corpus.size, size // corpus.size
            lead = "" if cost is ours else ratio(cost.seconds, ours.seconds)
            table.row(corpus.label, engine, *cost[:2], *each, lead)


def _rewrites(bench: Bench) -> None:
    corpus, file = articles(bench, REWRITTEN), bench.fresh("input") / "revised.jsonl"
    zhusou, sizes = Zhusou(bench.fresh("zhusou-rewritten")), []
    with open_postgres(zhusou.folder) as database:  # kept up, as beside a server
        empty = zhusou.database_bytes()
        for revision in range(REWRITES + 1):
            zhusou("import", write_records(file, revised(read_records(corpus.path), revision)))
            with database.engine.connect() as conn:
                size = conn.exec_driver_sql("SELECT pg_database_size(current_database())")
                sizes.append((size.scalar_one() - empty) / 1e6)
    caption = f"The database's growth as all of {corpus.label} are rewritten, with no pause:"
    table = Table(caption, "Rewrites", *map(str, range(REWRITES + 1)), "Last over first")
    table.row("MB", *sizes, ratio(sizes[-1], sizes[0]))


def run(bench: Bench) -> None:
    compile_searcher(bench)
    _speed(bench)
    _rewrites(bench)
