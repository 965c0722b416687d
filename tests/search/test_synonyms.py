"""The vocabulary that ships, and what the operator makes of it."""

import random

import pytest

from indexer.analysis.tokenizer import Segmenter
from indexer.analysis.user_lists import DEFAULT_STOP_WORDS
from indexer.search.query.parser import Parser
from indexer.search.query.synonyms import SUBJECTS, name_of, vocabulary_lines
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
    lines = [line for subject in SUBJECTS for line in vocabulary_lines(subject)]
    assert len(lines) == len(set(lines)) > 1400
    idle = [
        line
        for line in lines
        if not any(
            one.term.synonyms or one.term.variants
            for word in line.partition("=>")[0].split(",")
            for one in parser.parse(word).wanted
        )
    ]
    assert idle == []
    assert all(name_of(word) for line in lines for word in line.replace("=>", ",").split(","))


def test_the_short_way_of_parsing_agrees_with_the_long_one(parser):
    chance = random.Random(15)
    pieces = [*"的一么乾保研偷學 ", "图书", "帐号", "软件", "宿舍", "管理员", "第三", "换", "怎"]
    for _ in range(2000):
        typed = "".join(chance.choices(pieces, k=chance.randint(1, 4)))
        assert parser.parse(typed) == parser._parse_any(typed), typed
