"""Sites' names, columns and kinds, from the pages to the results."""

import pytest

from indexer.admin.sites import add_site
from indexer.store.settings import save_setting
from tests.corpus import import_records
from tests.webapp.support import OUTSIDE, PASSWORD, Web, select, texts

WWW, JWC = "http://www.school.example", "http://jwc.school.example"
SHARED = "校历由教务处编制，全校统一执行，学期安排见正文。"


def article(url, title, lead="", head=""):
    body = f"{lead}<h1>{title}</h1><p>学期之内，{title}已经公布，请各位同学留意查看。</p>"
    return {"url": url, "html": f"<title>{title}</title>{head}{body}"}


def listing(url, title, *paths):
    items = "".join(f'<li><a href="{path}">这是列表里的一篇文章{path}</a></li>' for path in paths)
    return {"url": url, "html": f"<title>{title}</title><ul>{items}</ul>"}


RECORDS = [
    listing(f"{WWW}/", "青梧学院 - 首页", "/1.htm", "/4.htm", "/5.htm"),
    article(f"{WWW}/1.htm", "甲项安排", head='<meta name="ColumnName" content="校园新闻">'),
    article(f"{WWW}/2.htm", "乙项", lead="<p>当前位置：首页 &gt; 通知公告 &gt; 正文</p>"),
    listing(f"{WWW}/guides.htm", "办事指南-青梧学院", "/2.htm", "/3.htm"),
    article(f"{WWW}/3.htm", "丙项"),
    article(f"{WWW}/4.htm", "丁项"),
    listing(f"{WWW}/staff/list.htm", "巡视专栏", "/5.htm", "/staff/6.htm"),
    article(f"{WWW}/5.htm", "戊项"),
    article(f"{WWW}/staff/6.htm", "己项"),
    article(f"{WWW}/lib/7.htm", "庚项"),
    article(f"{JWC}/8.htm", "辛项", head='<meta name="SiteName" content="教务处">'),
    {"url": "http://other.example/9", "title": "壬项", "text": "学期"},
    {"url": f"{WWW}/a", "title": "校历", "text": SHARED},
    {"url": f"{JWC}/files/calendar/a", "title": "校历", "text": SHARED},
]


@pytest.fixture(scope="module")
def school(make_database):
    with make_database() as database, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZHUSOU_ADMIN_PASSWORD", PASSWORD)
        with database.engine.begin() as conn:
            add_site(conn, f"{WWW}/lib/", fixed_name="图书馆", internal=False)
            save_setting(conn, "privacy.internal_paths", f"{WWW}/staff/")
        import_records(database, RECORDS)
        web = Web(database)
        yield web
        web.services.close()


def place(web, query, **options):
    hit = web.search(query, **options)["results"][0]
    return hit["site"], hit["category"], hit["kind"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("甲项", ("青梧学院", "校园新闻", "news")),
        ("乙项", ("青梧学院", "通知公告", "notice")),
        ("丙项", ("青梧学院", "办事指南", "service")),
        ("丁项", ("青梧学院", "", "other")),  # the home page is no column's list
        ("戊项", ("青梧学院", "", "other")),  # nor is an internal list, for a public page
        ("己项", ("青梧学院", "巡视专栏", "other")),
        ("庚项", ("图书馆", "", "other")),
        ("辛项", ("教务处", "", "other")),
        ("壬项", ("other.example", "", "other")),
    ],
)
def test_a_hit_has_its_site_and_its_column(school, query, expected):
    assert place(school, query) == expected


def test_a_result_shows_them_in_place_of_a_path(school):
    assert texts(school.get("/search?q=乙项"), ".result .crumbs")[0] == "青梧学院 › 通知公告"
    related = school.get(f"/related/{school.page_id(f'{WWW}/4.htm')}")
    assert "青梧学院 › 办事指南" in texts(related, ".crumbs")


def test_each_tab_and_each_site_finds_as_many_as_it_says(school):
    page = school.get("/search?q=学期&kind=news", address=OUTSIDE)
    assert texts(page, ".tabs a")[:4] == ["All 9", "Notices 1", "News 1", "Services 1"]
    everything = school.get("/search?q=学期", address=OUTSIDE)
    assert {"图书馆 1", "教务处 2", "青梧学院 7"} <= set(texts(everything, ".menu a"))
    for link in select(page, ".tabs a") + select(everything, ".menu a:has(small)"):
        chosen = school.get("/search" + link.attributes["href"], address=OUTSIDE)
        assert texts(chosen, ".count")[0].split()[0] == link.css_first("small").text()
    assert school.search("学期 kind:news OR kind:notice")["total"] == 2
    assert school.search("kind: service")["terms"] == ["kind", "servic"]


@pytest.mark.parametrize(("site", "name"), [(WWW, "青梧学院"), (JWC, "教务处")])
def test_a_page_on_two_sites_is_shown_on_the_one_chosen(school, site, name):
    page = school.get("/search", query_string={"q": "校历", "site": site.removeprefix("http://")})
    assert sorted(texts(page, ".chosen a")[1:]) == ["教务处 1", "青梧学院 1"]
    assert select(page, ".result h2 a")[0].attributes["href"].startswith(site)
    assert texts(page, ".result .host") == [name]


def test_a_rule_overrides_the_guess_at_once(school):
    def save(prefix, name="", kind="", action="save"):
        rule = {"prefix": prefix, "name": name, "kind": kind, "action": action}
        return school.post_form("/admin/columns", rule).status_code

    school.sign_in()
    assert "办事指南" in texts(school.get("/admin/columns"), "td")
    assert save("www.school.example", kind="person") == save(f"{WWW}/2.", "规章制度") == 303
    assert place(school, "甲项") == ("青梧学院", "校园新闻", "person")
    assert place(school, "乙项") == ("青梧学院", "规章制度", "person")
    assert save("www.school.example/", action="remove") == 303
    assert place(school, "乙项") == ("青梧学院", "规章制度", "policy")
    assert save("www.school.example/2.", action="remove") == 303
    assert place(school, "乙项") == ("青梧学院", "通知公告", "notice")
    assert {save(WWW), save(WWW, kind="x"), save(""), save(WWW, action="remove")} == {400}
