"""What a release stored opens, whole, in every later one.

Each file in `releases/` is a `zhusou backup` of the crawled demo site, with a setting, a synonym,
a pin, clicks and a takedown. Add one for each release, and never change an old one.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from indexer.admin.upgrade import rebuild_index
from indexer.store.database import Database
from indexer.store.sql import scalar
from tests.corpus import SITE, Corpus

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.zip"))
PAGES = {"0.1.0": 23, "0.2.0": 33}

# The command line, which is killed once it has indexed half of the stored pages.
KILLED_HALFWAY = """
import os, runpy, signal
from indexer.indexing.writer import IndexWriter

def index_half(self, batch, index=IndexWriter.index):
    index(self, dict.fromkeys(list(batch)[: len(batch) // 2]))
    os.kill(os.getpid(), signal.SIGKILL)

IndexWriter.index = index_half
runpy.run_module("zhusou", run_name="__main__")
"""


@pytest.mark.parametrize("backup", RELEASES, ids=lambda path: path.stem)
def test_a_released_database_opens_whole(postgres, zhusou, backup):
    environment = {"ZHUSOU_DATABASE_URL": postgres.url(postgres.create())}
    zhusou("restore", backup, env=environment, check=True)
    assert_whole(zhusou, environment, PAGES[backup.stem])


def test_the_next_command_finishes_an_upgrade_that_was_killed(postgres, zhusou):
    environment = {"ZHUSOU_DATABASE_URL": postgres.url(postgres.create())}
    for arguments in (["restore", RELEASES[0]], ["status"]):  # either may be the one to rebuild
        command = [sys.executable, "-c", KILLED_HALFWAY, *arguments]
        if status := subprocess.call(command, env=os.environ | environment, timeout=120):
            break
    assert status == -signal.SIGKILL
    with Database(environment["ZHUSOU_DATABASE_URL"]) as database, database.engine.begin() as conn:
        assert scalar(conn, "SELECT is_rebuilding FROM index_state")
        assert 0 < scalar(conn, "SELECT count(*) FROM page_entries") < PAGES["0.1.0"]
    assert_whole(zhusou, environment, PAGES["0.1.0"])


def test_an_upgrade_respells_the_queries_of_pins_and_clicks(database):
    corpus = Corpus(database).add(a="一号楼在东门", b="宿舍分配办法")
    pins = "INSERT INTO pins (query, url) VALUES ('①号楼', %(url)s), ('⑴号楼', %(url)s)"
    corpus.sql(pins, url=SITE + "b")
    clicks = "INSERT INTO clicks (query, page_id, position, visitor) VALUES ('①号楼', %(id)s, 1, 1)"
    corpus.sql(clicks, id=corpus.id_of("a"))
    corpus.sql("UPDATE index_state SET is_rebuilding = true")
    rebuild_index(database)
    assert corpus.sql("SELECT query FROM clicks") == [("1号楼",)]
    assert corpus.search("①号楼").results[0].pinned


def assert_whole(zhusou, environment, pages):
    counted = zhusou("sql", "--csv", "SELECT count(*) FROM pages", env=environment, check=True)
    assert counted.stdout.split() == ["count", str(pages)]  # whichever command opens it first
    with Database(environment["ZHUSOU_DATABASE_URL"]) as database:
        corpus = Corpus(database)
        assert corpus.searcher.settings["rank.link"] == 0.3
        assert corpus.search("图书馆").total == 0  # the site is internal
        pinned, *others = corpus.search("图书馆", insider=True, explain=True).results
        assert pinned.pinned
        assert [result.explain["user"] > 0 for result in others].count(True) == 1
        unclicked = {result.url for result in others if not result.explain["user"]}
        assert corpus.found("藏书楼", insider=True) >= unclicked > set()
        assert corpus.sql("SELECT count(*) FROM urls WHERE reason = 'taken down'") == [(1,)]
    zhusou("check", env=environment, check=True)
