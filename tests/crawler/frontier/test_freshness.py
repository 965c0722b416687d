"""One crawl, a change to each site, and a second crawl."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest

from indexer.admin.reports.broken_links import broken_links
from indexer.base.reasons import Reason
from tests.crawler.sites import Answer, page, redirect

LOCKS = {
    "/401": Answer("", 401),
    "/403": Answer("", 403),
    "/signed": redirect("/sso/login?next=x"),
    "/campus": "<title>提示</title><p>仅允许校内地址访问</p>",
}
ENDS = {
    "/404": None,
    "/410": Answer("", 410),
    "/noindex": page("退出", head='<meta name="robots" content="noindex">'),
    "/moved": redirect("/new", 301),
}


def tagged(visit):
    is_same = visit.headers.get("If-None-Match") == '"v1"'
    return Answer("" if is_same else page("标签"), 304 if is_same else 200, {"ETag": '"v1"'})


def dated(visit):
    date = "Mon, 04 May 2026 00:00:00 GMT"
    is_same = visit.headers.get("If-Modified-Since") == date
    return Answer("" if is_same else page("日期"), 304 if is_same else 200, {"Last-Modified": date})


def small(name):
    paths = [f"/{number}" for number in range(12)]
    return {"/": page(name, *paths), **{path: page(name + path) for path in paths}}


@pytest.fixture(scope="module")
def sites(shared_world):
    world = shared_world
    plain = [*LOCKS, *ENDS, "/same", "/500", "/barred"]
    paths = [*plain, "/tagged", "/dated", "/changes", "/counter", "/healed"]
    routes = {
        "/": page("首页", *paths),
        **{path: page(f"原文{path}") for path in plain},
        "/tagged": tagged,
        "/dated": dated,
        "/changes": page("变动", text="旧的食堂菜单"),
        "/counter": page("计数", text="浏览次数：1"),
        "/healed": Answer("", 500),
    }
    names = "down", "failing", "refusing", "closed"
    sites = SimpleNamespace(main=world.serve(routes), **{n: world.serve(small(n)) for n in names})
    for site in vars(sites).values():
        world.add(site.url)
    world.crawl()
    sites.entries = dict(world.sql("SELECT url, entry FROM page_entries"))
    routes |= LOCKS | ENDS
    routes |= {
        "/": page("首页", *paths, "/added"),
        "/robots.txt": Answer("User-agent: zhusou\nDisallow: /barred", kind="text/plain"),
        "/added": page("新增"),
        "/new": page("新址"),
        "/500": Answer("", 500),
        "/changes": page("变动", text="新的班车时刻"),
        "/counter": page("计数", text="浏览次数：2"),
        "/healed": page("痊愈"),
    }
    sites.down.stop()
    sites.failing.routes = {"/robots.txt": Answer("", 404), "*": Answer("", 503)}
    sites.refusing.routes = {"*": Answer("", 403)}
    sites.closed.routes = {"/robots.txt": Answer("", 404), "*": page("系统维护中")}
    world.crawl("-a", "recrawl=all", status=1)
    sites.down.start()
    return sites


def interval(world, site, path):
    row = world.row(site.url + path)
    return row.next_fetch_at - row.fetched_at


def test_new_and_changed_pages_are_found(shared_world, sites):
    assert {"/added", "/new", "/healed"} <= shared_world.pages(sites.main)
    assert shared_world.search("班车时刻") == [sites.main.url + "/changes"]
    assert shared_world.search("食堂菜单") == []


def test_requests_are_conditional_and_unchanged_pages_are_not_indexed_again(shared_world, sites):
    site = sites.main
    assert {visit.path for visit in site.visits if visit.status == 304} == {"/tagged", "/dated"}
    entries = dict(shared_world.sql("SELECT url, entry FROM page_entries"))
    for path in ("/tagged", "/dated", "/same"):
        assert entries[site.url + path] == sites.entries[site.url + path]


def test_intervals_follow_the_changes_in_content(shared_world, sites):
    paths = "/", "/changes", "/added", "/same", "/tagged", "/counter"
    hours = [interval(shared_world, sites.main, path) / timedelta(hours=1) for path in paths]
    assert hours == [1, 12, 24, 48, 48, 48]


@pytest.mark.parametrize("path", [*LOCKS, *ENDS, "/barred"])
def test_a_page_that_is_locked_or_gone_loses_its_old_text(shared_world, sites, path):
    assert path not in shared_world.pages(sites.main)
    row = shared_world.row(sites.main.url + path)
    assert row.state == {"/404": "gone", "/410": "gone", "/moved": "redirected"}.get(
        path, "skipped"
    )
    assert row.next_fetch_at


def test_a_failing_page_stays_searchable(shared_world, sites):
    assert "/500" in shared_world.pages(sites.main)
    assert shared_world.row(sites.main.url + "/500").http_status == 500


def test_a_site_that_is_down_or_refuses_everything_is_kept_and_flagged(shared_world, sites, zhusou):
    status = json.loads(zhusou("status", "--json", env=shared_world.env).stdout)
    flags = {site["url"]: site["troubles"] for site in status["sites"]}
    assert flags[sites.main.url + "/"] == []
    for site, reason in [
        (sites.down, Reason.NO_CONNECTION),
        (sites.failing, Reason.HTTP_ERROR),
        (sites.refusing, Reason.REFUSES_ALL),
        (sites.closed, Reason.REFUSES_ALL),
    ]:
        assert len(shared_world.pages(site)) == 13
        assert flags[site.url + "/"][0]["reason"].startswith(reason)


def test_inspect_tells_the_whole_story(shared_world, sites, zhusou):
    url = sites.main.url + "/changes"
    report = json.loads(zhusou("inspect", url, "--json", env=shared_world.env).stdout)
    assert (report["state"], report["found_by"], report["depth"]) == ("indexed", "link", 1)
    *as_witness, second, first = [fetch["result"] for fetch in report["fetches"]]
    assert (first, second) == ("new", "changed")
    assert set(as_witness) <= {"unchanged"}  # a page that turned bad after it may call it again
    assert report["incoming_links"] == [{"source_url": sites.main.url + "/", "anchor": "链接"}]
    assert (
        "Disallow: /barred"
        in zhusou("inspect", sites.main.url + "/barred", env=shared_world.env).stdout
    )


def test_broken_links_name_the_pages_that_hold_them(shared_world, sites):
    with shared_world.database.engine.begin() as conn:
        found = {link.url: link.sources[0].source_url for link in broken_links(conn)}
    home = sites.main.url + "/"
    assert found == {home + path: home for path in ("404", "410", "500")}


def test_the_next_crawl_visits_only_what_is_due_and_clears_flags(shared_world, sites):
    sites.main.visits.clear()
    for name in ("failing", "refusing", "closed"):
        getattr(sites, name).routes = small(name)
    due = "UPDATE urls SET next_fetch_at = now() WHERE url = :url"
    shared_world.sql(due, url=sites.main.url + "/same")
    shared_world.crawl()
    assert sites.main.pages == ["/same"]
    assert shared_world.sql("SELECT host FROM troubles") == []
