"""How a crawl starts, fails, stops and resumes."""

import signal
from collections import Counter

import psutil
import pytest

from indexer.admin.submissions import submit
from indexer.base.reasons import Reason
from indexer.ledger.control import crawl_state, resume_crawls, stop_crawls
from tests.crawler.sites import Answer, page, redirect, tree


def test_a_crawl_that_reaches_no_seed_fails_with_one_line(world):
    site = world.serve()
    site.stop()
    said = world.crawl("-a", f"url={site.url}", status=1, RETRY_TIMES=0)
    assert said == f"Error: cannot crawl {site.url}/: cannot connect (Connection refused)\n"
    site.start()
    site.routes["/"] = page("回来了")
    world.crawl()
    assert world.pages(site) == {"/"}


def test_seeds_that_lead_to_a_login_or_another_domain_fail_saying_so(world):
    other = world.serve({"/": page("别家")})
    leaving = world.serve({"/": redirect(other.url)})
    locked = world.serve({"/": redirect("/authserver/login?service=x")})
    said = world.crawl(leaving.url, locked.url, program="zhusou", status=1)
    assert Reason.OTHER_DOMAIN in said
    assert world.verdict(locked.url + "/") == ("failed", Reason.LOGIN)
    assert other.visits == []


@pytest.mark.parametrize(("argument", "status"), [("order=random", 2), ("url=ftp://x/", 1)])
def test_wrong_arguments_are_refused_plainly(world, argument, status):
    said = world.crawl("-a", argument, status=status)
    assert "order must be" in said or "not an http or https address" in said


def test_after_ctrl_c_and_kill_a_crawl_resumes_and_loses_nothing(world, wait_until_gone):
    def download(visit):
        return page("附件") if visit.headers["Referer"].endswith("/5") else Answer("", 403)

    routes = tree(150)
    site = world.serve(
        routes | {"/5": routes["/5"] + '<a href="/get">下载</a>', "/get": download}, delay=0.01
    )
    crawl = world.start("-a", f"url={site.url}", "-a", "order=bfs")
    world.wait_until(lambda: len(site.pages) > 10)
    crawl.send_signal(signal.SIGINT)
    assert "Stopped after" in world.finish(crawl)
    assert world.pages(site) == set(site.pages) != set(site.routes)

    crawl, done = world.start(), len(site.pages)
    world.wait_until(lambda: len(site.pages) > done + 40)
    children = psutil.Process(crawl.pid).children(recursive=True)
    crawl.kill()
    wait_until_gone(children)

    world.crawl()
    assert world.pages(site) == set(site.routes)
    assert len(site.pages) < len(site.routes) + done + 40


def test_a_second_crawl_without_redis_neither_doubles_nor_spoils_the_work(world):
    site = world.serve(tree(80), delay=0.02)
    for crawl in [world.start("-a", f"url={site.url}") for _ in range(2)]:
        world.finish(crawl)
        assert world.pages(site) == set(site.routes)
    assert max(Counter(site.pages).values()) == 1
    assert site.peak <= 2


def test_an_endless_crawl_takes_up_new_work_and_can_be_paused(world):
    def ask(function, *arguments):
        with world.database.engine.begin() as conn:
            return function(conn, *arguments)

    site = world.serve({"/": page("首页"), "/hidden": page("投稿"), "/later": page("以后")})
    crawl = world.start("--forever", program="zhusou")
    world.wait_until(lambda: ask(crawl_state).forever)
    world.add(site.url)
    ask(submit, site.url + "/hidden")
    world.wait_until(lambda: world.pages(site) == {"/", "/hidden"})

    site.routes["/hidden"] = page("改过")
    world.sql("UPDATE urls SET next_fetch_at = now()")
    world.wait_until(lambda: world.sql("SELECT FROM pages WHERE title = '改过'"))

    ask(stop_crawls)
    ask(submit, site.url + "/later")
    assert ask(crawl_state) == (False, 1, True, True)
    crawl.terminate()
    world.finish(crawl)
    crawl = world.start("--forever", program="zhusou")
    assert "Crawling was stopped" in crawl.stderr.readline()
    assert "/later" not in site.paths
    ask(resume_crawls)
    world.wait_until(lambda: "/later" in world.pages(site))
    crawl.terminate()
    world.finish(crawl)


