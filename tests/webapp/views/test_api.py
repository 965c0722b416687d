import pytest

from indexer.admin.sites import add_site
from indexer.search.types import MAX_QUERY_BYTES, MAX_SIZE
from tests.webapp.support import ID_NUMBER, MARKUP


def test_the_answer_is_what_openapi_describes(web):
    schemas = web.get("/api/openapi.json").json["components"]["schemas"]
    answer = web.get("/api/search?q=图书馆的安排&size=5&page=2&explain=1&facets=1").json
    result = answer["results"][0]
    for name, value in [("Answer", answer), ("Result", result), ("Explanation", result["explain"])]:
        assert set(schemas[name]["required"]) <= set(value) <= set(schemas[name]["properties"])
    assert (answer["terms"], answer["total"], len(answer["results"])) == (["图书馆", "安排"], 12, 5)
    assert answer["facets"]["site"] == {"news.example.org": 9, "lib.example.org": 3}
    parts = [result["explain"][part] for part in ("term", "link", "user")]
    assert sum(parts) == pytest.approx(result["score"])


def test_sort_by_date(web):
    results = web.get("/api/search?q=图书馆&sort=date").json["results"]
    dates = [result["published"] for result in results]
    assert dates == sorted(dates, reverse=True)


def test_suggestions(web):
    suggestions = web.get("/api/suggest?q=图书").json["suggestions"]
    assert "图书馆" in suggestions
    assert web.get("/api/suggest?q=图书&opensearch=1").json == ["图书", suggestions]
    assert web.get("/api/suggest").json == {"suggestions": []}


def test_a_title_is_plain_text_and_id_numbers_are_masked(web):
    assert web.search("标记")["results"][0]["title"] == f"标记{MARKUP}"
    snippet = web.search("张三")["results"][0]["snippet"]
    assert ID_NUMBER[:3] in snippet
    assert ID_NUMBER not in snippet


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("search", 400, "parameter q"),
        ("search?q=+", 400, "parameter q"),
        ("search?q=a&page=0", 400, "page"),
        ("search?q=a&page=-1", 400, "page"),
        ("search?q=a&page=%C2%B2", 400, "page"),
        ("search?q=a&page=" + "9" * 5000, 400, "page"),
        ("search?q=a&size=1.5", 400, "size"),
        (f"search?q=a&size={MAX_SIZE + 1}", 400, "size"),
        ("search?q=a&sort=random", 400, "sort"),
        ("search?q=a&explain=perhaps", 400, "explain"),
        ("search?q=%CD%BC%CA%E9%B9%DD", 400, "UTF-8"),
        ("search?q=%ED%A0%80", 400, "UTF-8"),
        ("search?q=a%00b", 400, "NUL"),
        ("search?q=" + "a" * (MAX_QUERY_BYTES + 1), 400, "4,000"),
        ("suggest?q=" + "%E4%B9%A6" * 445, 400, "4,000"),
        ("other", 404, "openapi.json"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_its_cause(web, path, status, cause):
    response = web.get(f"/api/{path}")
    assert response.status_code == status
    assert cause in response.json["error"]


def test_methods(web):
    assert web.request("POST", "/api/search?q=a").status_code == 405
    head = web.request("HEAD", "/api/search?q=a")
    assert (head.status_code, head.data) == (200, b"")


def test_only_crawled_or_listed_origins_may_read(make_web):
    web = make_web(corpus=True, settings={"web.origins": "https://portal.example.net/"})
    with web.database.engine.begin() as conn:
        add_site(conn, "http://127.0.0.1:8101/", internal=False)
        add_site(conn, "http://127.0.0.1:8102/")
    web.sql("INSERT INTO sites (url) VALUES ('*.example.edu')")

    def reading(origin):
        response = web.get("/api/search?q=薪酬", headers={"Origin": origin})
        return response.headers.get("Access-Control-Allow-Origin") == origin, response.json["total"]

    assert reading("https://portal.example.net") == (True, 1)
    assert reading("http://127.0.0.1:8102") == (True, 1)
    # A public site's script gets no internal page, even in an insider's browser.
    assert reading("http://127.0.0.1:8101") == (True, 0)
    assert reading("https://law.example.edu") == (True, 0)
    for other in ("http://127.0.0.1:8103", "https://notexample.edu", "null"):
        assert reading(other) == (False, 0)
