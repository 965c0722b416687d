"""Pace, Retry-After and back-off. A test checks that a wait was long enough, never too long."""

import itertools
import threading
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import psutil
import pytest

from indexer.base.reasons import Reason
from tests.crawler.sites import Answer, page

SLACK = 0.8  # requests are timed where they arrive, not where they leave


def fan(name, size):
    paths = [f"/{number}" for number in range(size)]
    return {"/": page(name, *paths), **{path: page(name + path) for path in paths}}


def in_turn(*answers):
    remaining = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda _: next(remaining)


def gaps(visits):
    return [later.at - earlier.at for earlier, later in itertools.pairwise(visits)]


def by_host(visit):
    name = visit.headers["Host"]
    return fan(name, 6).get(visit.path)


@pytest.fixture(scope="module")
def sites(shared_world):
    world, serve = shared_world, shared_world.serve
    quick_is_done = threading.Event()

    def stall(visit):
        assert quick_is_done.wait(20)
        return page("慢" + visit.path)

    later = Answer("", 429, {"Retry-After": "3600"})
    sites = SimpleNamespace(
        delayed=serve(fan("延迟", 3) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3"}),
        busy=serve({"/": in_turn(Answer("", 503, {"Retry-After": "1"}), page("稍后"))}),
        flaky=serve({"/": in_turn(Answer("", 502), Answer("", 502), page("终于"))}),
        put_off=serve(fan("推迟", 3) | {"/1": later}),
        closed=serve(
            {"/": page("关门", *(f"/{n}" for n in range(30))), "/robots.txt": "", "*": later}
        ),
        buggy=serve(fan("错误", 14) | {f"/{number}": Answer("", 500) for number in range(10)}),
        stalled=serve({"/": page("卡住", "/1", "/2", "/3"), "/1": stall, "/2": stall, "/3": stall}),
        quick=serve(fan("快", 20) | {"/19": lambda _: quick_is_done.set() or page("快完")}),
    )
    for site in vars(sites).values():
        world.add(site.url)
    sites.shared = serve({"*": by_host}, address="127.0.0.1", delay=0.03)
    for name in "abc":
        world.add(f"{name}.school.localhost:{sites.shared.port}")
    world.crawl()
    return sites


def test_crawl_delay_is_kept(shared_world, sites):
    assert len(shared_world.pages(sites.delayed)) == 4
    assert sum(gaps(sites.delayed.visits)) > 0.3 * SLACK * (len(sites.delayed.visits) - 1)


def test_a_short_retry_after_is_waited_out(shared_world, sites):
    assert shared_world.pages(sites.busy) == {"/"}
    assert gaps(sites.busy.visits)[1] >= 1


def test_retries_back_off(shared_world, sites):
    assert shared_world.pages(sites.flaky) == {"/"}
    assert gaps(sites.flaky.visits)[1] >= 0.25
    assert gaps(sites.flaky.visits)[2] >= 0.5


def test_a_long_retry_after_is_left_for_later(shared_world, sites):
    row = shared_world.row(sites.put_off.url + "/1")
    assert (row.state, row.reason) == ("queued", Reason.RETRY_AFTER)
    assert row.next_fetch_at > datetime.now(UTC) + timedelta(minutes=50)
    assert shared_world.pages(sites.put_off) == {"/", "/0", "/2"}


def test_a_server_that_keeps_saying_later_is_left_alone_by_the_next_crawl_too(shared_world, sites):
    asked = len(sites.closed.visits)
    shared_world.crawl()
    assert len(sites.closed.visits) == asked < 10


def test_broken_pages_do_not_pass_for_a_broken_host(shared_world, sites):
    assert shared_world.pages(sites.buggy) == {"/", "/10", "/11", "/12", "/13"}


def test_a_slow_host_holds_up_no_other(shared_world, sites):
    assert len(shared_world.pages(sites.stalled)) == 4


def test_a_server_gets_two_requests_at_a_time_however_many_hosts_it_carries(shared_world, sites):
    assert shared_world.sql("SELECT count(*) FROM pages WHERE url LIKE '%.localhost%'") == [(21,)]
    assert sites.shared.peak == 2


def test_scrapys_settings_override_the_pace_and_no_port_is_opened(world):
    together = threading.Barrier(6, timeout=20)
    listening = []

    def meet(visit):
        together.wait()
        sockets = psutil.Process(crawl.pid).net_connections()
        listening.extend(each for each in sockets if each.status == psutil.CONN_LISTEN)
        return page(visit.path)

    site = world.serve(fan("并发", 6) | {f"/{number}": meet for number in range(6)})
    crawl = world.start(site.url, program="zhusou", CONCURRENT_REQUESTS_PER_DOMAIN=6)
    world.finish(crawl)
    assert (len(world.pages(site)), listening) == (7, [])
