import csv
import threading

from indexer.admin.sites import add_site
from tests.corpus import import_records
from tests.webapp.support import ID_NUMBER, OUTSIDE, select, serving_site, texts, wait_for

LECTURE = "https://news.example.org/1.html"


def inspect(web, url, query=""):
    return web.get("/admin/inspect", query_string={"url": url, "q": query})


def test_inspect_says_why(console):
    page = inspect(console, "https://www.example.org/list.html")
    assert "录取名单" in texts(page, ".blocks .good span")
    assert "录取名单" in texts(page, "a.query")
    assert "https://www.example.org/files/list.html" in texts(page, "a.address")
    assert texts(inspect(console, LECTURE, "讲座"), ".notice") == ["It ranks number 1."]
    assert texts(inspect(console, LECTURE, "图书馆 冥王星"), ".facts .bad") == ["冥王星"]
    assert "讲座" in texts(inspect(console, LECTURE, "图书馆 -讲座"), ".facts .bad")[0]
    assert "out of scope" in texts(inspect(console, "example.net", "讲座"), ".notice")[0]
    assert inspect(console, "ftp://example.net").status_code == 400


def test_weights_and_pins(console):
    form = {"action": "save", "term": "0.5", "link": "0.25", "user": "-1"}
    assert "rank.user" in texts(console.post_form("/admin/ranking", form), ".notice")[0]
    assert console.sql("SELECT name FROM settings WHERE name LIKE 'rank%'") == []
    assert console.post_form("/admin/ranking", form | {"user": "0.1"}).status_code == 303
    assert console.sql("SELECT value FROM settings WHERE name = 'rank.link'") == [(0.25,)]

    last = console.search("图书馆")["results"][-1]["url"]
    pin = {"query": "图书馆", "url": last}
    console.post_form("/admin/ranking", pin | {"action": "pin"})
    wait_for(lambda: console.search("图书馆")["results"][0]["url"] == last)
    console.post_form("/admin/ranking", pin | {"action": "unpin"})
    wait_for(lambda: console.search("图书馆")["results"][0]["url"] != last)
    unknown = pin | {"action": "pin", "url": "example.net"}
    assert console.post_form("/admin/ranking", unknown).status_code == 400


def test_word_lists_keep_what_was_typed_when_a_line_is_bad(console):
    refused = console.post_form(
        "/admin/words", {"action": "save", "words.synonyms": "甲, 乙\r\n丙"}
    )
    assert "line 2" in texts(refused, ".notice")[0]
    assert texts(refused, "[name='words.synonyms']") == ["甲, 乙\n丙"]
    console.post_form(
        "/admin/words", {"action": "save", "words.synonyms": "\ufeff讲座，报告会\r\n"}
    )
    console.post_form("/admin/words?propose=1", {"action": "accept", "word": ["图书馆公告"]})
    wait_for(lambda: console.search("图书馆公告")["terms"] == ["图书馆公告"])
    assert console.search("报告会")["results"][0]["url"] == LECTURE


def test_saving_the_settings_page_untouched_changes_nothing(console):
    before = console.sql("SELECT * FROM settings")
    fields = select(console.get("/admin/settings"), ".field [name]")
    form = {
        field.attributes["name"]: field.attributes.get("value") or field.text() for field in fields
    }
    assert console.post_form("/admin/settings", form | {"action": "save"}).status_code == 303
    assert console.sql("SELECT * FROM settings") == before
    console.post_form("/admin/settings", {"action": "save", "web.name": "<校内>搜索"})
    wait_for(lambda: texts(console.get("/"), "h1") == ["<校内>搜索"])


def test_takedowns_and_id_numbers(console):
    url = "https://www.example.org/list.html"
    page, page_id = console.get("/admin/privacy"), console.page_id(url)
    assert texts(page, "td .address") == [url]
    assert ID_NUMBER not in page.text
    done = console.post_form("/admin/privacy", {"action": "take_down", "url": url})
    assert texts(done, ".notice") == ["1 page was taken down."]
    assert console.get(f"/cache/{page_id}").status_code == 404
    console.post_form("/admin/privacy", {"action": "lift", "url": url})
    assert console.sql("SELECT url FROM takedowns") == []


