"""Proxies and cookies. Tinyproxy is the real one; a plain server plays one that knows names."""

import socket
import subprocess
from types import SimpleNamespace

import pytest

from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.base.urls import parse_proxy
from tests.crawler.downloader.authority import Certified
from tests.crawler.sites import Answer, page, redirect

PROXY, PUBLIC, SECURE = "127.0.3.1", "127.0.3.2", "127.0.3.3"
# No name is looked up for real, and one loopback address plays a public one.
PRELUDE = f"""
import socket
from indexer.base import networks
def resolve(name, *_, **__):
    if not name.startswith("127."):
        raise socket.gaierror
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (name, 0))]
socket.getaddrinfo = resolve
networks.is_private = lambda address: address != {PUBLIC!r}

class Mine:
    def process_request(self, request):
        if "far.test" in request.url:
            request.meta["proxy"] = "NAMING_PROXY"
        if request.url.endswith("/direct"):
            request.meta["proxy"] = None
        if request.url.endswith("/given"):
            request.cookies["mine"] = "1"
        if request.url.endswith("/apart"):
            request.meta["cookiejar"] = "other"
"""
MIDDLEWARES = '{"__main__.Mine": 200}'


@pytest.fixture(scope="module")
def tinyproxy(shared_world, tmp_path_factory):
    """Its host and port. It wants a password, and connects from its own address."""
    with socket.create_server((PROXY, 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("proxy")
    lines = [
        f"Listen {PROXY}",
        f"Bind {PROXY}",
        f"Port {port}",
        "BasicAuth me sesame",
        "Timeout 60",
    ]
    (folder / "conf").write_text("\n".join([*lines, f'LogFile "{folder}/log"', ""]))
    (folder / "log").touch()
    with subprocess.Popen(["tinyproxy", "-d", "-c", folder / "conf"]) as process:
        try:
            shared_world.wait_until(lambda: "Accepting" in (folder / "log").read_text())
            yield f"{PROXY}:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def sites(shared_world, tinyproxy):
    world, serve = shared_world, shared_world.serve
    cookies = {"Set-Cookie": 'seen="a=="; Path=/'}
    home = Answer(page("明文", "/direct", "/given", "/apart"), headers=cookies)
    plain = serve({"/": home, "/direct": page("直连"), "/given": page("给"), "/apart": page("另")})
    certified = Certified("secure", address=SECURE)
    secure = serve({"/": page("加密")}, address=SECURE, tls=certified.serving())
    exempt, private = serve({"/": page("例外")}), serve({"*": page("内网")})
    public = serve({"/robots.txt": redirect(f"{private.url}/robots.txt")}, address=PUBLIC)
    naming = serve({"http://far.test/": page("远方")})
    world.add(secure.url, certificate=certified.pem)
    world.env |= {
        "http_proxy": f"http://me:sesame@{tinyproxy}",
        "HTTPS_PROXY": f"me:sesame@{tinyproxy}",
        "no_proxy": f"{exempt.address}/32",
    }
    seeds = plain.url, exempt.url, public.url, "far.test"
    prelude = PRELUDE.replace("NAMING_PROXY", naming.url)
    said = world.crawl(
        *seeds, program="zhusou", prelude=prelude, DOWNLOADER_MIDDLEWARES=MIDDLEWARES
    )
    return SimpleNamespace(**locals())


def clients(site):
    return {visit.path: visit.client for visit in site.visits}


def test_the_usual_variables_name_a_proxy_for_http_and_https(shared_world, sites):
    for site in (sites.plain, sites.secure):
        assert "/" in shared_world.pages(site)
        assert clients(site)["/"] == clients(site)["/robots.txt"] == PROXY
        assert not any("Proxy-Authorization" in visit.headers for visit in site.visits)
    assert clients(sites.exempt)["/"] != PROXY
    assert "sesame" not in sites.said


def test_a_requests_own_proxy_wins(shared_world, sites):
    assert clients(sites.plain)["/direct"] != PROXY
    assert shared_world.row("http://far.test/").state == "indexed"


def test_a_site_that_only_the_proxy_can_find_starts_internal(shared_world, sites):
    assert shared_world.sql("SELECT internal FROM sites WHERE url = 'http://far.test/'") == [
        (True,)
    ]


def test_a_proxy_leads_no_public_site_to_a_private_address(shared_world, sites):
    assert clients(sites.public) == {"/robots.txt": PROXY}
    assert sites.private.visits == []
    assert shared_world.row(sites.public.url + "/").reason == Reason.ROBOTS_UNREADABLE


def test_cookies_are_kept_and_a_request_may_add_its_own_or_use_another_jar(sites):
    sent = {visit.path: visit.headers.get("Cookie", "") for visit in sites.plain.visits}
    assert set(sent["/given"].split("; ")) == {'seen="a=="', "mine=1"}
    assert sent["/apart"] == ""


@pytest.mark.parametrize("typed", ["socks5://me:sesame@a:1080", "http://me:sesame@a/b", "sesame@"])
def test_a_wrong_proxy_is_refused_without_its_password(typed):
    with pytest.raises(ZhusouError) as refusal:
        parse_proxy(typed)
    assert "sesame" not in str(refusal.value)
