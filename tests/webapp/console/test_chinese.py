"""What a Chinese page says of a real crawl's mishaps, and of a person's."""

import re
import threading

import pytest

from indexer.admin.sites import add_site
from tests.webapp.support import serving_site, texts
from webapp.core.rate_limit import LOGIN

CHINESE = {"headers": {"Accept-Language": "zh-CN"}}
NAMES = re.compile(r"https?://\S+|/\S+|HTTP|[a-z]+\.[a-z_]+|KiB")


def english_in(shown):
    assert shown
    return re.findall("[A-Za-z]{2,}", NAMES.sub("", " ".join(shown)))


def test_reasons_and_details_of_a_crawl(make_web, zhusou):
    web = make_web()
    links = ["draft/1", "a/" * 40, "x" * 3000, "lost", "next"]
    pages = {
        "/": "<p>首页</p>" + "".join(f'<a href="{link}">链接</a>' for link in links),
        "/next": '<p>下一页</p><a href="deep">更深</a>',
    }
    with serving_site(pages, threading.Event()) as site:
        with web.database.engine.begin() as conn:
            add_site(conn, site, exclude=["/draft/"], max_depth=1)
        zhusou("crawl", env={"ZHUSOU_DATABASE_URL": web.database.url}, check=True)
    web.sign_in()
    assert "2,083 characters" in texts(web.get("/admin/addresses"), ".reason .hint")
    page = web.get("/admin/addresses", **CHINESE)
    assert {"2,083 个字符", "排除规则 /draft/", "深度 1"} <= set(texts(page, ".reason .hint"))
    assert english_in(texts(page, ".reason")) == []
    for path in ("lost", "draft/2"):
        page = web.get(f"/admin/inspect?url={site}/{path}", **CHINESE)
        assert english_in(texts(page, "dd, td")) in ([], ["ms"])


@pytest.mark.parametrize(
    ("path", "form", "field"),
    [
        ("/admin/settings", {"action": "save", "search.memory_mb": "1"}, "1,048,576"),
        ("/admin/words", {"action": "save", "words.synonyms": "甲"}, "words.synonyms"),
        ("/admin/sites", {"action": "add", "url": "127.0.0.1", "max_depth": "深"}, "深度"),
    ],
)
def test_a_refused_form_names_its_field(make_web, path, form, field):
    web = make_web()
    web.sign_in()
    [notice] = texts(web.post_form(path, form, **CHINESE), ".notice.bad")
    assert field in notice
    assert english_in([notice]) == []


def test_error_pages_and_waits(make_web):
    web = make_web()
    for _ in range(LOGIN.attempts):
        web.sign_in("guess")
    assert texts(web.sign_in(**CHINESE), ".notice") == ["尝试次数过多，请在 5 分钟后再试。"]
    for response in (
        web.get("/search?q=书&page=0", **CHINESE),
        web.request("POST", "/submit", data={"url": "a" * 100_000}, **CHINESE),
        web.request("POST", "/click", **CHINESE),
    ):
        assert response.status_code in (400, 413)
        assert english_in(texts(response, "main")) == []
