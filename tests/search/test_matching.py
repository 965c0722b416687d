"""What a page says, and the queries that must or must not find it."""

import html as markup
import re

import pytest

from tests.corpus import Corpus, html

PAGES = {
    "editor": "文本编辑器",
    "tissue": "卫生纸巾特价",
    "bank": "中国农业发展银行",
    "fruit": "新鲜水果",
    "contact": "联系人：赵建光",
    "broker": "青山证券股份有限公司",
    "traditional": "國際論壇",
    "simplified": "学术会议",
    "classic": "经典",
    "kimono": "和服的穿法",
    "makeup": "化妆和服装",
    "turn": "扭转乾坤",
    "repeat": "反覆運算",
    "dry": "天氣乾燥",
    "engine": "搜索引擎的工作原理",
    "diet": "减肥有许多方法",
    "diet-only": "减肥很难",
    "indeed": "的确如此",
    "band": "The Who",
    "cpp": "C++ 入门",
    "csharp": "C# 入门",
    "c": "C 入门",
    "dotnet": "使用.NET开发",
    "net": "a fishing net",
    "node": "Node.js 入门",
    "phone": "iPhone15",
    "firmware": "PD1728_A_1",
    "other-firmware": "PD1728_B_1",
    "wide": "５Ｇ网络",
    "game": "Hitman™",
    "cafe": "Café de\u0301ja\u0300 vu",
    "ligature": "ﬁnal hy\xadphen",
    "running": "She runs happily",
    "department": "IT 部门",
    "finance": "财务部门",
    "comma": "李，四",
    "radical": "⼤⻔⼝",
    "figure": "See Fig. 3, ①2026年",
    "what": "這是什麼",
    "option": "call dpkg -i in __init__",
    "plain-init": "the init system",
    "rare": "𠮷野家",
    "wrapped": "奖学\n金申请",
    "inline": html("<p>招<span>生</span>简<b>章</b></p>", "一"),
    "cells": html("<table><tr><td>张</td><td>三</td></tr></table>", "二"),
    "spaced": html("<h1>通　知</h1><p>图书\n馆开放</p>", "三"),
    "shown-script": html("<p>写作 &lt;script&gt;alert(1)&lt;/script&gt; 即可</p>", "四"),
    "sources": html(
        '<script>var secret</script><style>.styled{}</style><div>hi</div><img alt="Google">',
        "heading",
        '<meta name="description" content="summary">',
    ),
    **{
        f"notice-{number}": f"校办发〔2026〕{number}号 关于第{other}周的安排，2026年"
        for number, other in ((46, 47), (47, 3), (48, 47))
    },
}


@pytest.fixture(scope="module")
def corpus(make_database):
    with make_database() as database:
        yield Corpus(database).add(PAGES)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("编辑器", "editor"),
        ("卫生纸", "tissue"),
        ("农业", "bank"),
        ("果", "fruit"),
        ("赵建光", "contact"),
        ("建光", "contact"),
        ("青山 公司", "broker"),
        ("青山 -公司", ""),
        ("国际论坛", "traditional"),
        ("學術會議", "simplified"),
        ("景点", ""),
        ("转乾", "turn"),
        ("覆運算", "repeat"),
        ("干燥", "dry"),
        ("减肥的方法", "diet"),
        ('"the who"', "band"),
        ("the who", "band"),
        ("C++", "cpp"),
        ("c#", "csharp"),
        (".NET", "dotnet"),
        ("node.js", "node"),
        ("iphone 15", "phone"),
        ("PD1728", "firmware other-firmware"),
        ("pd1728_a_1", "firmware"),
        ("5g", "wide"),
        ("hitman", "game"),
        ("cafe deja", "cafe"),
        ("final hyphen", "ligature"),
        ("running", "running"),
        ("IT部门", "department"),
        ("李四", ""),
        ('"李，四"', "comma"),
        ("大", "radical"),
        ("𠮷野", "rare"),
        ("dpkg -i", "option"),
        ("__init__", "option"),
        ("init", "option plain-init"),
        ("intitle:summary OR 农业", "bank"),
        ("减肥，inurl:only", "diet-only"),
        ("fig.3 2026", "figure"),
        ('"这是什么"', "what"),
        ("奖学金", "wrapped"),
        ('"招生简章"', "inline"),
        ('"张三"', ""),
        ('"张 三"', ""),
        ("通知", "spaced"),
        ("图书馆", "spaced"),
        ("heading summary hi google", "sources"),
        ("secret", ""),
        ("styled", ""),
        ("农业 OR 水果", "bank fruit"),
        ("农业 ＯＲ “新鲜水果”", "bank fruit"),
        ("减肥 －方法", "diet-only"),
        ('减肥 -"许多方法"', "diet-only"),
        ("intitle:heading", "sources"),
        ("intitle：summary", ""),
        ("减肥 inurl:only", "diet-only"),
        ("减肥inurl:only", "diet-only"),
        ("减肥 -inurl:only", "diet"),
        ("减肥 after:soon", ""),
        ('"新鲜', "fruit"),
        ("-减肥", ""),
        ("", ""),
        ("？！", ""),
    ],
)
def test_query_finds_exactly(corpus, query, expected):
    assert corpus.found(query) == set(expected.split())
    assert corpus.search(query).total == len(expected.split())


def test_a_query_of_stop_words_keeps_them(corpus):
    assert "indeed" in corpus.found("的")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("C", "c"),
        ("校办发[2026]47号", "notice-47"),
        ("校办发【2026】47号", "notice-47"),
        ("校办发〔2026〕48号", "notice-48"),
    ],
)
def test_a_name_finds_its_own_page_first(corpus, query, first):
    assert corpus.ranked(query)[0] == first


def test_a_word_is_far_above_characters_that_merely_meet(corpus):
    word, characters = corpus.search("和服", explain=True).results
    assert word.url.endswith("kimono")
    assert word.explain["term"] > 3 * characters.explain["term"]


def test_terms_are_words_without_stop_words(corpus):
    assert corpus.search("搜索引擎原理").terms == ["搜索引擎", "原理"]
    assert corpus.search("减肥的方法").terms == ["减肥", "方法"]
    assert corpus.search("vlookup怎么用").terms == ["vlookup"]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("国际论坛", ["國際論壇"]),
        ("5g", ["５Ｇ"]),
        ("happily run", ["runs", "happily"]),
        ("奖学金", ["奖学\n金"]),
        ("c++", ["C++"]),
        ("alert", ["alert"]),
    ],
)
def test_marks_keep_the_spelling_of_the_page(corpus, query, marked):
    [result] = corpus.search(query).results
    assert re.findall("<mark>(.*?)</mark>", result.snippet, re.DOTALL) == marked


def test_markup_in_a_text_stays_text(corpus):
    [result] = corpus.search("即可").results
    plain = re.sub("</?mark>", "", result.snippet)
    assert "<" not in plain
    assert markup.unescape(plain) == "写作 <script>alert(1)</script> 即可"


def test_partial_matches_follow_and_name_what_they_lack(corpus):
    answer = corpus.search("减肥的方法", size=2)
    assert [(r.url.rpartition("/")[2], r.missing) for r in answer.partial] == [
        ("diet-only", ["方法"])
    ]
    assert not corpus.search("减肥的方法", size=1).partial


@pytest.mark.parametrize("binding", ['"许多"', "-很难", "inurl:editor", "intitle:减肥"])
def test_phrases_exclusions_and_filters_bind_partial_matches(corpus, binding):
    partial = corpus.search(f"减肥 游泳 {binding}").partial
    assert not [result for result in partial if result.url.endswith("diet-only")]
