"""What is offered for a slip, and what visitors' own queries lead to."""

import pytest

from tests.corpus import Corpus

LIBRARY = "https://library.example/"


@pytest.fixture(scope="module")
def campus(make_database):
    pages = {
        "wall": {"title": "防火墙设置", "text": "安全要靠防火墙。虚拟化平台的用户名"},
        "printer": {"title": "打印机", "text": "打印机的安全。An old printer"},
        "office": {"title": "教务处", "text": "教务处负责选课，材料报验。"},
        "calendar": {"title": "校历", "text": "本学年校历"},
        "speech": {"title": "讲话", "text": "校长讲话。对违纪的学生，不可强加于人"},
        LIBRARY + "hours": {"title": "图书馆开放时间", "text": "图书馆的安全须知"},
    }
    for n in range(4):
        text = f"防火很重要，风力强。虚拟的话，用户不明。合同的效力{n}。"
        pages[f"scattered{n}"] = {"title": f"杂记之{'甲乙丙丁'[n]}", "text": text * (n + 1)}
    with make_database() as database:
        yield Corpus(database).add(pages)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("防火强", "防火墙"),
        ("虚拟话", "虚拟化"),
        ("用户明", "用户名"),
        ("an quan", "安全"),
        ("da yin ji", "打印机"),
        ("da'yin'ji", "打印机"),
        ("jwc", "教务处"),
        ("jwc 选课", "教务处 选课"),
        ("xiaoli", "校历"),
        ("防火qiang", "防火墙"),
        ("fanghuo墙 she zhi", "防火墙 设置"),
        ("保研", None),
        ("排球", None),
        ("风力强", None),
        ("dayinji site:library.example", None),
        ("-防火强 安全", None),
    ],
)
def test_corrections(campus, typed, expected):
    assert campus.search(typed).correction == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("防火强", ["防火墙", "防火墙设置"]),
        ("防火q", ["防火墙", "防火墙设置"]),
        ("da yin j", ["打印机"]),
        ("site:library.example 打印", []),
        ("site:library.example tsg", ["site:library.example 图书馆"]),
    ],
)
def test_only_what_pages_say_is_suggested(campus, typed, expected):
    assert campus.searcher.suggest(typed, insider=False)[: len(expected) or None] == expected
    assert "防火强加" not in campus.searcher.suggest(typed, insider=False)


def test_a_correction_is_clear_only_if_nothing_else_is_likely(campus):
    assert campus.search("da yin ji").is_correction_clear
    assert campus.search("打印鸡").is_correction_clear
    doubtful = campus.search("安全打印鸡")
    assert (doubtful.correction, doubtful.is_correction_clear) == ("安全打印机", False)


def test_related_searches_follow_the_filter(campus):
    assert "打印机" in campus.searcher.related_searches("安全", insider=False)
    related = campus.searcher.related_searches("site:library.example 安全", insider=False)
    assert related
    assert all(one.startswith("site:library.example ") for one in related)
    assert all(campus.found(one) == {LIBRARY + "hours"} for one in related)


def test_a_typed_query_is_suggested_only_if_a_page_says_it_or_the_operator_allows_it(corpus):
    corpus.set("privacy.internal_paths", "school.example/staff/")
    corpus.add({"a": "校长讲话。对违纪的学生，校长很关心", "staff/b": "校长违纪案"})
    corpus.sql(
        """INSERT INTO queries (query, visitor, insider, total, took_ms)
           SELECT query, visitor, false, 1, 1
           FROM unnest(%(many)s) query, generate_series(1, 3) visitor
           UNION ALL SELECT '校长 很 关心', 1, false, 1, 1 FROM generate_series(1, 9)""",
        many=["校长 违纪", "校长 讲话", "校长 讲话 🤡"],
    )

    def offered():
        searcher = corpus.searcher
        offers = searcher.suggest("校长", False), searcher.related_searches("校长", False)
        found = [
            {one for one in some if one.startswith("校长 ")}
            for some in (*offers, searcher.common_searches(False))
        ]
        assert found[0] == found[1] == found[2]
        return found[0]

    assert offered() == {"校长 讲话"}
    corpus.set("suggest.allowed", "校长 学生\n校长 排球")
    assert offered() == {"校长 讲话", "校长 学生"}
    corpus.set("suggest.blocked", "讲话  校长")
    assert offered() == {"校长 学生"}
    assert corpus.search("xiaozhang jianghua").correction is None
    assert corpus.found("校长 讲话") == {"a"}
