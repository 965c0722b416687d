"""One crawl of endless sites, and of long ones that only look endless."""

import gzip
import itertools
import time
from types import SimpleNamespace

import pytest

from indexer.base.reasons import Reason
from tests.crawler.sites import Answer, page, prose

LISTS = 500
MAX_BYTES = 2_000_000


def calendar(visit):
    month = int(visit.query.get("t", 0))
    days = " ".join(map(str, range(1, 29 + month % 3)))
    links = (f"?t={month - 1}", "上一月"), (f"?t={month + 1}", "下一月")
    return page(f"{2026 + month // 12}年{month % 12 + 1}月", *links, text=f"没有活动 {days}")


def lively_calendar(visit):
    """Each month and day says something new, and they link to one another."""
    month, _, day = visit.path.removeprefix("/calendar/").partition("/")
    after = f"/calendar/{int(month) + 1}"
    return page(visit.path, after if day else f"/calendar/{month}/1")


def past_the_end(visit):
    return page("空列表", f"?page={int(visit.query['page']) + 1}")


def news_list(visit):
    number = int(visit.query["page"])
    more = [(f"?page={number + 1}", "下一页")] if number < LISTS else []
    return page("新闻", (f"/a/{number}", headline(number)), *more, text="")


def headline(number):
    return prose(f"headline {number}", 10)[:-1]


def records(count, ahead=1):
    """Pages that differ only in a number, each reached through those just before."""

    def record(visit):
        number = int(visit.query["id"])
        more = [f"?id={n + 1}" for n in range(number, min(number + ahead, count))]
        return page(f"第{number}号通知", *more, text=f"现将第{number}号通知予以公布。")

    return {"/": page("记录", "/view?id=1"), "/view": record}


def trickle():
    while True:
        yield b"<p>x"
        time.sleep(0.1)


@pytest.fixture(scope="module")
def sites(shared_world):
    serve = shared_world.serve
    hostile = {
        "/huge": Answer(b"x", headers={"Content-Length": str(1 << 40)}),
        "/endless": lambda _: Answer(itertools.repeat(b"<p>x" * 4096)),
        "/bomb": Answer(gzip.compress(b"0" * (200 << 20), 1), headers={"Content-Encoding": "gzip"}),
        "/slow": lambda _: Answer(trickle()),
        "/short": lambda _: Answer(iter([b"<p>x"]), headers={"Content-Length": "1000"}),
        "/garbage": Answer(b"not gzip", headers={"Content-Encoding": "gzip"}),
        "/odd": Answer(page("怪头").encode() + b"\0\xed\xa0\x80", headers={"ETag": "\xff\xfe"}),
        "/bomb.xml.gz": Answer(gzip.compress(b"<urlset>" + b"<url></url> " * (5 << 20), 1)),
        "/" + "long" * 2000: page("长"),
        "/fine": page("安好"),
    }
    sites = SimpleNamespace(
        calendar=serve(
            {
                "/": page("日程", "/events?t=0", "/list?page=1"),
                "/events": calendar,
                "/list": past_the_end,
            }
        ),
        growing=serve(
            {
                "/": page("根", "a/"),
                "*": lambda v: page("生长", "a/", "b/", "c/") if v.path[-1] == "/" else None,
            }
        ),
        echoing=serve({"*": lambda v: page(v.path, "more/") if v.path[-1] == "/" else None}),
        news=serve({"/": page("门户", "/list?page=1"), "/list": news_list}),
        lively=serve(
            {
                "/": page("活动", "/calendar/0"),
                "*": lambda v: lively_calendar(v) if "calendar" in v.path else None,
            }
        ),
        records=serve(records(120)),
        hostile=serve({"/": page("恶意", *hostile), **hostile}),
    )
    sites.news.routes |= {f"/a/{n}": page(headline(n)) for n in range(1, LISTS + 1)}
    for site in vars(sites).values():
        shared_world.add(site.url)
    shared_world.crawl(DOWNLOAD_MAXSIZE=MAX_BYTES, DOWNLOAD_TIMEOUT=3)
    return sites


def traps(world, site):
    statement = "SELECT detail FROM urls WHERE reason = :trap AND starts_with(url, :url)"
    return {detail for (detail,) in world.sql(statement, trap=Reason.TRAP, url=site.url)}


def test_an_endless_calendar_and_an_endless_pager_end_with_the_reason(shared_world, sites):
    assert traps(shared_world, sites.calendar) == {"an endless calendar", "50 equal pages in a row"}
    assert len(sites.calendar.pages) < 150
    assert traps(shared_world, sites.lively) == {"an endless calendar"}


def test_paths_that_grow_end_with_the_reason(shared_world, sites):
    assert traps(shared_world, sites.growing) == {"a relative link makes the path grow"}
    assert traps(shared_world, sites.echoing) == {"over 3 of its parts are repeats"}
    assert len(sites.growing.pages) + len(sites.echoing.pages) < 30


def test_a_long_news_list_is_no_trap_and_its_articles_outrank_it(shared_world, sites):
    assert len(shared_world.pages(sites.news)) == 1 + 2 * LISTS
    for number in (1, 250, LISTS):
        assert shared_world.search(headline(number))[0] == f"{sites.news.url}/a/{number}"


def test_records_that_differ_only_in_a_number_are_all_fetched(shared_world, sites):
    assert len(shared_world.pages(sites.records)) == 121


@pytest.mark.slow
def test_five_thousand_records_are_all_fetched(world):
    site = world.serve(records(5000, ahead=10))
    world.crawl("-a", f"url={site.url}")
    assert len(world.pages(site)) == 5001


@pytest.mark.parametrize(
    ("path", "reason", "limit"),
    [
        ("/huge", Reason.TOO_LARGE, "1.9 MiB"),
        ("/endless", Reason.TOO_LARGE, "1.9 MiB"),
        ("/bomb", Reason.TOO_LARGE, "1.9 MiB"),
        ("/slow", Reason.TIMEOUT, "3 seconds"),
        ("/bomb.xml.gz", Reason.SITEMAP, "cut at"),
        ("/short", Reason.BAD_ANSWER, ""),
        ("/garbage", Reason.BAD_ANSWER, ""),
        ("/longlong", Reason.URL_LENGTH, "2,083 characters"),
    ],
)
def test_a_hostile_answer_gets_a_reason_that_names_the_limit(
    shared_world, sites, path, reason, limit
):
    statement = "SELECT reason, detail FROM urls WHERE starts_with(url, :url) ORDER BY url"
    row = shared_world.sql(statement, url=sites.hostile.url + path)[0]
    assert row.reason == reason
    assert limit in row.detail


def test_hostile_answers_spoil_nothing_else(shared_world, sites):
    assert shared_world.pages(sites.hostile) == {"/", "/odd", "/fine"}
