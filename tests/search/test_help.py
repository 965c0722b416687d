"""Snippets, word lists, suggestions, corrections and related things."""

import pytest

from indexer.index.new_words import propose_words
from tests.corpus import Corpus, name_of


@pytest.fixture(scope="module")
def library(make_database):
    with make_database() as database:
        yield Corpus(database).add(
            engine="搜索引擎依靠倒排索引和爬虫，排序使用 PageRank algorithm",
            crawler="爬虫为搜索引擎抓取网页，再建立倒排索引",
            search="搜索图书要用目录，重庆的图书馆很大",
            canteen="食堂的饭菜可口，早餐有包子",
            breakfast="早餐的包子在食堂二楼",
        )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("搜", "搜索引擎"),
        ("sousuo", "搜索"),
        ("sou suo", "搜索"),
        ("ssyq", "搜索引擎"),
        ("chongq", "重庆"),
        ("ALGO", "algorithm"),
        ("食堂 包", "食堂 包子"),
        ("倒排索", "倒排索引"),
    ],
)
def test_suggestions(library, typed, expected):
    assert expected in library.searcher.suggest(typed, insider=False)


def test_no_suggestion_leads_nowhere(library):
    assert library.searcher.suggest("食堂 爬", insider=False) == []


def test_a_query_is_suggested_only_once_several_visitors_had_results(corpus):
    corpus.add(a="食堂的早餐")

    def searched_by(query, visitors, total=1):
        corpus.sql(
            """INSERT INTO queries (query, visitor, insider, total, took_ms)
               SELECT %(query)s, unnest(%(visitors)s), false, %(total)s, 1""",
            query=query,
            visitors=visitors,
            total=total,
        )
        return query in Corpus(corpus.database).searcher.suggest("食", insider=False)

    assert not searched_by("食堂 早餐", [1] * 20)
    assert not searched_by("食堂 早", [1, 2, 3], total=0)
    assert searched_by("食堂 早餐", [2, 3])
    assert "食堂 早餐" in corpus.searcher.related_searches("早餐", insider=False)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("搜锁引擎", "搜索引擎"),
        ("shitang 包子", "食堂 包子"),
        ("algoritm", "algorithm"),
        ("食糖 site:school.example", "食堂 site:school.example"),
        ("食糖 爬虫", None),
        ("食堂", None),
        ("qwertyuiop", None),
    ],
)
def test_corrections_are_offered_only_with_results(library, typed, expected):
    assert library.search(typed).correction == expected


def test_related_pages_and_searches(library):
    related = library.searcher.related_pages(library.id_of("canteen"), insider=False)
    assert [name_of(page) for page in related] == ["breakfast"]
    assert "食堂 包子" in library.searcher.related_searches("食堂", insider=False)


def test_a_snippet_shows_the_passage_that_covers_the_query(corpus):
    filler = "这一句和查询没有关系。" * 30
    corpus.add(a=f"奖学金很多。{filler}申请很难。{filler}奖学金的申请在九月开始。{filler}")
    [result] = corpus.search("奖学金 申请").results
    assert "<mark>奖学金</mark>的<mark>申请</mark>在九月开始" in result.snippet


def test_a_dictionary_word_is_one_term_and_stays_findable_before_a_reindex(corpus):
    corpus.add(a="学习搜索引擎优化的方法").set("words.dictionary", "搜索引擎优化")
    answer = corpus.search("搜索引擎优化")
    assert (answer.terms, answer.total) == (["搜索引擎优化"], 1)
    assert corpus.found("优化") == {"a"}


def test_stop_words_can_be_edited_without_a_reindex(corpus):
    corpus.add(a="关于放假的通知", b="放假").set("words.stop", "通知")
    assert corpus.found("放假通知") == {"a", "b"}
    assert corpus.found("放假的") == corpus.found("通知") == {"a"}


def test_synonyms_match_and_rank_below_the_word_itself(corpus):
    corpus.add(a="电脑维修", b="计算机维修", c="Personal computers 维修", d="手机维修")
    corpus.set("words.synonyms", "电脑，计算机, personal computer")
    assert corpus.ranked("计算机 维修")[0] == "b"
    assert corpus.found("计算机 维修") == corpus.found("personal computer") == {"a", "b", "c"}
    assert corpus.found('"电脑"') == {"a"}
    assert any("<mark>电脑</mark>" in r.snippet for r in corpus.search("计算机").results)


def test_a_synonym_of_several_words_loses_no_page(corpus):
    corpus.add(a="减肥有好方法", b="瘦身", c="wifi", d="Wi-Fi")
    corpus.set("words.synonyms", "减肥方法, 瘦身\nwifi, wi-fi")
    assert corpus.found("减肥的方法") == {"a", "b"}
    assert corpus.found("wifi") == corpus.found("wi-fi") == {"c", "d"}


def test_new_words_are_proposed_until_accepted(corpus):
    around = zip(
        ["学习", "讨论", "使用", "喜欢", "介绍", "研究"],
        ["很好", "最快", "不错", "开始", "结束", "成功"],
        strict=True,
    )
    filler = "今天天气晴朗，同学们在操场上活动。" * 9
    corpus.add({f"p{n}": f"{filler}{a}蛛搜{b}" for n, (a, b) in enumerate(around)})
    assert "蛛搜" in [proposal.word for proposal in propose_words(corpus.database)]
    corpus.set("words.dictionary", "蛛搜")
    assert "蛛搜" not in [proposal.word for proposal in propose_words(corpus.database)]
