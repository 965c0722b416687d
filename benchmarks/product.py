"""Zhusou on a data folder of its own, driven as a user drives it."""

import json
import os
import re
from contextlib import AbstractContextManager
from pathlib import Path
from secrets import token_urlsafe
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchmarks.bench import Bench
from benchmarks.client import with_query
from benchmarks.corpus import Corpus, Record, write_records
from benchmarks.processes import Cost, Failed, Server, free_port, measure, module, serving
from indexer.store.database import Database
from indexer.store.embedded.folder import Folder
from indexer.store.embedded.server import EmbeddedServer

FIRST_SEARCH = with_query("/api/search", "第一次搜索")
_COMMON_WORD = "使用"


class Zhusou:
    def __init__(self, folder: Path) -> None:
        self.folder, self.password = folder, token_urlsafe()
        # A ZHUSOU_DATABASE_URL that is left set must not lead a benchmark to real data.
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("ZHUSOU_")}
        self._env |= {"ZHUSOU_DATA": str(folder), "ZHUSOU_ADMIN_PASSWORD": self.password}

    def __call__(self, *arguments: object) -> Cost:
        return measure(module("zhusou", *arguments), self._env, self.postgres)

    def until_searchable(self, *arguments: object) -> tuple[Cost, float]:
        """Run a command, and add the work that it leaves to the first search: the local copies.

        Return the whole cost, and the seconds by which that search is slower than the next.
        """
        work = self(*arguments)
        first, second = (self("search", _COMMON_WORD, "--json") for _ in range(2))
        if not json.loads(first.output)["total"]:
            raise Failed(f"nothing is found after {arguments}")
        copying = max(first.seconds - second.seconds, 0)
        peak = max(work.megabytes, first.megabytes)
        return Cost(work.seconds + copying, peak, work.output), copying

    def initialise(self) -> Cost:
        return self("status")

    def figure(self, select: str) -> int:
        return int(self("sql", "--csv", select).output.split()[-1])

    def page_count(self) -> int:
        return self.figure("SELECT count(*) FROM pages")

    def database_bytes(self) -> int:
        return self.figure("SELECT pg_database_size(current_database())")

    def serve(self) -> AbstractContextManager[Server]:
        port = free_port()
        return serving(module("zhusou", "serve", "--port", port), port, FIRST_SEARCH, self._env)

    def postgres(self) -> list[int]:
        return postgres_pids(self.folder)


def sign_in(port: int, password: str) -> str:
    """Return the console's cookie."""
    cookies, url = HTTPCookieProcessor(), f"http://127.0.0.1:{port}/admin/login"
    browser = build_opener(ProxyHandler({}), cookies)
    with browser.open(url) as form:
        [token, *_] = re.findall(r'name="csrf_token" value="(.+?)"', form.read().decode())
    fields = {"csrf_token": token, "name": "admin", "password": password}
    browser.open(url, urlencode(fields).encode()).close()
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in cookies.cookiejar)


def open_postgres(folder: Path) -> Database:
    """Start the embedded server of a data folder, and keep it up until the result is closed."""
    server = EmbeddedServer(folder)
    server.join()
    return Database(server.url, server)


def postgres_pids(folder: Path) -> list[int]:
    pid = Folder(folder / "postgres").ready_pid()
    return [pid] if pid else []


def compile_searcher(bench: Bench) -> None:
    """The first search after an installation compiles code, once; keep that out of the figures."""
    file = bench.fresh("input") / "one.jsonl"
    write_records(file, [Record("http://127.0.0.1/", _COMMON_WORD, _COMMON_WORD)])
    Zhusou(bench.fresh("zhusou-one-page")).until_searchable("import", file)


def indexed(bench: Bench, corpus: Corpus) -> Zhusou:
    def build(folder: Path) -> None:
        cost, _ = Zhusou(folder).until_searchable("import", corpus.path)
        print(f"Zhusou imported {corpus.label} in {cost.seconds:.1f} s, {cost.megabytes:.0f} MB.\n")

    return Zhusou(bench.cached(f"zhusou-{corpus.name}", build))
