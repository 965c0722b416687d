"""What a release stored opens, whole, in every later one.

Each file in `releases/` is a `zhusou backup` of the crawled demo site, with a setting, a synonym,
a pin, clicks and a takedown. Add one for each release, and never change an old one.
"""

from pathlib import Path

import pytest

from indexer.indexing.run import catch_up
from indexer.store.database import Database
from tests.corpus import Corpus

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.zip"))


@pytest.mark.parametrize("backup", RELEASES, ids=lambda path: path.stem)
def test_a_released_database_opens_whole(postgres, zhusou, backup):
    environment = {"ZHUSOU_DATABASE_URL": postgres.url(postgres.create())}
    zhusou("restore", backup, env=environment, check=True)
    with Database(environment["ZHUSOU_DATABASE_URL"]) as database:
        catch_up(database)  # a later revision may have asked for pages to be indexed again
        corpus = Corpus(database)
        assert corpus.sql("SELECT count(*) FROM pages") == [(23,)]
        assert corpus.searcher.settings["rank.link"] == 0.3
        assert corpus.search("图书馆").total == 0  # the site is internal
        pinned, *others = corpus.search("图书馆", insider=True, explain=True).results
        assert pinned.pinned
        assert [result.explain["user"] > 0 for result in others].count(True) == 1
        assert corpus.found("藏书楼", insider=True) >= {result.url for result in others}
        assert corpus.sql("SELECT count(*) FROM urls WHERE reason = 'taken down'") == [(1,)]
    zhusou("check", env=environment, check=True)
