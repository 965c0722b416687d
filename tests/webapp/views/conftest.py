"""A small college on loopback, and a server for a browser to visit."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from werkzeug.serving import make_server

from indexer.admin.sites import add_site
from indexer.ledger.cards import Card, save_card
from tests.webapp.support import Web, serving_site
from webapp.core.logo import read_logo, save_logo

LOGO = b"""<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40">
<circle cx="20" cy="20" r="18" fill="#003366"/></svg>"""
TOPICS = "寒假 讲座 展览 闭馆 招聘 捐书 培训 装修 盘点 义卖 影展 书评"
FEES = "".join(f"<td>{5989 + n}</td>" for n in range(12))
RULES = f"""<title>收费办法</title><h1>收费办法</h1><ul><li><a href="#fees">学费标准</a></ul>
<p>本办法自公布之日起施行。<span style="display:none">未公布的草稿</span></p>
<ol start="7"><li>按学年缴纳。</ol>{"<p>各院系应当遵守本办法的各项规定。</p>" * 60}
<h2 id="fees">学费标准</h2><table><tr>{FEES}</table>"""


def college_pages(site):
    notices = (
        {
            "url": f"{site}/{n}.html",
            "title": f"图书馆关于{topic}的通知" if n < 11 else "图书馆借阅指南",
            "text": f"图书馆{topic}安排。library hours",
            "published": f"2020-01-{n + 1:02}",
        }
        for n, topic in enumerate(TOPICS.split())
    )
    return [*notices, {"url": f"{site}/rules.html", "html": RULES}]


@contextmanager
def _serving(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def college(make_database):
    """A branded search, and its college's own site, to whose `pages` a test may add."""
    pages = {}
    with make_database() as database, serving_site(pages, None) as site:
        with database.engine.begin() as conn:
            add_site(conn, site, fixed_name="图书馆", internal=False)
            save_card(
                conn, Card(None, "入馆预约", f"{site}/booking", "先预约，再入馆。", ["图书馆"])
            )
            save_logo(conn, read_logo(LOGO))
        settings = {
            "web.name": "青梧学院校园信息搜索",
            "look.colour": "#ffd400",
            "look.home": site,
            "look.footer": "青梧学院 版权所有",
            "look.icp": "云ICP备00000000号",
            "look.icp_register": f"{site}/register",
            "suggest.allowed": "图书馆",
            "look.css": ".result h2 { letter-spacing: 1px }",
        }
        web = Web(database, college_pages(site), settings)
        with _serving(web.app) as url:
            yield SimpleNamespace(url=url, site=site, pages=pages, web=web)
        web.services.close()


@pytest.fixture
def visit(browser, college):
    """Opens a path in a new window. No script may fail, and nothing may come from elsewhere."""
    contexts, errors, requested = [], [], []

    def visit(path, **options):
        defaults = {"base_url": college.url, "locale": "en"}
        contexts.append(browser.new_context(**defaults | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requested.append(request.url))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []
    assert all(url.startswith((college.url, college.site, "data:")) for url in requested)
