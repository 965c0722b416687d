"""What a second crawl makes of imports, headers, lost pages, traps and a wrong clock."""

import pytest

from indexer.admin.importing import import_records
from indexer.admin.submissions import submit
from indexer.base.reasons import Reason
from tests.crawler.sites import Answer, page, redirect

BEHIND = {
    "/basic": Answer("", 401),
    "/signed": redirect("/sso/login"),
    "/form": "<title>登录</title><form><input type=password></form>",
}
TRAP = "/a/a/a/a/a/"
LINKS = "/tagged", "/ahead", "/back", "/lost", "/news", TRAP, *BEHIND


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
    site = world.serve(routes)
    world.add(site.url)
    world.crawl()
    assert world.verdict(site.url + TRAP) == ("skipped", Reason.TRAP)

    import_records(
        world.database, [{"url": site.url + path, "title": path, "text": "内部"} for path in BEHIND]
    )
    with world.database.engine.begin() as conn:
        submit(conn, site.url + TRAP)
    routes |= {
        "/tagged": tagged({"X-Robots-Tag": "noindex"}),
        "/ahead": page("旧闻", text=page("旧闻") + "续报"),
        "/news": page("新闻", "/lost", "/back"),
        "/back": page("归来"),
    }
    set_due = "UPDATE urls SET next_fetch_at = now() + CAST(:wait AS interval) WHERE url = :url"
    world.sql(set_due, url=site.url + "/ahead", wait="1 year")
    for path in ("/tagged", "/news", *BEHIND):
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


def test_a_submission_reopens_a_trap(shared_world, site):
    assert TRAP in shared_world.pages(site)
