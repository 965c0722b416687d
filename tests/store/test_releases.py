"""What a release stored opens, whole, in every later one.

Each file in `releases/` is a `zhusou backup` of the crawled demo site, with a setting, a synonym,
a pin, clicks and a takedown. Add one for each release, and never change an old one.
"""

from pathlib import Path

import pytest

from indexer.store.database import Database
from tests.corpus import Corpus

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.zip"))


@pytest.mark.parametrize("backup", RELEASES, ids=lambda path: path.stem)
def test_a_released_database_opens_whole(postgres, zhusou, backup):
    environment = {"ZHUSOU_DATABASE_URL": postgres.url(postgres.create())}
    zhusou("restore", backup, env=environment, check=True)
    counted = zhusou("sql", "--csv", "SELECT count(*) FROM pages", env=environment, check=True)
    assert counted.stdout.split() == ["count", "23"]  # whichever command opens it first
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
