"""Cards, many sites and pushed pages, timed on a copy of an index, as they change it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import cycle, islice

import orjson

from benchmarks.bench import Bench
from benchmarks.client import Client, with_query
from benchmarks.corpus import Corpus, Record, read_records
from benchmarks.latency import Step, time_each
from benchmarks.processes import Failed, measure
from benchmarks.product import Zhusou, indexed, open_postgres, sign_in
from benchmarks.site import nginx
from indexer.ledger.cards import Card, save_card

SITES = 1000
PUSHED_TOGETHER = (1, 100)
_PATIENCE_SECONDS = 30


def _push(port: int, key: str, records: Sequence[Record]) -> None:
    body = orjson.dumps([record._asdict() for record in records])
    with closing(Client(port)) as client:
        if orjson.loads(client.post("/api/pages", body, key))["failed"]:
            raise Failed("a push was refused")


def _wait_for(client: Client, record: Record) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while record.url.encode() not in client.get(with_query("/api/search", record.title)):
        if time.monotonic() > deadline:
            raise Failed(f"{record.url} was pushed, but is not found")
        time.sleep(0.05)


def _pushes(port: int, key: str, corpus: Corpus, url: str) -> Iterator[Step]:
    records = (
        Record(f"{url}s{n}/pushed.html", f"quokka{n}x", one.text[::-1])  # so that it is no copy
        for n, one in enumerate(cycle(islice(read_records(corpus.path), SITES)))
    )
    with closing(Client(port)) as client:
        for size in PUSHED_TOGETHER:
            answered, found = [], []
            for batch in ([*islice(records, size)] for _ in range(3)):
                answered += time_each(partial(_push, port, key), [batch])
                found += time_each(partial(_wait_for, client), batch[-1:])
            yield f"push of {size}, until answered", answered
            yield f"push of {size}, from then until found", found


def feature_steps(bench: Bench, corpus: Corpus, words: Sequence[str]) -> Iterator[Step]:
    zhusou, root = Zhusou(bench.fresh("zhusou-features")), bench.fresh("input")
    measure(["cp", "--archive", f"{indexed(bench, corpus).folder}/.", zhusou.folder])
    (root / "index.html").touch()
    with nginx(root, bench.fresh("nginx")) as url, open_postgres(zhusou.folder) as database:
        (root / "sites.txt").write_text("".join(f"{url}s{n}/\n" for n in range(SITES)))
        for action, *arguments in (["add", root / "sites.txt", "--public"], ["list"]):
            yield f"`zhusou site {action}`", [1000 * zhusou("site", action, *arguments).seconds]
        yield "`zhusou status`", [1000 * zhusou("status").seconds]
        with database.engine.begin() as conn:
            for word in words:
                save_card(conn, Card(None, word, url, "网上办理", [word]))
        key = zhusou("key", "add", "benchmark").output.strip()
        with zhusou.serve() as server, closing(Client(server.port)) as client:
            client.cookie = sign_in(server.port, zhusou.password)
            searches = [with_query("/search", word) for word in words]
            yield "results page with a card", time_each(client.get, searches)
            for path in ("/", "/advanced", "/admin", "/admin/sites", "/admin/cards", "/metrics"):
                yield path, time_each(client.get, [path] * 3)
            yield from _pushes(server.port, key, corpus, url)
