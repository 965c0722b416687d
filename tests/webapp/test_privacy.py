from ipaddress import IPv4Network

import pytest

from indexer.store.settings import SETTINGS, save_setting
from tests.corpus import import_records
from tests.webapp.support import ID_NUMBER, OUTSIDE, select, texts, wait_for
from webapp.core.query_log import expire
from webapp.core.visitors import VISITOR_BITS, Visitors

DEFAULTS = {name: setting.default for name, setting in SETTINGS.items()}


LISTED = {
    "privacy.networks": ["127.0.0.0/8", "10.0.0.0/8", "fd00::/8"],
    "privacy.hosts": ["so.example.edu"],
}


def identify(peer, proxies=(), settings=LISTED, **environ):
    visitors = Visitors(DEFAULTS | settings | {"web.proxies": proxies}, b"key")
    usual = {"REMOTE_ADDR": peer, "SERVER_PROTOCOL": "HTTP/1.1", "HTTP_HOST": "localhost:8000"}
    return visitors.identify(usual | environ)


@pytest.mark.parametrize(
    "asker",
    [
        {"address": OUTSIDE},
        {"headers": {"X-Forwarded-For": "10.0.0.1"}},
        {"headers": {"Via": "x"}},
        {"address": "10.0.0.1"},
        {"headers": {"Host": "rebound.example:8000"}},
    ],
)
def test_an_internal_page_leaves_no_trace_outside(web, asker):
    page_id = web.page_id("https://www.example.org/staff/pay.html")
    for path in (
        "/api/search?q=薪酬",
        "/search?q=薪酬",
        f"/cache/{page_id}",
        f"/related/{page_id}",
    ):
        assert "staff" in web.get(path).text
        assert "staff" not in web.get(path, **asker).text
    assert web.search("薪酬", **asker)["total"] == 0
    assert web.get("/api/suggest?q=薪", **asker).json == {"suggestions": []}
    assert texts(web.get("/"), ".tagline") == ["16 pages to search"]
    assert texts(web.get("/", **asker), ".tagline") == ["15 pages to search"]
    assert web.get("/metrics", **asker).status_code == 403


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "insider"),
    [
        ("127.0.0.1", "10.1.2.3", True),
        ("127.0.0.1", OUTSIDE, False),
        ("127.0.0.1", f"10.1.2.3, {OUTSIDE}", False),
        ("127.0.0.1", "10.1.2.3, 127.0.0.1", True),
        ("::ffff:127.0.0.1", "::ffff:10.1.2.3", True),
        ("127.0.0.1", "10.1.1.1:51234", True),
        ("127.0.0.1", "[fd00::1]:51234, 127.0.0.1:80", True),
        ("127.0.0.1", f"{OUTSIDE}:51234", False),
        ("127.0.0.1", "unknown", False),
        ("127.0.0.1", "", False),
        ("10.9.9.9", "10.1.2.3", False),
    ],
)
def test_only_a_known_proxy_is_believed(peer, forwarded_for, insider):
    assert identify(peer, ["127.0.0.1/32"], HTTP_X_FORWARDED_FOR=forwarded_for).insider is insider


@pytest.mark.parametrize(
    ("peer", "host", "by_default", "when_listed"),
    [
        ("127.0.0.1", "LocalHost.:8000", True, True),
        ("127.0.0.1", "127.0.0.1:8000", True, True),
        ("::1", "[::1]:8000", True, False),
        ("127.0.0.1", "search.localhost", True, True),
        ("127.0.0.1", "rebound.example", False, False),
        ("127.0.0.1", "localhost.rebound.example", False, False),
        ("127.0.0.1", "198.51.100.1:8000", False, False),  # a port forward
        ("127.0.0.1", "", False, False),
        ("127.0.0.1", "[", False, False),
        ("172.17.0.1", "localhost:8000", False, False),  # a container's NAT
        ("10.1.2.3", "so.example.edu:443", False, True),
        ("10.1.2.3", "10.0.0.5:8000", False, True),
        ("10.1.2.3", "rebound.example", False, False),
        (OUTSIDE, "so.example.edu", False, False),
    ],
)
def test_an_insider_is_at_a_listed_address_and_asks_by_a_listed_name(
    peer, host, by_default, when_listed
):
    assert identify(peer, settings={}, HTTP_HOST=host).insider is by_default
    assert identify(peer, HTTP_HOST=host).insider is when_listed


def test_a_proxy_that_rewrites_the_host_does_not_hide_the_name():
    def is_insider(**hosts):
        return identify(
            "127.0.0.1", ["127.0.0.1"], HTTP_X_FORWARDED_FOR="10.1.2.3", **hosts
        ).insider

    assert is_insider(HTTP_X_FORWARDED_HOST="so.example.edu")
    assert not is_insider(HTTP_X_FORWARDED_HOST="rebound.example")
    assert not is_insider(HTTP_X_FORWARDED_HOST="so.example.edu", HTTP_HOST="rebound.example")


