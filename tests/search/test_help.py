"""Snippets, word lists, suggestions, corrections and related things."""

import pytest

from indexer.analysis.title_parts import title_parts
from indexer.indexing.dictionary.word_discovery import propose_words
from tests.corpus import SITE, Corpus, html, name_of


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


@pytest.fixture(scope="module")
def manual(make_database):
    def page(title, text):
        return html(f"<p>{text}</p>", f"{title} - 办公手册")

    common = {f"given{n}": page(f"Note {n}", f"A given name, giving {n}. 右键") for n in range(5)}
    with make_database() as database:
        yield Corpus(database).add(
            common,
            pivot=page("数据透视表", "数据透视表可以汇总数据"),
            filter=page("筛选数据透视表", "先选中一列，再插入条件"),
            bank=page("重庆银行简介", "这里是简介"),
            mail=page("写信", "用邮件合并写很多信"),
            cells=page("单元格", "右键单击，然后合并"),
            remote=page("10.3. 遠端登入", "遠端伺服器需要網路"),
            apt=page(
                "Packages",
                "Run apt-get or apt-cache, then apt-get again. Dictionaries, a dictionary",
            ),
            tasks=page("Tasks", "With asyncio, a given task waits. Call asyncio.gather or gather"),
            lists=html(
                "<h2>Nested comprehensions</h2><p>seq1 seq1 foo foo foo comprehensions</p>",
                "Data structures - 办公手册",
            ),
            more=page("Loops", "Nested loops, seq1 seq1 foo foo foo, and comprehensions"),
        )


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("数据透", "数据透视表"),
        ("shujutou", "数据透视表"),
        ("shuju tou", "数据透视表"),
        ("sjts", "数据透视表"),
        ("chongqingyinh", "重庆银行简介"),
        ("data s", "data structures"),
        ("邮件合", "邮件合并"),
        ("apt-", "apt-get"),
        ("apt-c", "apt-cache"),
        ("如何插", "如何插入"),
        ("asyncio g", "asyncio gather"),
        ("Tasks OR Loops gat", "Tasks OR Loops gather"),
        ("遠端登", "遠端登入"),
        ("遠端 網", "遠端 網路"),
        ("远端 网", "远端 网路"),
    ],
)
def test_the_first_suggestion(manual, typed, first):
    assert manual.searcher.suggest(typed, insider=False)[0] == first


def test_a_site_name_is_not_suggested_as_a_title(manual):
    assert manual.searcher.suggest("bgsc", insider=False) == []


@pytest.mark.parametrize(
    ("title", "parts"),
    [
        ("招生简章_研究生院-某大学", ["招生简章", "研究生院", "某大学"]),
        ("os.path — low-level paths | docs", ["os.path", "low-level paths", "docs"]),
        ("6.2. apt-get", ["apt-get"]),
        ("长" * 15, []),
        ("考生 20260001", []),
        ("ls -l", []),
    ],
)
def test_the_parts_of_a_title(title, parts):
    assert title_parts(title) == parts


def test_pinyin_is_answered_in_the_script_of_the_pages(corpus):
    corpus.add(a=html("<p>網路設定</p>", "遠端連線"))
    assert corpus.searcher.suggest("yuanduanl", insider=False) == ["遠端連線"]
    assert corpus.search("wanglu").correction == "網路"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("shujutoushibiao", "数据透视表"),
        ("shuju toushibiao", "数据 透视表"),
        ("youjianhebing", "邮件合并"),
        ("youjian hebing", "邮件 合并"),
        ("youjian 合并", "邮件 合并"),
        ("youjian danji", "右键 单击"),
        ("dictionery", "dictionary"),
        ("dictionaties", "dictionaries"),
        ("chongqingdejianjie", None),
        ("zhelishijianjie", "这里是简介"),
        ("asyncoi gathr", "asyncio gather"),
        ("遠端 網錄", "遠端 網路"),
        ("biaoshuju", None),
    ],
)
def test_corrections_choose_words_that_stand_together(manual, typed, expected):
    assert manual.search(typed).correction == expected


def test_related_searches_come_from_titles_and_headings(manual):
    def related(query):
        return manual.searcher.related_searches(query, insider=False)

    assert related("数据透视表")[0] == "筛选数据透视表"
    assert set(related("comprehensions")) == {"data structures", "loops", "comprehensions nested"}
    assert related("網路") == ["遠端登入"]


def test_no_help_comes_from_a_page_that_the_visitor_cannot_see(corpus):
    def offers(insider):
        searcher = corpus.refresh().searcher
        typed = ["裁", "caiyuan", "cymd", "通知 裁", "如何裁", "通知", "plan-", "plan z", "x OR 裁"]
        found = [text for one in typed for text in searcher.suggest(one, insider)]
        found += [corpus.search(q, insider=insider).correction or "" for q in ("caiyuanmingdan",)]
        return " ".join(found + searcher.related_searches("通知", insider))

    corpus.set("privacy.internal_paths", "school.example/staff/")
    secret = html("<h2>通知裁员</h2><p>通知裁员，通知裁员 plan-zebra</p>", "裁员名单")
    corpus.add({"staff/list": secret, "open": "通知 名单 plan x"})
    assert all(word in offers(True) for word in ("裁员名单", "通知裁员", "plan-zebra"))
    assert not any(word in offers(False) for word in ("裁", "zebra"))
    corpus.take_down(SITE + "staff/list")
    assert not any(word in offers(True) for word in ("裁", "zebra"))
    assert not corpus.sql("SELECT 1 FROM word_list WHERE words ~ '裁员'")


def test_no_help_shows_an_id_number(corpus):
    number = "11010519491231002X"
    corpus.add(a=html(f"<p>考生 id{number} no-a{number} {number} 名单</p>", f"考生{number}"))
    typed = ["考", "id", "考生 i", "考生 1", "no-", f"{number} 名"]
    found = [text for one in typed for text in corpus.searcher.suggest(one, insider=True)]
    found += corpus.searcher.related_searches("名单", insider=True)
    assert "考生" in found
    assert "1949" not in " ".join(found)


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