def test_the_console_can_stop_a_crawl(world):
    site = world.serve(tree(500), delay=0.05)
    crawl = world.start("-a", f"url={site.url}")
    world.wait_until(lambda: len(site.pages) > 3)
    with world.database.engine.begin() as conn:
        assert crawl_state(conn).running
        stop_crawls(conn)
    assert "Stopped after" in world.finish(crawl)
    assert len(site.pages) < 500


def test_a_takedown_holds_through_a_recrawl(world, zhusou):
    secret = page("名单", "/list.txt")
    attachment = Answer("附件里的名单", kind="text/plain")
    routes = {"/a": secret, "/copy": secret, "/list.txt": attachment, "/old/1": page("旧一")}
    site = world.serve({"/": page("首页", *routes), **routes})
    world.crawl("-a", f"url={site.url}")
    assert "/list.txt" in zhusou("remove", site.url + "/a", env=world.env, check=True).stdout
    zhusou("remove", site.url + "/old/", env=world.env, check=True)
    site.routes |= {"/": page("首页", *routes, "/old/2"), "/old/2": page("旧二")}
    site.visits.clear()
    world.crawl("--recrawl", program="zhusou")
    assert set(site.pages) == world.pages(site) == {"/", "/list.txt"}
    assert world.sql("SELECT count(*) FROM raw_pages") == [(2,)]
    assert world.verdict(site.url + "/old/2") == ("skipped", Reason.TAKEN_DOWN)


def test_a_site_that_gives_no_page_is_flagged_with_advice(world, zhusou):
    literal = world.serve({"/": "<script>location.href = '/a'</script>", "/a": page("首页")})
    scripted = world.serve({"/": "<script>location.replace(language + '/a')</script>"})
    folder = world.serve({"/docs/": Answer("", 403), "/docs/a.html": page("手册")})
    said = world.crawl(literal.url, scripted.url, folder.url + "/docs/", program="zhusou")
    status = zhusou("status", env=world.env, check=True).stdout
    assert world.pages(literal) == {"/a"}
    assert "no searchable page on 2 of 3 sites" in status.splitlines()[0]
    assert f"{scripted.url}/ has no searchable page" in said
    assert "the start page could not be read (HTTP 403)" in said
    for report in (said, status):
        assert f"`zhusou site add {scripted.url}/ --render`" in report
        assert "give the address of a page" in report

    said = world.crawl(folder.url + "/docs/a.html", program="zhusou")
    assert world.pages(folder) == {"/docs/a.html"}
    assert world.sql("SELECT count(*) FROM sites") == [(3,)]
    assert folder.host not in said


def test_a_fault_of_ours_stops_the_crawl_and_costs_no_page(world):
    site = world.serve(tree(40))
    world.crawl("-a", f"url={site.url}")
    site.routes = tree(40, "新")
    bug = "import crawler.responses.classifier as c; c.steady_text = lambda page: {}['oops']"
    crawl = world.start("--recrawl", program="zhusou", prelude=bug)
    assert "Error: a fault in Zhusou strikes every page (KeyError" in crawl.communicate()[1]
    assert (crawl.returncode, len(world.pages(site))) == (1, 40)


def test_an_endless_crawl_sees_the_end_of_a_robots_txt_that_barred_all(world):
    site = world.serve(tree(8))
    world.crawl("-a", f"url={site.url}")
    site.routes["/robots.txt"] = Answer("User-agent: *\nDisallow: /", kind="text/plain")
    crawl = world.start("--forever", "--recrawl", program="zhusou")
    world.wait_until(lambda: len(world.sql("SELECT FROM suspects WHERE is_kept")) == 8)
    assert world.search("树") == []
    del site.routes["/robots.txt"]
    world.sql("UPDATE urls SET next_fetch_at = now()")
    world.wait_until(lambda: not world.sql("SELECT FROM restrictions"))
    assert len(world.search("树")) == 8
    crawl.terminate()
    world.finish(crawl)
