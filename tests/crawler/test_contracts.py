"""What a Scrapy user expects of a Scrapy project."""

import json
import os
import subprocess
import sys

import pytest
from scrapy.settings import Settings

from crawler.components import check_settings
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from tests.crawler.conftest import ROOT
from tests.crawler.sites import Answer, Site, page, redirect

EXTRAS = "tests.crawler.extras"
PATHS = "/barred /ignored /edited /draft /filtered /renamed /hidden /swapped /none".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def site(shared_world, tmp_path_factory):
    site = shared_world.serve(
        {
            **{path: page(path) for path in PATHS[:-1]},
            "/": page("首页", *PATHS, text="欢迎光临"),
            "/robots.txt": Answer("User-agent: *\nDisallow: /barred", kind="text/plain"),
            "/edited": page("原题"),
            "/draft": page("草稿", "/behind"),
            "/behind": page("后面"),
            "/swapped?print=1": page("打印版"),
            "/hidden": page("隐藏", head='<meta name="robots" content="noindex">'),
        }
    )
    site.feed = tmp_path_factory.mktemp("feed") / "pages.jsonl"
    site.said = shared_world.crawl(
        site.url,
        f"--output={site.feed}",
        program="zhusou",
        DOWNLOADER_MIDDLEWARES=json.dumps({f"{EXTRAS}.Downloading": 500}),
        SPIDER_MIDDLEWARES=json.dumps({f"{EXTRAS}.Filtering": 500}),
        ITEM_PIPELINES=json.dumps({f"{EXTRAS}.Storing": 300}),
    )
    return site


def test_a_users_middleware_works_and_robots_txt_is_still_obeyed(shared_world, site):
    assert {visit.headers["X-Mine"] for visit in site.visits} == {"yes"}
    assert shared_world.search("改题") == [site.url + "/edited"]
    assert "/barred" not in site.paths
    assert shared_world.pages(site) == {"/", "/edited", "/behind", "/swapped"}
    assert shared_world.search("打印版") == [site.url + "/swapped"]


@pytest.mark.parametrize(
    ("path", "reason", "detail"),
    [
        ("/ignored", Reason.IGNORED, "not this one"),
        ("/draft", Reason.DROPPED, "a draft"),
        ("/filtered", Reason.DROPPED, None),
        ("/renamed", Reason.DROPPED, None),
    ],
)
def test_what_is_ignored_or_dropped_is_settled(shared_world, site, path, reason, detail):
    row = shared_world.row(site.url + path)
    assert (row.state, row.reason, row.detail) == ("skipped", reason, detail)


def test_a_feed_holds_the_pages(site):
    assert "WARNING" not in site.said
    rows = {row["url"]: row for row in map(json.loads, site.feed.read_text().splitlines())}
    paths = "/", "/edited", "/behind", "/other", "/swapped"
    assert rows.keys() == {site.url + path for path in paths}
    assert rows[site.url + "/"]["title"] == "首页"
    assert "欢迎光临" in rows[site.url + "/"]["text"]


def test_ignoring_stored_pages_erases_them_but_ignoring_robots_txt_does_not(world):
    old = [f"/old/{number}" for number in range(8)]
    site = world.serve({"/": page("首页", *old), **{path: page(path) for path in old}})
    world.crawl("-a", f"url={site.url}")
    for name, status, kept in [("IgnoringRobots", 1, {"/", *old}), ("Ignoring", 0, {"/"})]:
        mine = json.dumps({f"{EXTRAS}.{name}": 50})
        world.crawl("-a", "recrawl=all", status=status, DOWNLOADER_MIDDLEWARES=mine)
        assert world.pages(site) == kept


def check(**values):
    settings = Settings()
    settings.setmodule("crawler.settings")
    settings.setdict(values, priority="cmdline")
    check_settings(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("JOBDIR", "job"),
        ("HTTPCACHE_ENABLED", "1"),
        ("REDIRECT_ENABLED", "False"),
        ("TELNETCONSOLE_ENABLED", "True"),
        ("SCHEDULER", "scrapy_redis.scheduler.Scheduler"),
        ("ITEM_PIPELINES", '{"crawler.pipelines.StoragePipeline": null}'),
        ("ITEM_PIPELINES", '{"nowhere.Pipeline": 1}'),
        ("DOWNLOAD_DELAY", "slow"),
        ("ROBOTSTXT_OBEY", "no"),
        ("FEEDS", json.dumps({f"{__file__}/pages.jsonl": {}})),
        ("FEEDS", json.dumps({str(ROOT): {}})),
    ],
)
def test_a_setting_that_cannot_apply_is_refused_by_name(name, value):
    with pytest.raises(ZhusouError, match=name):
        check(**{name: value})


def test_a_setting_that_asks_for_nothing_or_has_its_component_is_accepted():
    check(HTTPCACHE_ENABLED="False", REDIRECT_ENABLED="1", MY_OWN="x")
    cache = {"scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900}
    check(HTTPCACHE_ENABLED="1", DOWNLOADER_MIDDLEWARES=cache)


def python(*arguments):
    command = [sys.executable, *arguments]
    options = {"cwd": ROOT, "env": os.environ | {"no_proxy": "*"}, "timeout": 120}
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def plain_site():
    site = Site({"/": page("首页", "/old"), "/old": redirect("/new"), "/new": page("新页")})
    yield site
    site.stop()


def test_a_second_spider_works(plain_site):
    options = "-a", f"url={plain_site.url}", "-s", f"SPIDER_MODULES={EXTRAS}", "-o", "-:jsonl"
    rows = python("-m", "scrapy", "crawl", "ordinary", *options).splitlines()
    assert [json.loads(row)["title"] for row in rows] == ["首页", "新页"]


def test_the_shell_and_fetch_work(plain_site):
    code = "response.css('title::text').get()"
    assert python("-m", "scrapy", "shell", plain_site.url + "/old", "-c", code) == "新页\n"
    assert "首页" in python("-m", "scrapy", "fetch", plain_site.url)


def test_importing_and_building_the_spider_change_nothing_global():
    program = """
import gc, logging, os, signal, sys
def state():
    hooks = sys.excepthook, signal.getsignal(signal.SIGINT), list(logging.root.handlers)
    return os.nice(0), gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), hooks
before = state()
from scrapy.crawler import Crawler
from scrapy.utils.project import get_project_settings
from crawler.spiders.site import SiteSpider
SiteSpider.from_crawler(Crawler(SiteSpider, get_project_settings()))
print(state() == before)
"""
    assert python("-c", program) == "True\n"
