from urllib.parse import quote

import pytest

from tests.webapp.support import fields_of, select, texts

LIB, NEWS = "lib.example.org", "news.example.org"


def count(response):
    return int(texts(response, ".count")[0].split()[0])


def choose(web, response, label):
    [link] = [a for a in select(response, ".menu a") if a.css_first("span").text() == label]
    return web.get("/search" + link.attributes["href"])


def retype(web, response, words):
    return web.get("/search", query_string=fields_of(response, "q") | {"q": words})


@pytest.mark.parametrize("typed", [f"site:{LIB} 图书馆", f"图书馆 SITE：{LIB} OR site:a.example"])
def test_a_chosen_site_replaces_a_typed_one(web, typed):
    page = web.get(f"/search?q={typed}")
    assert texts(page, ".chosen summary")[0].startswith(LIB)
    for other in (choose(web, page, NEWS), web.get(f"/search?q={typed}&site={NEWS}")):
        assert (texts(other, ".chosen summary"), count(other)) == ([NEWS], 9)
        assert fields_of(other, "q")["q"] == "图书馆"
    assert count(choose(web, page, "All sites")) == 12


def test_retyping_keeps_the_choices_but_for_one_that_is_typed(web):
    page = web.get(f"/search?q=安排&site={NEWS}&type=html&sort=date")
    assert texts(retype(web, page, "图书馆"), ".chosen summary") == [
        NEWS,
        "Web page",
        "Newest first",
    ]
    again = retype(web, page, f"图书馆 site:{LIB}")
    assert (texts(again, ".chosen summary")[0], count(again)) == (LIB, 3)


def test_one_step_switches_a_site_or_a_type(web):
    page = web.get(f"/search?q=图书馆&site={LIB}")
    assert texts(page, ".chosen a") == ["All sites", f"{NEWS} 9", f"{LIB} 3"]
    assert count(choose(web, web.get("/search?q=图书馆&type=pdf"), "Web page")) == 12


@pytest.mark.parametrize("kind", ["/cache", "/related"])
def test_the_way_back_keeps_filters_and_page(web, kind):
    page = web.get("/search?q=图书馆&type=html&sort=date&page=2")
    opened = web.get(select(page, f"a[href^='{kind}']")[0].attributes["href"])
    [back] = [a for a in select(opened, "a") if a.text() == "Back to the results"]
    again = web.get(back.attributes["href"])
    for selector in (".result h2", ".chosen summary", ".pager [aria-current]"):
        assert texts(again, selector) == texts(page, selector)


@pytest.mark.parametrize(
    ("fields", "matches"),
    [
        ({"q": "图书馆", "since": "2020-01-02", "until": "2020-01-05"}, 3),
        ({"since": "2020-01-12", "until": "2020-01-12"}, 1),
        ({"q": "公告图书馆", "in": "title"}, 12),
        ({"q": "图书馆 安排", "in": "title"}, 0),
        ({"phrase": "“图书馆讲座”"}, 1),
        ({"any": "讲座 展览 OR", "without": "展览"}, 1),
        ({"q": "图书馆", "site": LIB, "type": "html"}, 3),
    ],
)
def test_the_advanced_form(web, fields, matches):
    form = web.get("/advanced")
    assert {LIB, "Web page"} <= set(texts(form, "option"))
    page = web.get("/search", query_string=fields_of(form, "phrase") | fields)
    assert count(page) == matches
    assert not select(page, ".partial") or "in" not in fields
    filled = web.get(select(page, "a[href^='/advanced']")[0].attributes["href"])
    assert count(web.get("/search", query_string=fields_of(filled, "phrase"))) == matches


@pytest.mark.parametrize("wrong", ["since=昨天", "since=2020-02-01&until=2020-01-01", "in=body"])
def test_a_wrong_choice_is_refused(web, wrong):
    page = web.get(f"/search?q=图书馆&{wrong}")
    assert (page.status_code, fields_of(page, "q")["q"]) == (400, "图书馆")


@pytest.mark.parametrize(
    ("name", "words"), [("gbk", "图书馆"), ("GB2312", "图书馆"), ("big5", "圖書館")]
)
def test_a_form_on_an_older_page_names_its_encoding(web, name, words):
    sent = f"q={quote(words, encoding=name)}+%26%2323433%3B%26%2325490%3B&ie={name}"
    page = web.get(f"/search?{sent}")
    assert (fields_of(page, "q")["q"], count(page)) == (f"{words} 安排", 12)
    assert select(web.get("/search" + select(page, "[rel=next]")[0].attributes["href"]), ".result")
    assert web.get(f"/api/search?{sent}").json["total"] == 12
    assert web.get(f"/search?q=%FF&ie={name}").status_code == 400


def test_a_link_that_wechat_has_added_to_still_works(web):
    assert count(web.get("/search?q=图书馆&from=singlemessage&isappinstalled=0")) == 12
