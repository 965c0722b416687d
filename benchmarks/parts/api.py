"""A whole `/api/search`, with snippets, over one kept-alive connection and over sixteen."""

import json
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, takewhile
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.bench import Bench
from benchmarks.client import Client, with_query
from benchmarks.corpus import Corpus, all_sizes, articles, read_records
from benchmarks.latency import SPREAD, Pass, compare, spread, time_each, time_pass
from benchmarks.parts.crawl import HASTE, SIZES, portal
from benchmarks.peers import setup
from benchmarks.processes import Failed, Server, measure, megabytes
from benchmarks.product import Zhusou, indexed, open_postgres, postgres_pids
from benchmarks.queries import Query, hardest_queries, query_mix
from benchmarks.site import nginx
from benchmarks.tables import Table, ratio

CLIENTS = 16
PASS_SECONDS = 15  # a slow peer's pass stops here
LOAD_SECONDS = 4

_WRK = """local paths, n = {{{paths}}}, 0
request = function() n = n % #paths + 1; return wrk.format(nil, paths[n]) end"""


class Outcome(NamedTuple):
    first_pass: Pass
    per_second: float
    start_seconds: float
    megabytes: float
    mapped_megabytes: float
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


def _mapped_megabytes(pid: int) -> float:
    """Return what of a server's memory is pages of files, which the system takes back at need."""
    parent = psutil.Process(pid)
    rollups = (Path(f"/proc/{one.pid}/smaps_rollup") for one in (parent, *parent.children(True)))
    sizes = (re.findall(r"Pss_File:\s*(\d+)", path.read_text()) for path in rollups)
    return sum(int(size) for found in sizes for size in found) / 1024


def _exercise(
    bench: Bench,
    server: Server,
    paths: Sequence[str],
    postgres: Callable[[], list[int]] = list,
    seconds: float = PASS_SECONDS,
) -> Outcome:
    os.sync()
    with closing(Client(server.port)) as client:
        first_pass = time_pass(client.get, paths, lambda body: json.loads(body)["total"], seconds)
    rate = _throughput(bench, server.port, paths)
    whole, mapped = megabytes([server.pid]), _mapped_megabytes(server.pid)
    memory = whole - mapped, mapped, megabytes(postgres())
    return Outcome(first_pass, rate, server.start_seconds, *memory)


def _hardest(bench: Bench, zhusou: Zhusou, queries: Sequence[Query]) -> None:
    """Ask for the commonest characters, and then for the results page, each for the first time."""
    records = list(read_records(articles(bench).path))
    with zhusou.serve() as server, closing(Client(server.port)) as client:
        table = Table("Zhusou's hardest queries, in ms:", "Query", "Time")
        for query in hardest_queries(records):
            table.row(f"`{query}`", *time_each(client.get, [with_query("/api/search", query)]))
        client.get(with_query("/search", "第一次搜索"))  # compiles the templates
        times = time_each(client.get, [with_query("/search", query.text) for query in queries])
    caption = "The results page, with related searches, in ms:"
    Table(caption, "Queries", *SPREAD).row(len(times), *spread(times))


def _while_crawling(bench: Bench, zhusou: Zhusou, paths: Sequence[str]) -> None:
    """Time the mix for as long as a crawl at full speed lasts."""
    label, _, root = portal(bench, articles(bench, SIZES[0]))
    with (
        nginx(root, bench.fresh("nginx")) as url,
        zhusou.serve() as server,
        closing(Client(server.port)) as client,
        ThreadPoolExecutor(1) as pool,
    ):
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

    compare(corpus.label, queries, {name: outcome.first_pass for name, outcome in outcomes.items()})
    header = [
        "Engine",
        "Answers a second",
        "First answer, s",
        "Server MB",
        "Mapped files MB",
        "PostgreSQL MB",
    ]
    table = Table(f"With {CLIENTS} clients; memory is taken afterwards:", *header, "Ratio")
    for name, outcome in outcomes.items():
        lead = "" if outcome is ours else ratio(ours.per_second, outcome.per_second)
        table.row(name, *outcome[1:], lead)
    _hardest(bench, zhusou, queries)
    _while_crawling(bench, zhusou, paths)


def run(bench: Bench) -> None:
    print(
        "The peers are Flask and jieba on each engine, under Zhusou's server. Each query is asked "
        "once, straight after a start, with the files in memory. No answer is cached."
    )
    for corpus in all_sizes(bench):
        print(f"\n### {corpus.label}\n")
        _at_size(bench, corpus)