def test_query_reports_and_their_export(console):
    for query in ("图书馆", "图书馆", "=1+冥王星"):
        console.search(query)
    click = select(console.get("/search?q=讲座"), "a[ping]")[0].attributes["ping"]
    console.request("POST", click)
    page = console.get("/admin/queries?days=1")
    assert texts(page, "[aria-label='Top queries'] .query")[0] == "图书馆"
    assert texts(page, "[aria-label='Queries with no result'] .query") == ["=1+冥王星"]
    assert texts(page, "[aria-label='Queries with no click'] .query") == ["图书馆"]
    assert texts(page, "[aria-label='Latest clicks'] a") == ["讲座", LECTURE]
    assert select(page, ".chart")[0].attributes["aria-label"].startswith("Searches: 4 in all")

    [_, click] = csv.reader(console.get("/admin/queries/clicks.csv").text.splitlines())
    assert click == [*texts(page, "td.time"), "讲座", "1", LECTURE]

    export = console.get("/admin/queries/no-result.csv").data
    assert export.startswith(b"\xef\xbb\xbf")
    assert [row[0] for row in csv.reader(export.decode("utf-8-sig").splitlines())] == [
        "query",
        "'=1+冥王星",
    ]


def test_editing_and_removing_a_site(console):
    with console.database.engine.begin() as conn:
        path = f"/admin/sites/{add_site(conn, 'http://127.0.0.1:8101/').id}"
    form = {"action": "save", "exclude": "/a\r\n\r\n/b", "max_depth": "0", "internal": "no"}
    refused = console.post_form(path, form | {"max_pages": "many"})
    assert refused.status_code == 400
    assert texts(refused, "[name=exclude]") == ["/a\n\n/b"]
    console.post_form(path, form)
    assert console.sql("SELECT exclude, max_depth, internal FROM sites") == [
        (["/a", "/b"], 0, False)
    ]
    assert select(console.get(path), "[name=max_depth]")[0].attributes["value"] == "0"
    assert texts(console.get(path), "[name=internal] [selected]") == ["Public: everyone"]
    assert texts(console.get("/admin/addresses?state=queued"), "a.address") == [
        "http://127.0.0.1:8101/"
    ]
    console.post_form(path, {"action": "remove"})
    assert console.get(path).status_code == 404


def test_rejecting_a_submission(console):
    console.request("POST", "/submit", data={"url": "http://127.0.0.1:8102/"})
    waiting = select(console.get("/admin/sites"), "#submissions [name=id]")[0].attributes["value"]
    console.post_form("/admin/sites", {"action": "reject", "id": waiting})
    assert console.sql("SELECT url FROM submissions UNION SELECT url FROM sites") == []


def test_accepting_a_submission_then_stopping_and_resuming_its_crawl(make_web, resident_worker):
    web, may_finish = make_web(), threading.Event()
    web.sign_in()
    pages = {
        "/": '<p>首页</p><a href="late.html">晚到</a>',
        "/late.html": '<p>晚到的页面</p><a href="last.html">下一页</a>',
        "/last.html": "<p>冥王星</p>",
    }

    def wait_until_idle():
        wait_for(lambda: texts(web.get("/admin"), "#crawl-state .badge") == ["Not crawling"])

    with serving_site(pages, may_finish) as site, resident_worker(web.database):
        web.request("POST", "/submit", data={"url": site})
        web.post_form("/admin/sites", {"action": "accept", "id": "1"})
        wait_for(lambda: web.search("首页")["total"])
        web.post_form("/admin", {"action": "stop"})
        wait_until_idle()
        assert web.sql("SELECT state FROM urls WHERE url LIKE '%late.html'") == [("queued",)]
        may_finish.set()
        web.post_form("/admin", {"action": "start"})
        wait_until_idle()
        wait_for(lambda: web.search("冥王星")["total"])


def test_odd_parameters_never_break_a_page(console):
    places = ["?span", "/sites?page", "/broken?site", "/queries?days", "/privacy?page"]
    places += [f"/addresses?{name}" for name in ("site", "state", "reason", "part", "page")]
    places += ["/inspect?url", f"/inspect?url={LECTURE}&q", "/ranking?q", "/ranking?q=a&term"]
    for value in ("%25(x)s\\", "9" * 30, "nan", "http://[", "%00", "书" * 500):
        for place in places:
            assert console.get(f"/admin{place}={value}").status_code in (200, 400), (place, value)
    for action in ("accept", "reject"):
        response = console.post_form("/admin/sites", {"action": action, "id": "9" * 30})
        assert response.status_code < 500


def test_a_query_has_no_result_when_its_latest_plain_search_had_none(console):
    public = console.app.test_client()
    public.get("/api/search?q=薪酬", environ_overrides={"REMOTE_ADDR": OUTSIDE})
    console.search("薪酬")
    console.get("/search?q=讲座&type=pdf")
    console.search("冥王星")
    import_records(console.database, [{"url": "https://example.org/9", "text": "冥王星"}])
    wait_for(lambda: console.search("冥王星")["total"])
    assert texts(console.get("/admin/queries"), "[aria-label$='no result'] .query") == ["薪酬"]
