import pytest

from indexer.admin.takedown import lift_takedown
from indexer.analysis.keys import pair_key
from indexer.indexing.run import catch_up, request_reindex
from indexer.store.schema import metadata
from tests.corpus import SITE, html

LONG = "经过评审委员会认真讨论，现将本年度获得资助的同学名单公布如下，"
LONG += "如有异议请在五个工作日内向学生处书面反映。"
SECRET = html(f'<p>{LONG * 2}</p><p>饕餮 zebrafish <a href="/other">魑魅</a></p>', "名单")


def test_a_takedown_erases_every_trace_and_holds(corpus):
    corpus.add({"list": SECRET, "mirror/list": SECRET, "other": "别的页面", "listing": "目录"})
    corpus.add(repost=html(f"<p>{LONG * 2}</p>", "转载"))
    assert corpus.searcher.suggest("zebra", True) == ["zebrafish"]
    assert "other" in corpus.found("魑魅")

    removal = corpus.take_down("http://school.example/list")
    assert removal.removed == [SITE + "list", SITE + "mirror/list"]
    assert removal.near_copies == [SITE + "repost"]

    def assert_erased():
        assert corpus.refresh().found("饕餮 OR 魑魅 OR zebrafish") == set()
        assert corpus.searcher.suggest("zebra", True) == []
        assert corpus.found("目录") == {"listing"}
        for table in metadata.tables:
            found = corpus.sql(f"SELECT 1 FROM {table} t WHERE t::text ~ '饕餮|魑魅|zebrafish'")
            assert not found, table
        key = pair_key(ord("饕"), ord("餮")).to_bytes(8)
        assert not corpus.sql(
            "SELECT 1 FROM segment_blocks WHERE position(%(k)s IN keys) > 0", k=key
        )
        assert corpus.sql("SELECT count(*) FROM raw_pages") == [(3,)]

    assert_erased()
    edited = SECRET.replace("名单", "新名单")
    corpus.add({"list": edited, "mirror/list": edited, "elsewhere": SECRET})
    request_reindex(corpus.database)
    catch_up(corpus.database)
    assert_erased()

    with corpus.database.engine.begin() as conn:
        lift_takedown(conn, "http://school.example/list")
    assert corpus.add(list=SECRET).found("饕餮") == {"list"}


@pytest.mark.parametrize("typed", ["private/", "private/*", "private"])
def test_a_prefix_covers_pages_still_to_come(corpus, typed):
    corpus.add({"private/a": "甲文件", "privately": "乙文件"})
    assert corpus.take_down(f"school.example/{typed}").removed == [SITE + "private/a"]
    assert corpus.add({"private/b": "丙文件"}).found("文件") == {"privately"}


def test_the_command_counts_a_prefix_first_and_warns_of_no_match(corpus, zhusou):
    corpus.add({"news/": "新闻列表", "news/1": "甲新闻", "news/2": "乙新闻"})
    assert zhusou("remove", "--page", SITE + "news/", check=True).stderr == ""
    assert corpus.found("新闻") == {"news/1", "news/2"}
    assert "erases: 2" in zhusou("remove", SITE + "news/", input="", check=True).stderr
    assert "Warning: no stored page" in zhusou("remove", SITE + "nwes/1", check=True).stderr
