"""The arithmetic of the window and of the pace."""

import asyncio
import time
from types import SimpleNamespace

from scrapy.settings import Settings

from crawler.components import install_components
from crawler.frontier.prefetch import Demand, HostLoad
from crawler.politeness import PUBLIC_GAP_SECONDS, Throttle


def gap_after_one_request(latency, is_public, **overrides):
    settings = Settings()
    settings.setmodule("crawler.settings", "project")
    settings.setdict(overrides, "cmdline")
    install_components(settings)
    throttle = Throttle(SimpleNamespace(settings=settings, engine=SimpleNamespace(state=None)))
    host_slot = throttle.host_slot("a.test")
    host_slot.latency = latency
    throttle.place(host_slot, "server", is_public=is_public)
    before = time.monotonic()
    asyncio.run(throttle.enter(host_slot, is_urgent=False))
    assert host_slot.next_start >= before
    start = min(host_slot.next_start, host_slot.server.next_start)
    return host_slot.next_start - start, host_slot.server.next_start - before


def test_a_quick_intranet_server_is_not_paced_and_a_slow_one_is():
    assert gap_after_one_request(0.5, is_public=False)[0] == 0
    assert round(gap_after_one_request(2, is_public=False)[0], 3) == 2
    assert gap_after_one_request(2, is_public=False, AUTOTHROTTLE_ENABLED=False)[0] == 0


def test_a_public_server_always_gets_a_gap():
    assert gap_after_one_request(0, is_public=True)[1] >= PUBLIC_GAP_SECONDS


def test_many_hosts_on_one_server_leave_connections_for_the_others():
    hosts = {f"h{n}": HostLoad(0, 0, "shared", False) for n in range(60)}
    weights = dict.fromkeys([*hosts, "other"], 1)
    wanted = Demand(hosts, 4, 2).share_out(weights, dict.fromkeys(weights, 0))
    assert wanted.pop("other") == 2
    assert sum(wanted.values()) <= 8


def test_a_delayed_host_takes_no_connection():
    hosts = {"delayed": HostLoad(1, 0, "a", True)}
    weights = {"delayed": 1, "other": 1}
    assert Demand(hosts, 1, 1).share_out(weights, dict.fromkeys(weights, 0)) == {"other": 1}
