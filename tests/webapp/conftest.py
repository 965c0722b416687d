import shutil
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.webapp.support import ID_NUMBER, MARKUP, PASSWORD, Web

NOTICE = f"""<html><head><title>录取名单</title><base href="/files/">
<link rel="stylesheet" href="a.css"><style>p {{ background: url(b.png) }}</style>
<meta http-equiv="x" content="y"></head><body onload="go()"><script>go()</script>
<h1>录取名单</h1><p>本年度招<b>生</b>工作已经结束，录取名单如下，请考生核对自己的信息。</p>
<p>张三 <span>{ID_NUMBER[:8]}</span><i>{ID_NUMBER[8:]}</i></p>
<img src="c.png" alt="校门"><iframe src="d.html"></iframe><form action="e"><input></form>
<a href="list.html">附表</a> <a href="javascript:go()">打印</a></body></html>"""

TOPICS = "寒假 讲座 展览 闭馆 招聘 捐书 培训 装修 盘点 义卖 影展 书评"
RECORDS = [
    *(
        {
            "url": f"https://{'news' if n % 5 else 'lib'}.example.org/{n}.html",
            "title": f"图书馆公告第{n}号",
            "text": f"图书馆{topic}安排。",
            "published": f"{datetime.now(UTC):%Y-%m-%d}" if n == 3 else f"2020-01-{n + 1:02}",
        }
        for n, topic in enumerate(TOPICS.split())
    ),
    {"url": "https://www.example.org/list.html", "html": NOTICE},
    {"url": "https://www.example.org/markup", "title": f"标记{MARKUP}", "text": f"示例{MARKUP}"},
    {
        "url": "https://www.example.org/private.html",
        "html": '<meta name="robots" content="noarchive"><title>简报</title><p>不留快照的简报</p>',
    },
    {"url": "https://www.example.org/staff/pay.html", "title": "薪酬办法", "text": "薪酬按月发放"},
]
SETTINGS = {"privacy.internal_paths": "https://www.example.org/staff/"}


@contextmanager
def _web(make_database, records, settings):
    with make_database() as database:
        web = Web(database, records, settings)
        try:
            yield web
        finally:
            web.services.close()


@pytest.fixture(scope="session")
def web(make_database):
    """The corpus, for tests that change nothing."""
    with _web(make_database, RECORDS, SETTINGS) as web:
        yield web


@pytest.fixture
def make_web(make_database, monkeypatch):
    """A database of the test's own: `make_web()` is empty, and `corpus=True` fills it."""
    monkeypatch.setenv("ZHUSOU_ADMIN_PASSWORD", PASSWORD)
    with ExitStack() as stack:
        yield lambda corpus=False, settings=None: stack.enter_context(
            _web(make_database, RECORDS if corpus else (), SETTINGS | (settings or {}))
        )


@pytest.fixture
def console(make_web):
    web = make_web(corpus=True)
    assert web.sign_in().status_code == 302
    return web


@pytest.fixture(scope="module")
def browser():
    """Chromium, which can look up no name but loopback's."""
    expect.set_options(timeout=60_000)
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path or shutil.which("google-chrome"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
        )
