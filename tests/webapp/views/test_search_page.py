from xml.etree import ElementTree

import pytest

from tests.webapp.support import MARKUP, select, texts


def follow(web, response, selector):
    return web.get("/search" + select(response, selector)[0].attributes["href"])


def test_paging_lists_each_result_once(web):
    first = web.get("/search?q=图书馆")
    second = follow(web, first, "a[rel=next]")
    links = [
        a.attributes["href"] for page in (first, second) for a in select(page, ".result a[ping]")
    ]
    assert len(links) == len(set(links)) == 12
    assert texts(first, ".result h2 mark")[0] == "图书馆"
    assert not select(second, "a[rel=next]")
    assert texts(web.get("/search?q=图书馆&page=9"), ".state h2") == ["There are no more results"]


@pytest.mark.parametrize(
    ("choice", "count"), [("site=lib.example.org", 3), ("time=week", 1), ("type=pdf", 0)]
)
def test_filters(web, choice, count):
    response = web.get(f'/search?q=图书馆 "&{choice}')
    assert texts(response, ".count")[0].startswith(f"{count} result")
    assert len(select(response, ".menu.chosen")) == 1
    assert texts(follow(web, response, ".clear"), ".count")[0].startswith("12 results")


def test_partial_matches_stand_apart(web):
    response = web.get("/search?q=图书馆 讲座")
    assert len(select(response, ".found > .results > .result")) == 1
    assert set(texts(response, ".partial .missing s")) == {"讲座"}


def test_a_correction_keeps_the_filters(web):
    response = web.get("/search?q=图书管&site=lib.example.org&literal=1")
    assert texts(response, ".correction a") == ["图书馆"]
    assert texts(follow(web, response, ".correction a"), ".count")[0].startswith("3 results")


def test_why_this_rank_adds_up(web):
    response = web.get("/search?q=讲座")
    *parts, score = map(float, texts(response, ".explanation .part .number"))
    assert sum(parts) == pytest.approx(score, abs=0.002)


def test_related_pages(web):
    link = select(web.get("/search?q=讲座"), ".actions a[href^='/related']")[0]
    assert "图书馆公告" in texts(web.get(link.attributes["href"]), ".result h2")[0]


def test_markup_stays_text(web):
    response = web.get("/search", query_string={"q": f"标记 {MARKUP}"})
    assert texts(response, ".result h2 a")[0] == f"标记{MARKUP}"
    assert select(response, "[name=q]")[0].attributes["value"] == f"标记 {MARKUP}"
    assert not select(response, "img, script:not([src])")


def test_no_results_and_an_empty_index_read_differently(web, make_web):
    assert texts(web.get("/search?q=冥王星"), ".state h2") == ["No page matches “冥王星”"]
    empty = make_web()
    for path in ("/", "/search?q=冥王星"):
        assert texts(empty.get(path), ".state h2") == ["There is nothing to search yet"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/search?q=a&page=x", 400),
        ("/search?q=a&time=soon", 400),
        ("/search?q=a&site=a+OR+b", 400),
        ("/search?q=%FF", 400),
        ("/cache/1?q=%00", 400),
        ("/search?q=" + "a" * 4001, 400),
        ("/cache/999999", 404),
        ("/cache/" + "9" * 5000, 404),
        ("/related/0", 404),
        ("/click", 405),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_page(web, path, status):
    response = web.get(path)
    assert (response.status_code, texts(response, ".status-code")) == (status, [str(status)])


@pytest.mark.parametrize(
    ("accepted", "button"),
    [
        ("zh-TW,en;q=0.5", "搜索"),
        ("fr,en-GB;q=0.9,zh;q=0.8", "Search"),
        ("fr", "Search"),
        ("", "搜索"),
    ],
)
def test_the_browser_picks_the_language(web, accepted, button):
    assert texts(web.get("/", headers={"Accept-Language": accepted}), "button") == [button]


def test_the_switch_is_remembered_and_sets_the_only_cookie(web):
    client = web.app.test_client()
    assert "Set-Cookie" not in client.get("/search?q=图书馆").headers
    client.get("/?lang=en")
    assert texts(client.get("/", headers={"Accept-Language": "zh"}), "button") == ["Search"]


def test_opensearch_under_a_prefix(web):
    headers = {"X-Forwarded-Prefix": "/so", "X-Forwarded-Proto": "https", "X-Forwarded-Host": "a.b"}
    root = ElementTree.fromstring(web.get("/opensearch.xml", headers=headers).data)
    assert root.find("{*}Url").get("template") == "https://localhost/so/search?q={searchTerms}"


@pytest.mark.parametrize("path", ["/search?q=图书馆", "/so/search?q=图书馆"])
def test_every_link_stays_under_the_prefix(web, path):
    response = web.get(path, headers={"X-Forwarded-Prefix": "/so/"})
    values = [value or "" for node in select(response, "*") for value in node.attributes.values()]
    own = [value for value in values if value.startswith("/")]
    assert len(own) > 30
    assert all(value.startswith("/so/") for value in own)
    assert "//a.b" not in web.get("/", headers={"X-Forwarded-Prefix": "//a.b"}).text


def test_a_pasted_paragraph_is_searched_by_its_start(web):
    page = web.get("/search?q=" + "图书馆，" * 120)
    assert texts(page, ".result h2")
    assert "only its first 100 characters" in texts(page, ".correction")[0]
