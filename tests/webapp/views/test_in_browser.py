"""The visitors' pages and the widget, in real Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.webapp.support import PASSWORD
from tests.webapp.views.conftest import LOGO

PHONE = {"width": 360, "height": 740}
HOSTILE = """<style>html { font-size: 100px } body { font: italic 9px/5 serif; text-align: center }
div, a, li, input, button, .result { color: lime !important; float: left }</style>"""


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def host_page(college, attributes, around="{}"):
    script = f'<script src="{college.url}/widget.js" {attributes}></script>'
    head = '<!doctype html><meta name="viewport" content="width=device-width"><title>门户</title>'
    college.pages["/so.html"] = head + around.replace("{}", script)
    return college.site + "/so.html"


@pytest.mark.parametrize(
    "look",
    [{"locale": "zh-CN"}, {"locale": "zh-CN", "color_scheme": "dark", "viewport": PHONE}],
    ids=["desktop", "dark phone"],
)
def test_the_branded_pages_are_readable_and_fit(visit, look):
    page = visit("/", bypass_csp=True, **look)
    for path in ("/", "/advanced", "/search?q=图书馆&type=html"):
        page.goto(path)
        faults = Axe().run(page).response["violations"]
        serious = [fault for fault in faults if fault["impact"] in ("serious", "critical")]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == [], path
        assert fits(page), path
        name = page.locator(".brand span")
        assert name.evaluate("node => node.scrollWidth <= node.clientWidth"), path
        assert name.bounding_box()["height"] < 2 * float(style(name, "fontSize")[:-2]), path
        assert page.locator("img.logo").evaluate("node => node.naturalWidth") > 0
    assert style(page.locator(".search-box button"), "backgroundColor") == "rgb(255, 212, 0)"
    assert style(page.locator(".result h2").first, "letterSpacing") == "1px"


@pytest.mark.parametrize("viewport", [None, PHONE], ids=["desktop", "phone"])
def test_from_a_common_search_through_the_tabs_to_a_card(visit, college, viewport):
    page = visit("/", viewport=viewport)
    page.get_by_role("navigation", name="Popular queries").get_by_text("图书馆").click()
    tabs = page.locator(".tabs a")
    expect(tabs).to_have_text(["All 12", "Notices 11", "Services 1"])
    tabs.last.click()
    expect(page.locator(".found > .results .crumbs")).to_have_text(["图书馆 › Services"])
    expect(tabs).to_have_text(["All 12", "Notices 11", "Services 1"])
    expect(tabs.last).to_have_attribute("aria-current", "true")
    assert fits(page)
    college.pages["/booking"] = "<p>预约</p>"
    page.locator(".service-card").click()
    expect(page).to_have_url(college.site + "/booking")


def test_a_snapshot_on_a_phone(visit):
    page = visit("/search?q=学费", viewport=PHONE)
    page.get_by_role("link", name="Snapshot").click()
    assert fits(page)
    assert len({cell.bounding_box()["height"] for cell in page.locator("td").all()}) == 1
    assert page.locator("td").first.bounding_box()["height"] < 50
    for link in ("Go to the first match", "学费标准"):
        page.evaluate("scrollTo(0, 0)")
        expect(page.locator("h2")).not_to_be_in_viewport()
        page.get_by_role("link", name=link).click()
        expect(page.locator("h2")).to_be_in_viewport()


def test_suggestions_come_while_latin_letters_are_composed(visit):
    page = visit("/", viewport=PHONE)
    box, session = page.get_by_role("combobox"), page.context.new_cdp_session(page)
    box.focus()
    session.send(
        "Input.imeSetComposition", {"text": "libr", "selectionStart": 4, "selectionEnd": 4}
    )
    expect(page.get_by_role("option").first).to_have_text("library")
    box.dispatch_event("keydown", {"key": "ArrowDown", "isComposing": True})
    expect(box).to_have_value("libr")
    page.get_by_role("option").first.click()
    expect(page).to_have_url(re.compile(r"q=library$"))


@pytest.mark.parametrize("viewport", [None, PHONE], ids=["desktop", "phone"])
def test_results_inside_another_page(visit, college, viewport):
    url = host_page(college, "data-results", HOSTILE + "<p class=card>门户</p>{}")
    page = visit(url, viewport=viewport)
    results, box = page.locator(".found > .results .result"), page.get_by_role("combobox")
    box.fill("图书馆")
    box.press("Enter")
    expect(results).to_have_count(10)
    snippet = page.locator(".snippet").first
    assert [style(snippet, name) for name in ("fontStyle", "textAlign")] == ["normal", "start"]
    assert 14 <= float(style(snippet, "fontSize")[:-2]) <= 15
    assert style(results.first.locator("h2 a"), "color") != "rgb(0, 255, 0)"
    assert style(page.locator("p.card"), "borderTopWidth") == "0px"
    assert fits(page)

    expect(page.locator(".service-card")).to_be_visible()
    page.get_by_role("link", name="Notices 11").click()
    expect(page.locator(".count")).to_contain_text("11 results")
    page.go_back()
    expect(page.locator(".count")).to_contain_text("12 results")
    page.get_by_text("Relevance").first.click()
    page.get_by_role("link", name="Newest first").click()
    expect(results.first).to_contain_text("借阅指南")
    page.get_by_role("link", name="Next").click()
    expect(results).to_have_count(2)
    college.pages["/0.html"] = "<p>寒假</p>"
    with page.expect_request(lambda request: request.url.startswith(f"{college.url}/click")):
        results.last.locator("h2 a").click()
    expect(page).to_have_url(college.site + "/0.html")
    page.go_back()
    expect(results).to_have_count(2)
    page.go_back()
    expect(results).to_have_count(10)
    box.fill("讲座")
    box.press("Enter")
    expect(results).to_have_count(1)
    expect(page.locator(".menu.chosen summary")).to_have_text("Newest first")
    page.go_back()
    expect(box).to_have_value("图书馆")
    assert page.url.startswith(url + "?")


def test_a_box_and_a_plain_gbk_form_lead_to_the_page_with_results(visit, college):
    url = host_page(college, "data-results")
    college.pages["/box.html"] = f"""
        <div style="overflow: hidden; height: 60px; transform: scale(1)">
        <script src="{college.url}/widget.js" data-results-page="/so.html?page=7"></script></div>
        <form action="/so.html"><input name="q" value="讲座">
        <input type="hidden" name="ie" value="gbk">
        <button>Go</button></form>"""
    page = visit(college.site + "/box.html")
    page.get_by_role("combobox").fill("图书")
    option = page.get_by_role("option", name="图书馆", exact=True)
    place = option.bounding_box()
    assert place["y"] + place["height"] > 80  # below the box that would cut it off
    page.mouse.click(place["x"] + 9, place["y"] + place["height"] - 3)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".result")).to_have_count(2)
    assert page.url.startswith(url + "?page=7&")

    page.goto(college.site + "/box.html")
    page.get_by_role("button", name="Go").click()
    expect(page.locator(".found > .results .result")).to_have_count(1)
    expect(page.get_by_role("combobox")).to_have_value("讲座")


def test_the_preview_follows_the_form_and_saves_nothing(visit, college, monkeypatch):
    monkeypatch.setenv("ZHUSOU_ADMIN_PASSWORD", PASSWORD)
    page = visit("/admin/look", color_scheme="null")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.locator("[name='look.colour']").fill("#003366")
    page.locator("[name=logo]").set_input_files(
        {"name": "a.svg", "mimeType": "image/svg+xml", "buffer": LOGO.replace(b"18", b"9")}
    )
    frame = page.frame_locator("iframe")
    expect(frame.locator(".search-box button")).to_have_css("background-color", "rgb(0, 51, 102)")
    expect(frame.locator("img.logo")).to_have_js_property("complete", True)
    page.get_by_label("In dark mode").check()
    expect(frame.locator("body")).to_have_css("background-color", "rgb(22, 23, 27)")
    assert "#ffd400" in college.web.get("/look.css").text
    assert college.web.get("/logo").data == LOGO