def test_staff_are_insiders_anywhere_and_are_told_what_is_withheld(console):
    def commands():
        return [text.split()[2] for text in texts(console.get("/admin"), "#withholding code")]

    assert console.search("薪酬", address=OUTSIDE)["total"] == 1
    assert (
        console.search("薪酬", address=OUTSIDE, headers={"Origin": "https://a.example"})["total"]
        == 0
    )
    assert commands() == ["privacy.networks", "privacy.hosts"]
    console.post_form("/admin/settings", {"action": "save", "privacy.networks": "10.0.0.0/8"})
    assert commands() == ["privacy.hosts"]
    hosts = "https://SO.example.edu:8443/，b.example.edu"
    console.post_form("/admin/settings", {"action": "save", "privacy.hosts": hosts})
    assert commands() == []

    console.sql("UPDATE sign_ins SET expires_at = now()")
    assert console.search("薪酬", address=OUTSIDE)["total"] == 0
    wait_for(
        lambda: console.search("薪酬", address="10.1.2.3", headers={"Host": "so.example.edu"})[
            "total"
        ]
    )


def test_a_bare_nginx_counts_as_a_proxy():
    assert identify("127.0.0.1", SERVER_PROTOCOL="HTTP/1.0").insider
    assert not identify("127.0.0.1", SERVER_PROTOCOL="HTTP/1.0", HTTP_CONNECTION="close").insider


def test_one_visitor_cannot_pass_for_many():
    disguises = [
        {},
        {"HTTP_USER_AGENT": "x", "HTTP_COOKIE": "y"},
        {"HTTP_X_FORWARDED_FOR": "1.2.3.4"},
    ]
    assert len({identify(OUTSIDE, **disguise).number for disguise in disguises}) == 1
    assert identify("2001:db8::1").number == identify("2001:db8::beef:2").number
    numbers = {identify(str(address)).number for address in IPv4Network("203.0.113.0/26")}
    assert len(numbers) > 60
    assert max(numbers) < 1 << VISITOR_BITS


def test_no_help_gives_an_id_number_away(make_web):
    web = make_web()
    records = [
        {
            "url": f"https://example.org/{n}",
            "title": f"公示{ID_NUMBER}",
            "text": f"{ID_NUMBER} {rest}",
        }
        for n, rest in enumerate(["张三 补助", "张三 住房", "张三 低保", "张三 奖励"])
    ]
    others = [
        {"url": f"https://example.org/x{n}", "title": f"第{n}期", "text": "简报"} for n in range(9)
    ]
    import_records(web.database, records + others)
    page_id, typo = web.page_id("https://example.org/0"), ID_NUMBER[:16] + "3X"
    paths = [f"/api/suggest?q={prefix}" for prefix in (ID_NUMBER[:4], "公示", "张三 1")]
    paths += [
        f"{path}?q={q}" for path in ("/search", "/api/search") for q in ("张三", "公示", typo)
    ]
    for path in [*paths, f"/related/{page_id}", f"/cache/{page_id}"]:
        assert ID_NUMBER[:17] not in web.get(path).text, path


def click_url(web, query, **options):
    return select(web.get(f"/search?q={query}", **options), "a[ping]")[0].attributes["ping"]


def test_a_click_needs_its_token_and_counts_once(make_web):
    web = make_web(corpus=True)
    address = click_url(web, "讲座", address=OUTSIDE)
    assert web.request("POST", address.replace("token=", "token=x")).status_code == 400
    for peer in (OUTSIDE, OUTSIDE, "198.51.100.7"):
        response = web.request("POST", address, address=peer)
        assert (response.status_code, response.location) == (204, None)
    page_id = web.page_id("https://news.example.org/1.html")
    assert web.sql("SELECT query, page_id, position FROM clicks") == [("讲座", page_id, 1)]


def test_the_log_holds_no_address_or_id_number_and_expires(make_web):
    web = make_web(corpus=True)
    web.request("POST", click_url(web, f"张三 {ID_NUMBER}", address=OUTSIDE))
    web.get("/api/search?q=图书馆&page=2")
    [(row,)] = wait_for(lambda: web.sql("SELECT CAST(q AS text) FROM queries q"))
    stored = row + web.sql("SELECT CAST(c AS text) FROM clicks c")[0][0]
    assert stored.count("张三") == 2
    assert OUTSIDE not in stored
    assert ID_NUMBER[:17] not in stored

    web.sql("UPDATE queries SET at = now() - interval '91 days'")
    with web.database.engine.begin() as conn:
        expire(conn)
    assert web.sql("SELECT (SELECT count(*) FROM queries), count(*) FROM clicks") == [(0, 1)]

    with web.database.engine.begin() as conn:
        save_setting(conn, "privacy.log_days", "0")
    wait_for(lambda: not web.services.keeps_logs)
    web.search("讲座")
    web.services.query_log.flush()
    assert web.sql("SELECT query FROM queries") == []
