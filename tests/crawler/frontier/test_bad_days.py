"""Sites of 30 pages, each with a bad day of its own kind, all in the same few crawls."""

import json
import secrets
from string import ascii_letters
from types import SimpleNamespace

import pytest

from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from tests.crawler.sites import Answer, page, prose, redirect

PATHS = [f"/news/{number}.html" for number in range(29)]
NO_ROBOTS = {"/robots.txt": Answer("", 404)}
NOTICE = "<title>提示</title><p>本栏目面向在校师生，请连接校园网后再试。您无权访问该页面</p>"
CAMPUS_ONLY = "本网站自即日起仅对校内用户开放。"
UPKEEP = page("维护", text="网站升级维护中", head="<meta name=robots content=noindex>")
SQL_ERROR = "MySQL Error: Table is marked as crashed and should be repaired: select * from article"
FORM = "<title>统一身份认证</title><form><input name=u><input type=password></form>"


def healthy(name, paths=PATHS):
    return {
        "/": page(f"{name}首页", *paths),
        **{
            path: page(f"{name}通知{n}", "/", text=f"{name} {prose(name + path)}")
            for n, path in enumerate(paths)
        },
    }


def everywhere(answer, **others):
    return lambda _: NO_ROBOTS | {"*": answer} | {f"/{path}": it for path, it in others.items()}


def below_the_home_page(answer):
    return lambda routes: routes | dict.fromkeys(PATHS, answer)


def database_error(visit):
    text = f"SQLSTATE[HY000] 连接失败 {visit.path} 请求 {secrets.token_hex(8)}9"
    return page("Whoops", text=text)


def in_place_of_the_text(name, say):
    """Each page keeps its title and its menu."""
    return lambda routes: (
        routes
        | {path: routes[path].replace(prose(name + path), say(n)) for n, path in enumerate(PATHS)}
    )


def each_to_its_own(forward, landing):
    return lambda routes: (
        routes
        | {path: forward(f"/hold{path}") for path in PATHS}
        | {f"/hold{path}": landing for path in PATHS}
    )


def refresh(target):
    return f'<meta http-equiv=refresh content="0;url={target}">'


def readings(day):
    routes = healthy("figures")
    return routes | {
        path: page(f"测站{n}", text=f"气温 {day}{n} 度，湿度 {n}{day}")
        for n, path in enumerate(PATHS)
    }


def mixed(routes):
    answers = [None, Answer("", 410), "", Answer("", 400), redirect("/")]
    return routes | {path: answers[n % 5] for n, path in enumerate(PATHS)}


SHOWN = {
    "missing": everywhere(Answer("", 404)),
    "removed": everywhere(Answer("", 410)),
    "blank": everywhere(""),
    "cookie": everywhere("<script>document.cookie='a=1';location.reload()</script>"),
    "database": below_the_home_page(database_error),
    "emptied": in_place_of_the_text("emptied", lambda _: "暂无数据"),
    "crashed": in_place_of_the_text("crashed", lambda n: f"{SQL_ERROR} where id={n}"),
    "ticket": in_place_of_the_text("ticket", lambda n: f"连接失败。编号 {ascii_letters[n:][:9]}"),
    "parked": each_to_its_own(redirect, UPKEEP),
    "rehoused": each_to_its_own(lambda target: redirect(target, 301), UPKEEP),
    "nowhere": each_to_its_own(refresh, None),
    "holding": everywhere(redirect("/later"), later=page("系统升级")),
    "homeward": below_the_home_page(redirect("/")),
    "default": lambda _: {"/": page("Welcome to nginx", text="It works")},
    "failing": below_the_home_page(Answer("", 400)),
    "section": lambda routes: routes | dict.fromkeys(PATHS[:12]),
    "mixed": mixed,
}
LOCKED = {
    "basic": everywhere(Answer("", 401)),
    "campus": everywhere(NOTICE),
    "remote": everywhere(page("Sorry", text="Off campus? Connect to the VPN and come back.")),
    "lengthy": everywhere(
        page(
            "提示",
            text=f"{prose(0)}校外师生请先连接VPN再访问本站的各个栏目。" * 3 + CAMPUS_ONLY * 4,
        )
    ),
    "scanned": each_to_its_own(redirect, page("统一身份认证", text="请使用企业微信扫码")),
    "scripted": below_the_home_page(
        '<script>location.href="/cas/login?service="+location</script>'
    ),
    "address": in_place_of_the_text("address", lambda _: "Your IP address is not authorised."),
    "signed": everywhere(redirect("/portal"), portal=FORM),
}
BARRED = {
    "robots": lambda routes: (
        routes | {"/robots.txt": Answer("User-agent: *\nDisallow: /", kind="text/plain")}
    ),
    "noindex": lambda routes: {
        path: Answer(it, headers={"X-Robots-Tag": "noindex"}) for path, it in routes.items()
    },
}
BAD_DAYS = SHOWN | LOCKED | BARRED
MOVED = [f"/info/{number}.htm" for number in range(29)]


