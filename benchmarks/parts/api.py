"""A whole `/api/search`, with snippets, over one kept-alive connection and over sixteen."""

import json
import os
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, takewhile
from typing import NamedTuple

from benchmarks.bench import Bench
from benchmarks.client import Client, with_query
from benchmarks.corpus import Corpus, articles, both_sizes, read_records
from benchmarks.latency import SPREAD, Passes, compare, spread, time_each, time_passes
from benchmarks.parts.crawl import HASTE, SIZES, portal
from benchmarks.peers import setup
from benchmarks.processes import Failed, Server, measure, megabytes
from benchmarks.product import Zhusou, indexed, open_postgres, postgres_pids
from benchmarks.queries import QUERIES_OF_A_KIND, hardest_queries, make_queries, query_mix
from benchmarks.site import nginx
from benchmarks.tables import Table, ratio

CLIENTS = 16
PASS_SECONDS = 15  # a peer's first pass stops here, and its second asks the same queries
LOAD_SECONDS = 4
REST_SECONDS = 15
STRAIN_SECONDS = 20

_WRK = """local paths, n = {{{paths}}}, 0
request = function() n = n % #paths + 1; return wrk.format(nil, paths[n]) end"""


class Outcome(NamedTuple):
    passes: Passes
    per_second: float
    start_seconds: float
    megabytes: float
    postgres_megabytes: float


def _throughput(
    bench: Bench, port: int, paths: Sequence[str], seconds: int = LOAD_SECONDS
) -> float:
    script = bench.fresh("input") / "paths.lua"
    script.write_text(_WRK.format(paths=", ".join(f'"{path}"' for path in paths)))
    options = f"-t1 -c{CLIENTS} -d{bench.scaled(seconds)}s --timeout=60s"
    for _ in range(2):  # the first round warms the workers that one connection never reached
        report = measure(["wrk", *options.split(), "-s", script, f"http://127.0.0.1:{port}"]).output
    rate = re.search(r"Requests/sec:\s*(\S+)", report)
    if not rate or "Non-2xx" in report or "Socket errors" in report:
        raise Failed(report)
    return float(rate[1])


def _exercise(
    bench: Bench,
    server: Server,
    paths: Sequence[str],
    postgres: Callable[[], list[int]] = list,
    seconds: float = PASS_SECONDS,
) -> Outcome:
    os.sync()
    with closing(Client(server.port)) as client:
        passes = time_passes(client.get, paths, lambda body: json.loads(body)["total"], seconds)
    rate = _throughput(bench, server.port, paths)
    memory = megabytes([server.pid]), megabytes(postgres())
    return Outcome(passes, rate, server.start_seconds, *memory)


def _after_a_rest(bench: Bench, zhusou: Zhusou, paths: Sequence[str]) -> None:
    with zhusou.serve() as server, closing(Client(server.port)) as client:
        time.sleep(seconds := bench.scaled(REST_SECONDS))
        times = time_each(client.get, paths)
    caption = f"Zhusou's first pass, after {seconds} s in which it reads common terms ahead, in ms:"
    Table(caption, "Queries", *SPREAD).row(len(times), *spread(times))


def _under_strain(bench: Bench, zhusou: Zhusou) -> None:
    """Ask for the commonest characters, then for more terms than the caches can hold."""
    records = list(read_records(articles(bench).path))
    table = Table("Zhusou's hardest queries, in ms:", "Query", "Cold", "Warm")
    for query in hardest_queries(records):
        with zhusou.serve() as server, closing(Client(server.port)) as client:
            table.row(f"`{query}`", *time_each(client.get, [with_query("/api/search", query)] * 2))
    many = make_queries(records, bench.scaled(5 * QUERIES_OF_A_KIND, 10), bench.seed)
    with zhusou.serve() as server:
        paths = [with_query("/api/search", query.text) for query in many]
        _throughput(bench, server.port, paths, STRAIN_SECONDS)
        memory = megabytes([server.pid])
    print(f"\nAfter {CLIENTS} clients have asked {len(many):,} queries, it takes {memory:,.0f} MB.")


def _while_crawling(bench: Bench, zhusou: Zhusou, paths: Sequence[str]) -> None:
    """Time the mix, once warm, for as long as a crawl at full speed lasts."""
    label, _, root = portal(bench, articles(bench, SIZES[0]))
    with (
        nginx(root, bench.fresh("nginx")) as url,
        zhusou.serve() as server,
        closing(Client(server.port)) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        time_each(client.get, paths)
        writing = pool.submit(zhusou, "crawl", url, *HASTE)
        times = time_each(client.get, takewhile(lambda _: not writing.done(), cycle(paths)))
        writing.result()
    caption = f"Zhusou while a site of {label} is crawled, in ms:"
    Table(caption, "Queries", *SPREAD).row(len(times), *spread(times))


def _at_size(bench: Bench, corpus: Corpus) -> None:
    queries = query_mix(bench)
    paths = [with_query("/api/search", query.text) for query in queries]
    # On a copy, so that the kept index gets neither the setting nor the new pages.
    zhusou = Zhusou(bench.fresh("zhusou-copy"))
    measure(["cp", "-a", f"{indexed(bench, corpus).folder}/.", zhusou.folder])
    os.sync()
    zhusou("config", "search.cached_answers", "off")
    with zhusou.serve() as server:
        ours = _exercise(bench, server, paths, zhusou.postgres, float("inf"))
    outcomes = {"Zhusou": ours}
    if "tantivy" not in bench.skip:
        with setup.serve("tantivy", str(setup.tantivy_folder(bench, corpus))) as server:
            outcomes["tantivy"] = _exercise(bench, server, paths)
    if "postgresql" not in bench.skip:
        folder = setup.postgres_folder(bench, corpus)
        with open_postgres(folder) as database, setup.serve("postgresql", database.url) as server:
            outcomes["PostgreSQL"] = _exercise(bench, server, paths, lambda: postgres_pids(folder))

    compare(corpus.label, queries, {name: outcome.passes for name, outcome in outcomes.items()})
    header = ["Engine", "Answers a second", "First answer, s", "Server MB", "PostgreSQL MB"]
    table = Table(f"With {CLIENTS} clients; memory is taken afterwards:", *header, "Ratio")
    for name, outcome in outcomes.items():
        lead = "" if outcome is ours else ratio(ours.per_second, outcome.per_second)
        table.row(name, *outcome[1:], lead)
    _after_a_rest(bench, zhusou, paths)
    _under_strain(bench, zhusou)
    _while_crawling(bench, zhusou, paths)


def run(bench: Bench) -> None:
    print(
        "The peers are Flask and jieba on each engine, under Zhusou's gunicorn set-up. No whole "
        "answer is cached. Cold is the first pass after a start, with the files in memory."
    )
    for corpus in both_sizes(bench):
        print(f"\n### {corpus.label}\n")
        _at_size(bench, corpus)
