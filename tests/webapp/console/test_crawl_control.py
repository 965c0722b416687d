"""Fetching and revisiting from the console, and what it says of a site in trouble."""

from contextlib import ExitStack

import pytest

from indexer.admin.sites import add_site
from indexer.ledger.control import FOREVER_LOCK, WORKER_LOCK
from tests.corpus import import_records
from tests.crawler.sites import Site, page
from tests.webapp.support import texts, wait_for

SITE = "http://127.0.0.1:8101/"
HOST = "127.0.0.1:8101"


@pytest.fixture
def web(make_web):
    """A site whose two pages have been crawled. No crawler runs."""
    web = make_web()
    import_records(web.database, [{"url": SITE + path, "text": f"选课{path}"} for path in "ab"])
    with web.database.engine.begin() as conn:
        add_site(conn, SITE)
    web.sql("DELETE FROM frontier")
    web.sql("UPDATE urls SET depth = 1, fetched_at = now(), next_fetch_at = now() + '3 days'")
    web.sign_in()
    return web


def post(web, path, **fields):
    response = web.post_form(path, fields)
    return web.get(response.location) if response.location else response


def queued(web):
    return {url for (url,) in web.sql("SELECT url FROM frontier JOIN urls ON id = url_id")}


def test_one_page_is_fetched_now_and_a_site_is_revisited(web):
    post(web, f"/admin/inspect?url={SITE}a", action="fetch", url=SITE + "a")
    post(web, "/admin/sites/1", action="fetch", url=SITE + "new")
    assert queued(web) == {SITE + "a", SITE + "new"}
    assert ("crawl",) in web.sql("SELECT kind FROM jobs")
    assert (
        post(web, "/admin/sites/1", action="fetch", url="http://127.0.0.1:8102/").status_code == 400
    )

    post(web, "/admin", action="stop")
    assert "Crawling is stopped" in post(web, "/admin/sites/1", action="revisit").text
    assert SITE + "b" in queued(web)
    assert web.sql("SELECT paused FROM crawl_control") == [(True,)]


def test_the_gap_between_visits_is_set_and_holds_at_once(web):
    form = web.open_form("/admin/sites/1", "revisit_hours")
    assert (
        post(web, "/admin/sites/1", **form | {"revisit_hours": "0", "action": "save"}).status_code
        == 400
    )
    post(web, "/admin/sites/1", **form | {"revisit_hours": "2", "action": "save"})
    assert web.sql("SELECT DISTINCT (next_fetch_at - fetched_at)::text FROM urls") == [
        ("02:00:00",)
    ]


def test_a_crawl_that_waits_for_a_host_says_so(web):
    post(web, "/admin/sites/1", action="revisit")
    web.sql(
        "INSERT INTO troubles VALUES (1, :host, 'cannot connect', now(), now() + '5 minutes')",
        host=HOST,
    )
    with web.database.engine.connect() as crawler:
        for lock in (WORKER_LOCK, FOREVER_LOCK):
            crawler.exec_driver_sql(f"SELECT pg_advisory_xact_lock({lock}, 1)")
        overview = web.get("/admin")
    assert f"Waiting for {HOST} (cannot connect)" in texts(overview, "#crawl-state")[0]
    assert "Revisit everything" in texts(overview, "button")


def test_kept_pages_are_flagged_and_let_go_after_their_count_is_shown(web):
    web.sql(
        """INSERT INTO suspects (url_id, host, since, seen_at, is_kept, was_linked, reason, state)
           SELECT url_id, :host, now(), now(), true, true, 'not found', 'gone' FROM raw_pages""",
        host=HOST,
    )
    assert "Pages kept as they were: 2" in web.get("/admin/sites/1").text
    assert "of 2 pages" in post(web, "/admin/sites/1", action="confirm").text
    assert web.sql("SELECT count(*) FROM pages") == [(2,)]
    post(web, "/admin/sites/1", action="confirm", confirmed="2")
    assert web.sql("SELECT count(*) FROM pages") == [(0,)]
    assert not texts(web.get("/admin/sites/1"), ".notice.bad")


def test_lifting_a_rule_starts_a_crawl(make_web, resident_worker):
    web, site = make_web(), Site({"/": page("首页", "/draft/a"), "/draft/a": page("草稿")})
    web.sign_in()
    with ExitStack() as stack:
        stack.callback(site.stop)
        stack.enter_context(resident_worker(web.database))
        post(web, "/admin/sites", action="add", url=site.url, exclude="/draft/")
        wait_for(lambda: web.sql("SELECT FROM pages") and "Not crawling" in web.get("/admin").text)
        form = web.open_form("/admin/sites/1", "exclude")
        post(web, "/admin/sites/1", **form | {"exclude": "", "action": "save"})
        wait_for(lambda: web.sql("SELECT FROM pages WHERE title = '草稿'"))
