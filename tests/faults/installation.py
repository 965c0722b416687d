"""Zhusou as an operator runs it: a data folder, `zhusou serve`, and commands beside it."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import quote

import psutil
import psycopg2

from indexer.admin.check import check_index
from indexer.store.database import Database
from indexer.store.embedded.folder import Folder
from indexer.store.embedded.server import EmbeddedServer
from tests.faults.load import Load
from tests.faults.pages import VersionedSite
from tests.faults.processes import KEEPER, adopting_orphans, family, running
from tests.webapp.support import Server, wait_for

# A lock that lets searches pass, and the start of a statement that has to wait for it: one of the
# last before the writer's commit.
PUBLISHING = "LOCK segments IN SHARE MODE", "COPY segments "
MERGING = "SELECT FROM segments FOR KEY SHARE", "DELETE FROM segments "


class Command(psutil.Popen):
    def finish(self):
        """Wait for it, and for all that shares its output. It has worked, or says why not."""
        output, said = self.communicate(timeout=180)
        assert "Traceback" not in said, said
        if self.returncode == 1:
            assert said.startswith("Error: "), output + said
            assert said.count("\n") == 1, said
        return self.returncode, output + said

    def succeed(self):
        status, said = self.finish()
        assert status == 0, said
        return said


class Installation:
    """It has crawled `site`, and serves it. Commands start with `prefix`."""

    def __init__(self, folder, prefix=()):
        self.folder, self.data = folder, folder / "data"
        self._prefix = prefix

    def __enter__(self):
        with ExitStack() as cleanup:
            self._processes = cleanup.enter_context(adopting_orphans())
            self.site = VersionedSite("熊猫", 100)
            cleanup.callback(self.site.stop)
            log = self.folder / "serve.log"
            output = cleanup.enter_context(log.open("w"))
            self.server = Server(self._start("serve", "--port", "0", stderr=output), log)
            self.run("crawl", self.site.url)
            self.refresh_views()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_):
        with self._cleanup:
            self.server.process.terminate()
            assert self.server.process.wait(60) == 0
            wait_for(lambda: not self._processes())

    def start(self, *arguments):
        return self._start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def run(self, *arguments):
        return self.start(*arguments).succeed()

    def refresh_views(self):
        """Have every web worker see all pages: a view may lag behind them, but not behind rules."""
        self.run("config", "search.memory_mb", "1100")

    def change(self, name):
        """The arguments of a command that replaces every page, the site being rewritten for it."""
        if name == "reindex":
            return [name]
        self.site.rewrite()
        if name == "crawl":
            return [name, "--recrawl"]
        return [name, self.site.save(self.folder / "pages.jsonl")]

    def searching(self, *allowed, **totals):
        return Load(self.server, {self.site.word: [self.site.size], **totals}, allowed)

    def total(self, query):
        status, body = self.server.get(f"/api/search?q={quote(query)}")
        return json.loads(body)["total"] if status == 200 else None

    def postmaster(self):
        return psutil.Process(Folder(self.data / "postgres").ready_pid())

    def _connect(self):
        return closing(psycopg2.connect(EmbeddedServer(self.data).url))

    def sql(self, statement, *values):
        with self._connect() as connection, connection.cursor() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall()

    @contextmanager
    def stalled(self, moment, *arguments):
        """Start a command and hold it with half a change written. Gives it, and its backend."""
        lock, statement = moment
        with self._connect() as holder, holder.cursor() as cursor:
            cursor.execute(f"SET lock_timeout = 60000; {lock}")
            command = self.start(*arguments)

            def waiting():
                assert command.poll() is None, command.communicate()
                return self.sql(
                    """SELECT pid FROM pg_stat_activity
                       WHERE wait_event_type = 'Lock' AND starts_with(query, %s)""",
                    statement,
                )

            yield command, psutil.Process(wait_for(waiting)[0][0])

    def assert_no_orphans(self):
        def orphans():
            processes = self._processes()
            return processes - family(self.server.process, *running(KEEPER, processes))

        wait_for(lambda: not orphans())

    def assert_whole(self, other_pages=0):
        """The index is sound, nothing waits, and searches find the site as it is now."""
        site = self.site
        pages = site.size + other_pages
        if self._prefix:  # only a command can reach its disk
            assert self.run("check") == f"The index agrees with all {pages} pages.\n"
        else:
            with Database(EmbeddedServer(self.data).url) as database:
                assert check_index(database) == (pages, 0, [])
        wait_for(lambda: self.total(f"{site.word} {site.version}") == site.size)
        self.assert_no_orphans()
        assert "Traceback" not in self.server.log.read_text(), self.server.log.read_text()

    def _start(self, *arguments, **streams):
        env = os.environ | {"ZHUSOU_DATA": str(self.data)}
        words = [*self._prefix, sys.executable, "-m", "zhusou", *map(str, arguments)]
        return Command(words, env=env, **streams)