def look(world, sites):
    """What is stored of each site, and how many of its articles insiders and the public find."""
    searcher = Searcher(world.database)

    def found(name, insider):
        return searcher.search(SearchRequest(name, insider=insider)).total

    return {
        name: SimpleNamespace(
            texts=dict(
                world.sql(
                    "SELECT url, text FROM page_entries WHERE starts_with(url, :site)",
                    site=site.url + "/",
                )
            ),
            found=(found(name, True), found(name, False)),
        )
        for name, site in sites.items()
    }


@pytest.fixture(scope="module")
def days(shared_world, zhusou):
    world = shared_world
    names = [*BAD_DAYS, "deletions", "edited", "redesign", "budget", "glimpse", "lasting", "closed"]
    sites = {name: world.serve(healthy(name)) for name in [*names, "moved"]}
    sites["figures"] = world.serve(readings(1))
    for name, site in sites.items():
        world.add(site.url, internal=False, max_pages=30 if name == "budget" else None)
    world.crawl()
    days = SimpleNamespace(sites=sites, before=look(world, sites))

    for name, spoil in BAD_DAYS.items():
        sites[name].routes = spoil(healthy(name))
    sites["deletions"].routes |= dict.fromkeys(PATHS[:2])
    sites["edited"].routes |= {
        path: page(f"edited通知{n}", text=f"改版内容{prose(n)}") for n, path in enumerate(PATHS)
    }
    sites["figures"].routes = readings(2)
    for old, new in zip(PATHS, MOVED, strict=True):
        sites["moved"].routes |= {new: sites["moved"].routes[old], old: redirect(new, 301)}
    for name in ("redesign", "budget"):
        sites[name].routes = healthy(name, MOVED)
    for name in ("glimpse", "lasting", "closed"):
        sites[name].routes = {}
    world.sql(
        "UPDATE urls SET next_fetch_at = now() WHERE NOT starts_with(url, :site) OR url = :one",
        site=sites["glimpse"].url + "/",
        one=sites["glimpse"].url + PATHS[7],
    )
    days.said = world.crawl(status=1)
    days.during = look(world, sites)
    days.status = json.loads(zhusou("status", "--json", env=world.env).stdout)
    days.waits = world.sql(
        """SELECT DISTINCT next_fetch_at < now() + '1 hour' FROM urls
           WHERE id IN (SELECT url_id FROM suspects) OR state = 'gone' AND found_by = 'link'"""
    )

    days.confirmed = zhusou("site", "confirm", sites["closed"].url, "--yes", env=world.env)
    world.sql(
        "UPDATE suspects SET since = since - interval '8 days' WHERE host = :host",
        host=sites["lasting"].host,
    )
    for name in [*BAD_DAYS, "glimpse"]:
        sites[name].routes = healthy(name)
    sites["removed"].routes |= dict.fromkeys(PATHS[:2])
    world.crawl()
    days.after = look(world, sites)
    return days


@pytest.mark.parametrize("name", [*BAD_DAYS, "glimpse"])
def test_a_site_keeps_its_pages_and_is_flagged(days, name):
    site = days.sites[name]
    assert len(days.before[name].texts) == 30
    assert days.during[name].texts == days.before[name].texts
    assert f"Error: {site.host} is in trouble" in days.said
    [status] = [each for each in days.status["sites"] if each["url"] == site.url + "/"]
    assert status["flagged"]
    assert status["troubles"][0]["kept_pages"] >= 12


@pytest.mark.parametrize("name", BAD_DAYS)
def test_who_sees_the_pages_meanwhile(days, name):
    insiders, public = days.before[name].found
    assert public > 0
    has_home = BAD_DAYS[name](healthy(name)).get("/") == healthy(name)["/"]
    shown = public if name in SHOWN else int(has_home and name not in BARRED)
    assert days.during[name].found == (insiders * (name not in BARRED), shown)


def test_what_is_kept_or_has_vanished_is_tried_again_within_the_hour(days):
    assert days.waits == [(True,)]


@pytest.mark.parametrize("name", sorted({*BAD_DAYS, "glimpse"} - {"removed"}))
def test_a_site_recovers_by_itself(days, name):
    assert days.after[name] == days.before[name]


def test_two_deletions_go_in_one_crawl_and_also_after_a_bad_day(days, shared_world):
    for name, seen in (("deletions", days.during), ("removed", days.after)):
        lost = days.before[name].texts.keys() - seen[name].texts.keys()
        assert lost == {days.sites[name].url + path for path in PATHS[:2]}
    assert days.sites["deletions"].host not in days.said
    assert shared_world.sql("SELECT * FROM suspects") == []


def test_pages_that_are_all_rewritten_are_no_trouble(days):
    assert sum("改版内容" in text for text in days.during["edited"].texts.values()) == 29
    assert sum("气温 2" in text for text in days.during["figures"].texts.values()) == 29


@pytest.mark.parametrize("name", ["redesign", "budget", "moved"])
def test_a_redesign_is_followed_in_one_crawl(days, name):
    site = days.sites[name]
    assert days.during[name].texts.keys() == {site.url + path for path in ["/", *MOVED]}
    assert site.host not in days.said


def test_pages_are_let_go_after_a_week_or_when_the_operator_confirms(days):
    assert "30 pages" in days.confirmed.stdout
    for name in ("lasting", "closed"):
        assert (len(days.during[name].texts), days.after[name].texts) == (30, {})
