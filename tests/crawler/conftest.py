"""Real crawls, in subprocesses, and a look at what they left in the database."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import text

from indexer.admin.sites import add_site
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from tests.crawler.sites import Site

ROOT = Path(__file__).parents[2]


class World:
    """A database, the sites that are crawled into it, and the crawlers that do so."""

    def __init__(self, database, cleanup):
        self.database = database
        self.env = {"ZHUSOU_DATABASE_URL": database.url}
        self._cleanup = cleanup

    def serve(self, *arguments, **options):
        site = Site(*arguments, **options)
        self._cleanup.callback(site.stop)
        return site

    def add(self, url, **rules):
        with self.database.engine.begin() as conn:
            return add_site(conn, url, **rules)

    def start(self, *arguments, prelude="", program="scrapy", **settings):
        """Start a crawl. `prelude` is Python that runs first, in its process."""
        launch = {
            "scrapy": "from scrapy.cmdline import execute; execute()",
            "zhusou": "from zhusou.cli import main; main()",
        }[program]
        words = ["crawl", "site"] if program == "scrapy" else ["crawl"]
        words += [*arguments, *(f"--set={name}={value}" for name, value in settings.items())]
        process = subprocess.Popen(
            [sys.executable, "-c", f"{prelude}\n{launch}", *words],
            cwd=ROOT,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def crawl(self, *arguments, status=0, **options):
        """Crawl to the end, and return what was said."""
        return self.finish(self.start(*arguments, **options), status)

    def finish(self, process, status=0):
        output, said = process.communicate(timeout=240)
        assert (process.returncode, output) == (status, ""), said
        assert "Traceback" not in said, said
        return said

    def sql(self, statement, **values):
        with self.database.engine.begin() as conn:
            result = conn.execute(text(statement), values)
            return result.all() if result.returns_rows else None

    def row(self, url):
        rows = self.sql("SELECT * FROM urls WHERE url = :url", url=url)
        return rows[0] if rows else None

    def verdict(self, url):
        row = self.row(url)
        return row and (row.state, row.reason)

    def pages(self, site):
        """The paths of a site's searchable pages."""
        urls = self.sql("SELECT url FROM pages WHERE starts_with(url, :site)", site=site.url + "/")
        return {url.removeprefix(site.url) for (url,) in urls}

    def search(self, query):
        answer = Searcher(self.database).search(SearchRequest(query, insider=True))
        return [result.url for result in answer.results]

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "waited a minute in vain"
            time.sleep(0.02)


@contextmanager
def _world(make_database):
    with make_database() as database, ExitStack() as cleanup:
        yield World(database, cleanup)


@pytest.fixture
def world(make_database):
    with _world(make_database) as world:
        yield world


@pytest.fixture(scope="module")
def shared_world(make_database):
    """One world for a module whose tests look at the same crawl."""
    with _world(make_database) as world:
        yield world
