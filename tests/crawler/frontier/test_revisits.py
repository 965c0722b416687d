"""What a second crawl makes of imports, headers, lost pages, traps and a wrong clock."""

import pytest

from indexer.admin.pushing import push
from indexer.admin.submissions import submit
from indexer.base.reasons import Reason
from tests.corpus import import_records
from tests.crawler.sites import Answer, page, redirect

BEHIND = {
    "/basic": Answer("", 401),
    "/signed": redirect("/sso/login"),
    "/form": "<title>登录</title><form><input type=password></form>",
}
TRAP, RULED_TRAP = "/a/a/a/a/a/", "/b/b/b/b/b/"
NOTICES = [(f"/n{number}", f"关于第{number}次会议的通知") for number in range(9)]
LINKS = "/tagged", "/ahead", "/back", "/lost", "/news", "/list", TRAP, RULED_TRAP, *BEHIND


def tagged(headers):
    def answer(visit):
        if visit.headers.get("If-None-Match"):
            return Answer("", 304, headers)
        return Answer(page("标签"), headers={"ETag": '"1"'})

    return answer


@pytest.fixture(scope="module")
def site(shared_world):
    world = shared_world
    routes = {"/": page("首页", *LINKS), "/tagged": tagged({}), **BEHIND}
    routes |= {"/ahead": page("旧闻"), "/news": page("新闻", "/lost"), TRAP: page("深处")}
    routes |= {RULED_TRAP: page("档案", "b/"), f"{RULED_TRAP}b/": page("卷宗")}
    routes |= {"/list": page("列表", *NOTICES[:6], text="")} | {
        path: page(it) for path, it in NOTICES
    }
    site = world.serve(routes)
    world.add(site.url)
    world.crawl()
    assert world.verdict(site.url + TRAP) == ("skipped", Reason.TRAP)

    import_records(
        world.database, [{"url": site.url + path, "title": path, "text": "内部"} for path in BEHIND]
    )
    with world.database.engine.begin() as conn:
        submit(conn, site.url + TRAP)
    world.add(site.url, no_trap=["/b/b/"], revisit_hours=30)
    routes |= {
        "/list": page("列表", *NOTICES[:7], text=""),
        "/tagged": tagged({"X-Robots-Tag": "noindex"}),
        "/ahead": page("旧闻", text=page("旧闻") + "续报"),
        "/news": page("新闻", "/lost", "/back"),
        "/back": page("归来"),
    }
    set_due = "UPDATE urls SET next_fetch_at = now() + CAST(:wait AS interval) WHERE url = :url"
    world.sql(set_due, url=site.url + "/ahead", wait="1 year")
    for path in ("/tagged", "/news", "/list", "/n0", *BEHIND):
        world.sql(set_due, url=site.url + path, wait="0")
    site.visits.clear()
    world.crawl()
    return site


def test_an_imported_page_behind_a_login_stays(shared_world, site):
    assert set(BEHIND) <= set(site.pages)
    assert set(shared_world.search("内部")) == {site.url + path for path in BEHIND}


def test_noindex_on_a_304_is_obeyed(shared_world, site):
    assert shared_world.verdict(site.url + "/tagged") == ("skipped", Reason.NOINDEX)
    assert "/tagged" not in shared_world.pages(site)


def test_a_due_time_from_a_clock_that_was_ahead_is_capped(shared_world, site):
    assert shared_world.search("续报") == [site.url + "/ahead"]


def test_a_new_link_makes_a_lost_page_due_and_an_old_one_does_not(shared_world, site):
    assert "/back" in shared_world.pages(site)
    assert "/lost" not in site.pages


def test_a_submission_or_a_rule_reopens_a_trap(shared_world, site):
    assert {TRAP, RULED_TRAP, f"{RULED_TRAP}b/"} <= shared_world.pages(site)


def minutes(world, url):
    row = world.row(url)
    return (row.next_fetch_at - row.fetched_at).total_seconds() / 60


def test_a_site_has_a_longest_gap_between_visits(shared_world, site):
    assert minutes(shared_world, site.url + "/n0") == 30 * 60


def test_a_list_that_gains_links_is_revisited_within_the_hour_and_then_sooner(shared_world, site):
    url = site.url + "/list"
    assert minutes(shared_world, url) == 60
    site.routes["/list"] = page("列表", *NOTICES[:8], text="")
    shared_world.sql("UPDATE urls SET revisit_seconds = 900 WHERE url = :url", url=url)
    shared_world.crawl(url, program="zhusou")
    assert minutes(shared_world, url) == 10


def test_a_page_that_is_submitted_while_it_is_being_fetched_is_fetched_again(shared_world, site):
    url = site.url + "/news"

    def overtaken(visit):
        site.routes["/news"] = page("更正")
        with shared_world.database.engine.begin() as conn:
            submit(conn, url)
        return page("误报")

    site.routes["/news"] = overtaken
    shared_world.crawl(url, program="zhusou")
    assert shared_world.search("更正") == [url]


def test_a_page_that_is_pushed_while_it_is_being_fetched_stays(shared_world, site):
    url = site.url + "/n1"

    def overtaken(visit):
        with shared_world.database.engine.begin() as conn:
            push(conn, [{"url": url, "text": "推送的正文"}], None)
        return Answer(page("预览"), headers={"X-Robots-Tag": "noindex"})

    site.routes["/n1"] = overtaken
    shared_world.sql("UPDATE urls SET next_fetch_at = now() WHERE url = :url", url=url)
    shared_world.crawl()
    assert shared_world.search("推送的正文") == [url]
