"""Real Chromium, against a real server that crawls a real site."""

import threading
from html import escape
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sqlalchemy import text

from tests.webapp.support import MARKUP, PASSWORD, serving, serving_site

PHONE = {"width": 360, "height": 740}
FILLER = "".join(f"<p>第{n}段只是为了让这一页长过一屏。</p>" for n in range(60))
PAGES = {
    "/": """<title>学院首页</title><p>欢迎来到学院，这里有图书馆的消息。</p>
        <a href="hours.html">开放时间</a> <a href="rules.txt">借阅规则</a>
        <a href="markup.html">标记</a> <a href="lost.html">旧页</a> <a href="late.html">晚到</a>""",
    "/hours.html": """<title>图书馆开放时间</title><h1>图书馆</h1><p>图书馆每天八点开门。</p>
        <a href="/">首页</a>""",
    "/rules.txt": "图书馆借阅规则\n\n每人可以借十本书。",
    "/late.html": f"""<title>晚到的页面</title><h1>晚到的页面</h1>{FILLER}
        <h2 id="leave">休学</h2><p>休学须经导师同意，期限为一年。</p><h2>其他</h2>{FILLER}
        <a href="/">首页</a>""",
    "/markup.html": f"""<title>标记{escape(MARKUP)}</title><p>图书馆示例{escape(MARKUP)}</p>
        <a href="gone.html?{escape(MARKUP)}">{escape(MARKUP)}</a>
        <img src="loaded.png"><script>window.pwned = 1</script>""",
}


@pytest.fixture(scope="module")
def may_finish():
    return threading.Event()


@pytest.fixture(scope="module")
def site(may_finish):
    with serving_site(PAGES, may_finish) as url:
        yield url


@pytest.fixture(scope="module")
def server(make_database, tmp_path_factory, browser, site, may_finish):
    """A server whose operator has added the site in the console, and watched it crawl."""
    log = tmp_path_factory.mktemp("server") / "log"
    with (
        make_database() as database,
        serving(database, log, ZHUSOU_ADMIN_PASSWORD=PASSWORD) as server,
        browser.new_context(locale="en") as context,
    ):
        page = context.new_page()
        page.goto(server.url + "/admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Start address").fill(site)
        page.get_by_role("button", name="Add and crawl").click()
        expect(page.locator("#crawl-state")).to_contain_text("Crawling")
        expect(page.get_by_role("button", name="Stop the crawl")).to_be_visible()
        assert "正在抓取" in server.get("/")[1]
        may_finish.set()
        expect(page.locator("#crawl-state")).to_contain_text("Not crawling")
        expect(page.locator(".figure dd").first).to_have_text("5")
        server.signed_in, server.database = context.storage_state(), database
        yield server


