"""Sites, dates, counts, and who may see what."""

import pytest

from tests.corpus import Corpus, html

WWW, LIBRARY, OTHER = "https://www.a.example/", "https://lib.a.example:8443/", "https://ba.example/"


@pytest.fixture(scope="module")
def sites(make_database):
    with make_database() as database:
        yield Corpus(database).add(
            {
                WWW + "news/1": {"title": "通知一", "text": "放假", "published": "2026-05-01"},
                WWW + "通知/2": {"title": "通知二", "text": "开学", "published": "2026-09-01"},
                LIBRARY + "3": {"title": "通知三", "text": "闭馆"},
                OTHER + "4": {"title": "通知四", "text": "停电", "published": "2025-01-01"},
                "https://mirror.example/copy/of/4": {"title": "通知四", "text": "停电"},
            }
        )


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("site:a.example", "123"),
        ("site：WWW.A.example", "12"),
        ("site:lib.a.example", "3"),
        ("site:lib.a.example:8443", "3"),
        ("site:lib.a.example:8444", ""),
        ("site:ba.example:443", "4"),
        ("site:https://www.a.example/news", "1"),
        ("site:ba.example OR site:lib.a.example", "34"),
        ("-site:a.example", "4"),
        ("site:mirror.example", "4"),
        ("inurl:copy", "4"),
        ("inurl:通知", "2"),
        ("filetype:html", "1234"),
        ("filetype:pdf", ""),
        ("after:2026-05-01", "12"),
        ("after:2026年6月", "2"),
        ("before:2026-05-01", "4"),
        ("after:2026 before:2026/9/1", "1"),
    ],
)
def test_filters(sites, filters, expected):
    assert {url[-1] for url in sites.found(f"通知 {filters}")} == set(expected)
    assert sites.search(filters).total == len(expected)


def test_a_site_with_a_path_holds_on_any_port_and_only_at_the_start_of_a_url(corpus):
    inside, outside = "http://c.example:8080/news/1", "http://c.example/go?u=c.example/news/2"
    corpus.add({inside: "放假通知", outside: "开学通知"})
    assert corpus.found("通知 site:c.example/news") == {inside}
    assert corpus.found("通知 -site:c.example/news") == {outside}


def test_sort_by_date_puts_undated_pages_last(sites):
    assert [url[-1] for url in sites.ranked("通知", sort="date")] == list("2143")


def test_counts_by_site_and_file_type(sites):
    assert sites.search("通知", facets=True).facets == {
        "site": {"www.a.example": 2, "lib.a.example:8443": 1, "ba.example": 1, "mirror.example": 1},
        "folder": {},
        "filetype": {"html": 4},
        "kind": {"notice": 4},
    }


def test_internal_pages_reach_only_insiders(corpus):
    corpus.set("privacy.internal_paths", "school.example/staff/")
    link = '<p>请大家阅读<a href="/public">裁员名单</a>并且保密，不要外传。</p>'
    corpus.add({"staff/pay": "工资 薪酬 方案", "staff/x": html(link), "public": "工资 薪酬 政策"})
    corpus.add({"http://10.0.0.5/a": "工资 内网", "staff/copy": "工资 薪酬 政策"})
    searcher, public_id = corpus.searcher, corpus.id_of("public")

    assert corpus.found("工资", insider=True) == {"staff/pay", "public", "http://10.0.0.5/a"}
    outside = corpus.search("工资", facets=True)
    assert (outside.total, outside.facets["site"]) == (1, {"school.example": 1})
    assert corpus.found("裁员") == corpus.found("inurl:staff") == set()
    assert not corpus.search("方案 内网").partial
    assert corpus.search("方按").correction is None
    assert corpus.search("方按", insider=True).correction == "方案"
    assert (searcher.suggest("方", False), searcher.suggest("方", True)) == ([], ["方案"])
    assert searcher.suggest("-site: 方", False) == []
    assert "方案" not in (corpus.search("政测 OR 方按").correction or "")
    assert searcher.related_pages(public_id, False) == []
    assert searcher.related_pages(public_id, True)
    assert not searcher.is_visible(corpus.id_of("staff/pay"), False)
    assert (searcher.page_count(False), searcher.page_count(True)) == (1, 4)


def test_a_path_made_internal_later_gives_up_its_anchors_and_its_copies(corpus, zhusou):
    link = '<p>请大家阅读<a href="/public/copy">裁员名单</a>并且保密，不要外传。</p>'
    corpus.add({"s/x": html(link), "s/y": "政策", "public/copy": "政策", "other": "别的"})
    zhusou("config", "privacy.internal_paths", "school.example/s/", check=True)
    assert (corpus.refresh().found("政策"), corpus.found("裁员")) == ({"public/copy"}, set())


def test_valid_id_numbers_are_masked(corpus):
    valid, invalid = "11010519491231002X", "110105194912310021"
    corpus.add(list={"title": f"公示{valid}", "text": f"名单：{valid}，订单 {invalid}"})
    [result] = corpus.search("名单").results
    assert "19491231002X" not in result.title + result.marked_title + result.snippet
    assert invalid in result.snippet
    assert corpus.sql("SELECT id_numbers FROM pages") == [(2,)]
