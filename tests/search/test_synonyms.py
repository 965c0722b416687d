"""The vocabulary that ships, and what the operator makes of it."""

import random

import pytest

from indexer.analysis.tokenizer import Segmenter
from indexer.analysis.user_lists import DEFAULT_STOP_WORDS
from indexer.search.query.parser import Parser
from indexer.search.query.synonyms import name_of, shipped_entries
from tests.corpus import Corpus

PAGES = {
    "exempt": "推荐免试研究生工作办法",
    "failed": "课程不及格的学生应当参加",
    "title": "专业技术职务评聘",
    "graduate": "研究生招生信息",
    "project": "大学生创新创业训练计划",
    "major": "重大创新成果",
    "leak": "排查内存泄漏",
    "account": "银行帐号变更",
    "dismissal": "用人单位解除劳动合同",
    "landlord": "房东的话",
}


@pytest.fixture(scope="module")
def campus(make_database):
    with make_database() as database:
        yield Corpus(database).add(PAGES)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("保研", "exempt"),
        ("保研办法", "exempt"),
        ("挂科的学生", "failed"),
        ("职称", "title"),
        ("研招", "graduate"),
        ("大创", "project major"),
        ("重大创新", "major"),
        ("内存泄露", "leak"),
        ('"内存泄露"', "leak"),
        ("银行账号", "account"),
        ("老板辞退", "dismissal"),
        ("出租人", ""),
        ('"保研"', ""),
    ],
)
def test_everyday_words_find_official_ones(campus, query, expected):
    assert campus.found(query) == set(expected.split())


@pytest.fixture(scope="module")
def parser():
    return Parser(Segmenter(stop_words=DEFAULT_STOP_WORDS))


def test_a_synonym_says_what_it_stands_for(parser):
    assert [one.text for one in parser.parse("想保研").wanted] == ["想", "保研"]
    term = parser.parse("换宿舍").wanted[0].term
    assert (term.stands_for, term.synonym_texts[0]) == ("换宿舍", "宿舍调整")


def test_every_entry_of_the_vocabulary_takes_effect(parser):
    entries = shipped_entries()
    assert len(entries) == len(set(map(repr, entries))) > 1400
    for typed, found in entries:
        terms = [one.term for word in typed for one in parser.parse(word).wanted]
        assert any(term.synonyms or term.variants for term in terms), typed
        assert all(map(name_of, typed + found))


def test_the_operator_overrides_the_vocabulary_or_switches_it_off(corpus):
    corpus.add(PAGES).set("words.synonyms", "保研 ＝> 不及格\n挂科 =>\n泄露 =>")
    assert corpus.found("保研") == {"failed"}
    assert corpus.found("不及格") == {"failed"}
    assert corpus.found("挂科") == corpus.found("泄露") == set()
    assert corpus.found("职称") == {"title"}
    corpus.set("words.vocabulary", "off")
    assert corpus.found("职称") == corpus.found("账号") == set()
    assert corpus.found("保研") == {"failed"}


def test_abbreviations_are_learnt_from_the_pages_that_the_visitor_may_see(corpus):
    corpus.set("privacy.internal_paths", "school.example/staff/")
    corpus.add(
        {
            "rule": "由学校实验动物福利委员会（以下简称“实福委”）负责",
            "full": "实验动物福利委员会开会",
            "short": "请咨询实福委",
            "home": {"title": "海洋工程学院", "text": "欢迎"},
            "news": {"title": "高原建设纪实", "text": "高原建设"},
            "more": {"title": "高原建设成果", "text": "成果"},
            "person": "教授高建",
            "staff/plan": "关于校区搬迁方案（简称校搬案）",
            "moving": "校区搬迁方案公布",
        }
    )
    assert corpus.found("实福委") == corpus.found("实验动物福利委员会") == {"rule", "full", "short"}
    assert corpus.found("海工院") == {"home"}
    assert corpus.found("高建") == {"person"}
    assert corpus.found("校搬案", insider=True) == {"staff/plan", "moving"}
    assert corpus.found("校搬案") == set()
    assert not corpus.searcher.abbreviations("校搬案", insider=False, limit=5)
    assert corpus.set("words.synonyms", "海工院 =>").found("海工院") == set()
    assert corpus.set("words.abbreviations", "off").found("实福委") == {"rule", "short"}


def test_the_short_way_of_parsing_agrees_with_the_long_one(parser):
    chance = random.Random(15)
    pieces = [*"的一么乾保研偷學 ", "图书", "帐号", "软件", "宿舍", "管理员", "第三", "换", "怎"]
    for _ in range(2000):
        typed = "".join(chance.choices(pieces, k=chance.randint(1, 4)))
        assert parser.parse(typed) == parser._parse_any(typed, None), typed
