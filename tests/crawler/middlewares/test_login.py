"""Logins, headers and a site's own proxy: one crawl, and one more after the passwords change."""

import ssl
from copy import copy
from types import SimpleNamespace

import pytest

from crawler.responses.sign_out import is_sign_out
from indexer.base.reasons import Reason
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from tests.crawler.downloader.authority import Certified
from tests.crawler.middlewares import portals
from tests.crawler.middlewares.portals import PAGES, PASSWORD, USER
from tests.crawler.sites import page, redirect

KINDS = ["basic", "digest", "form", "in_place", "cas_named", "cas_found"]
TOKEN = "token-4f9a"
SECRETS = [USER, "sesame", TOKEN, "ST-"]


@pytest.fixture(scope="module")
def sites(shared_world, zhusou, tmp_path_factory):
    world, serve = shared_world, shared_world.serve
    kinds = portals.Basic, portals.Digest, portals.Form, portals.FormInPlace, portals.CasClient
    logins = {name: kind(world) for name, kind in zip(KINDS, [*kinds, kinds[-1]], strict=True)}
    logins["cas_named"].login = logins["cas_named"].server.login
    elsewhere, misled = serve({"*": ""}), portals.Form(world)
    misled.action = f"{elsewhere.url}/collect"
    for portal in [*logins.values(), misled]:
        world.add(portal.url, login=portal.login, user=USER, password=PASSWORD)
    world.add(logins["form"].url + "open/")

    keyed = serve({"/robots.txt": redirect(f"{elsewhere.url}/robots.txt"), "/": page("凭证")})
    world.add(keyed.url, headers=[f"X-Token: {TOKEN}"], internal=False)
    behind = serve()
    proxy = serve({f"{behind.url}/": page("代理")})
    world.add(behind.url, proxy=f"me:sesame@{proxy.host}")

    certified = Certified("old", address="127.0.2.2")
    tls = certified.serving("AES128-SHA:@SECLEVEL=0", ssl.TLSVersion.TLSv1)
    old = serve({"/": page("老旧")}, address="127.0.2.2", tls=tls)
    der = tmp_path_factory.mktemp("tls") / "site.cer"
    der.write_bytes(certified.der)
    said = zhusou("site", "add", old.url, "--old-tls", "--trust-cert", der, env=world.env).stdout

    said += world.crawl(LOG_LEVEL="DEBUG")
    pages = {name: world.pages(portal.site) for name, portal in logins.items()}
    first = {name: copy(portal.site.visits) for name, portal in logins.items()}
    for portal in logins.values():
        getattr(portal, "server", portal).password = "changed"
        portal.attempts.clear()
    said += world.crawl("-a", "recrawl=all")
    return SimpleNamespace(**locals())


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_is_reached_though_sessions_run_out(sites, kind):
    assert sites.pages[kind] - {"/open/"} == PAGES


@pytest.mark.parametrize("kind", KINDS)
def test_no_sign_out_link_is_followed(shared_world, sites, kind):
    portal = sites.logins[kind]
    assert not {"/logout.jsp", "/do?op=9"} & set(portal.site.paths)
    assert shared_world.verdict(portal.url + "do?op=9") == ("skipped", Reason.SIGN_OUT)


@pytest.mark.parametrize("kind", KINDS)
def test_a_wrong_password_is_tried_once_and_loses_no_page(shared_world, sites, kind):
    portal = sites.logins[kind]
    assert shared_world.pages(portal.site) == sites.pages[kind]
    assert len(portal.attempts) == 1
    assert f"{portal.site.host}: {Reason.LOGIN_FAILED} (the user or the password" in sites.said


def test_a_page_for_another_account_needs_a_login(shared_world, sites):
    assert shared_world.verdict(sites.logins["form"].url + "admin") == ("skipped", Reason.LOGIN)


def test_credentials_go_to_no_other_host_or_site(shared_world, sites):
    assert {visit.path for visit in sites.elsewhere.visits} == {"/robots.txt"}
    assert not any("X-Token" in visit.headers for visit in sites.elsewhere.visits)
    assert all(visit.headers["X-Token"] == TOKEN for visit in sites.keyed.visits)
    assert "would send the password to" in shared_world.row(sites.misled.url).detail
    inner = [visit for visit in sites.first["form"] if visit.path == "/open/"]
    assert inner
    assert not any("SID" in visit.headers.get("Cookie", "") for visit in inner)


def test_signed_in_pages_are_internal_unless_the_operator_says_otherwise(shared_world, sites):
    searcher = Searcher(shared_world.database)
    found = searcher.search(SearchRequest("凭证 OR 链接 OR 安全退出"))
    assert [hit.url for hit in found.results] == [sites.keyed.url + "/"]


def test_a_sites_proxy_serves_that_site_alone(shared_world, sites):
    assert shared_world.pages(sites.behind) == {"/"}
    assert sites.behind.visits == []
    assert all(visit.path.startswith(sites.behind.url) for visit in sites.proxy.visits)
    assert sites.proxy.visits[0].headers["Proxy-Authorization"] == "Basic bWU6c2VzYW1l"


def test_a_site_may_have_older_tls_and_a_certificate_in_der(shared_world, sites):
    assert shared_world.pages(sites.old) == {"/"}


def test_no_secret_or_ticket_is_in_the_log_or_in_any_table(shared_world, sites, zhusou):
    said = sites.said + zhusou("site", "list", "--json", env=shared_world.env, check=True).stdout
    tables = shared_world.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    for (table,) in tables:
        if table not in ("site_credentials", "secrets"):  # random letters may spell ST-
            said += str(shared_world.sql(f"SELECT t::text FROM {table} t"))
    assert [secret for secret in SECRETS if secret in said] == []
    assert USER not in str(shared_world.sql("SELECT * FROM site_credentials"))


@pytest.mark.parametrize(
    ("path", "anchor", "leaves"),
    [
        ("/user/doLogout.action", "", True),
        ("/j_spring_security_logout", "", True),
        ("/member.php?mod=logging&action=logout&formhash=1", "", True),
        ("/users/sign_out", "", True),
        ("/index.asp?act=exit", "", True),
        ("/a?1", "[退出]", True),
        *[("/a?1", text, True) for text in ("注 销", "用户注销", "退出当前账号", "Sign out")],
        ("/a?2", "Log out (wang)", True),
        ("/help/logout-problems.html", "学籍注销办理", False),
        ("/news/brexit", "退出机制", False),
        ("/blogout", "", False),
    ],
)
def test_sign_out_links_are_known_by_url_or_text(path, anchor, leaves):
    assert is_sign_out(f"http://a.example{path}", anchor) == leaves