@pytest.fixture
def open_page(browser, server):
    contexts, errors = [], []

    def open_page(**options):
        defaults = {"base_url": server.url, "storage_state": server.signed_in, "locale": "en"}
        contexts.append(browser.new_context(**defaults | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def test_a_visit_from_suggestion_to_click(open_page, site):
    page = open_page()
    page.goto("/")
    box = page.get_by_role("combobox")
    box.press_sequentially("图书")
    expect(page.get_by_role("option").first).to_have_text("图书馆")
    box.press("ArrowDown")
    box.press("Enter")
    expect(page.locator(".result")).to_have_count(4)

    page.get_by_text("All types").first.click()
    page.get_by_role("link", name="Web page").click()
    expect(page.locator(".result")).to_have_count(3)
    result = page.locator(".result", has_text="图书馆开放时间")
    result.get_by_text("Why this rank").click()
    expect(result.get_by_text("Link weight")).to_be_visible()
    with page.expect_response(lambda response: "/click" in response.url):
        result.locator("h2 a").click(modifiers=["Control"])
    result.locator("h2 a").click()
    expect(page).to_have_url(site + "/hours.html")

    page.go_back()
    result.get_by_role("link", name="Snapshot").click()
    expect(page.locator("main mark").first).to_have_text("图书馆")
    page.get_by_role("link", name="Back to the results").click()
    expect(box).to_have_value("图书馆")

    page.goto("/admin/queries")
    expect(page.get_by_role("group", name="Latest clicks")).to_contain_text(site + "/hours.html")
    page.get_by_role("link", name="Broken links").click()
    expect(page.get_by_role("row").filter(has_text="lost.html")).to_contain_text("旧页")


def test_a_result_opens_at_the_section_of_its_passage(open_page, site):
    page = open_page()
    page.goto("/")
    page.get_by_role("combobox").fill("休学 导师")
    page.get_by_role("combobox").press("Enter")
    page.locator(".result h2 a").first.click()
    expect(page).to_have_url(site + "/late.html#leave")
    expect(page.get_by_role("heading", name="休学")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="晚到的页面")).not_to_be_in_viewport()


def test_suggestions_leave_an_input_method_alone(open_page):
    page = open_page()
    page.goto("/")
    box = page.get_by_role("combobox")
    box.press_sequentially("图")
    expect(page.get_by_role("listbox")).to_be_visible()
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": "shu", "selectionStart": 3, "selectionEnd": 3})
    expect(page.get_by_role("listbox")).to_be_hidden()
    box.dispatch_event("keydown", {"key": "ArrowDown", "isComposing": True})
    expect(box).to_have_value("图shu")
    session.send("Input.insertText", {"text": "书"})
    expect(page.get_by_role("option").first).to_have_text("图书馆")
    box.press("ArrowDown")
    box.press("Escape")
    expect(box).to_have_value("图书")


def test_it_works_without_script(open_page):
    page = open_page(java_script_enabled=False, locale="zh-CN")
    page.goto("/")
    page.get_by_role("searchbox").fill("图书馆")
    page.get_by_role("button", name="搜索").click()
    page.get_by_text("全部类型").first.click()
    page.get_by_role("navigation").get_by_role("link", name="TXT").click()
    page.get_by_role("link", name="快照").click()
    expect(page.locator("main")).to_contain_text("每人可以借十本书")


def test_results_reorder_as_the_weights_move(open_page):
    page = open_page()
    page.goto("/admin/ranking?q=图书馆")
    first = page.locator(".ranked li").first
    expect(first).not_to_contain_text("学院首页")
    page.get_by_role("slider", name="Term weight").fill("0")
    expect(first).to_contain_text("学院首页")


def test_the_widget_on_another_origin(open_page, server, site):
    PAGES["/widget.html"] = f'<p>门户</p><script src="{server.url}/widget.js" data-site></script>'
    page = open_page()
    page.goto(site + "/widget.html")
    page.get_by_role("combobox").fill("图书")
    page.get_by_role("option", name="图书馆", exact=True).click()
    expect(page.locator(".menu.chosen summary")).to_have_text("学院")
    expect(page.locator(".result")).to_have_count(4)

    page.goto(site + "/widget.html")
    reply = {"json": {"suggestions": [MARKUP]}, "headers": {"Access-Control-Allow-Origin": "*"}}
    page.route("**/api/suggest*", lambda route: route.fulfill(**reply))
    page.get_by_role("combobox").fill("<")
    expect(page.get_by_role("option")).to_have_text(MARKUP)
    assert page.evaluate("window.pwned") is None


@pytest.mark.parametrize(
    "look",
    [{"locale": "zh-CN"}, {"color_scheme": "dark", "viewport": PHONE}],
    ids=["desktop", "dark phone"],
)
def test_every_page_is_accessible_and_shows_markup_as_text(open_page, server, site, look):
    # With the policy lifted, axe can run, and so could any markup that had slipped through.
    page = open_page(bypass_csp=True, **look)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with server.database.engine.connect() as conn:
        page_id = conn.scalar(text("SELECT id FROM pages WHERE url LIKE '%/markup.html'"))
    query = quote(f"示例{MARKUP}")
    paths = ["/", "/help", "/submit", "/nowhere", "/search?q=图书馆+借阅", f"/search?q={query}"]
    paths += [f"/cache/{page_id}?q={query}", f"/related/{page_id}", "/admin", "/admin/login"]
    paths += [f"/admin/inspect?url={site}/markup.html&q={query}", f"/admin/ranking?q={query}"]
    sections = [
        "sites",
        "sites/1",
        "addresses",
        "broken",
        "words",
        "queries",
        "privacy",
        "settings",
        "accounts",
        "audit",
        "password",
    ]
    for path in paths + [f"/admin/{section}" for section in sections]:
        assert page.goto(path).status == (404 if path == "/nowhere" else 200), path
        page.evaluate("document.querySelectorAll('details:not(.menu)').forEach(d => d.open = true)")
        faults = Axe().run(page).response["violations"]
        serious = [fault for fault in faults if fault["impact"] in ("serious", "critical")]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == [], path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        assert page.evaluate("[window.pwned, document.images.length]") == [None, 0], path
    assert all(url.startswith(server.url) for url in requested)
