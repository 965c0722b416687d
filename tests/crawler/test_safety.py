"""Where a crawl may not go. Every address here is on loopback; one of them plays a public one."""

from types import SimpleNamespace

import pytest

from indexer.base.reasons import Reason
from tests.crawler.downloader.authority import Certified
from tests.crawler.sites import Answer, page, redirect

PUBLIC, PRIVATE = "127.0.1.1", "127.0.1.2"
# No name is looked up for real. `rebinds` is public when it is checked, and private ever after.
STUB = f"""
import socket
from indexer.base import networks as addresses
asked = []
def resolve(name, *_, **__):
    asked.append(name)
    is_private = name.startswith("intranet") or name.startswith("rebinds") and asked.count(name) > 1
    address = name if name.startswith("127.") else {PRIVATE!r} if is_private else {PUBLIC!r}
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, 0))]
socket.getaddrinfo = resolve
addresses.is_private = lambda address: address != {PUBLIC!r}
"""


@pytest.fixture(scope="module")
def sites(shared_world):
    world, serve = shared_world, shared_world.serve
    outside = serve({"*": page("外面")})
    added = serve({"/": page("另一个内网站")})
    public = serve(address=PUBLIC)
    private = serve({"*": page("内网")}, address=PRIVATE, port=public.port)
    inside = f"http://intranet.school.test:{private.port}"
    home = f"www.school.test:{public.port}"
    links = [
        f"{inside}/by-link",
        f"http://rebinds.school.test:{public.port}/rebound",
        f"http://lib.school.test:{public.port}/lib",
        f"{added.url}/reboot",
        "/inward",
    ]
    public.routes = {
        "/": page("公网", *links),
        "/lib": page("图书馆"),
        "/rebound": page("重绑"),
        "/inward": redirect(f"{inside}/by-redirect"),
        "/robots.txt": f"Sitemap: {inside}/sitemap.xml",
    }
    fenced = serve()
    sitemap = f"<urlset><url><loc>{outside.url}/m</loc></url><url><loc>{fenced.url}/d/admin/m</loc></url></urlset>"  # noqa: E501
    fenced.routes = {
        "/robots.txt": f"Sitemap: {outside.url}/sitemap.xml\nSitemap: {fenced.url}/map.xml",
        "/map.xml": Answer(sitemap),
        "/d/": page(
            "围栏",
            *(f"{outside.url}/link", f"{outside.url}/a.pdf", "file:///etc/hostname"),
            *("out", "in", "refresh", "admin/a", "%61dmin/b", "ADMIN//c", "..%2Fup", "fine"),
        ),
        "/d/out": redirect(f"{outside.url}/redirect", **{"Set-Cookie": "a=1"}),
        "/d/in": redirect("/d/admin/r", **{"Set-Cookie": "b=1"}),
        "/d/refresh": f'<meta http-equiv="refresh" content="0;url={outside.url}/refresh">',
        "/d/fine": page("可以"),
    }
    inward_robots = serve({"/robots.txt": redirect(f"{inside}/robots.txt")}, address=PUBLIC)
    certified = Certified("intranet", address="127.0.1.3")
    pem, tls = certified.pem, certified.serving()
    trusted, untrusted = (serve({"/": page(n)}, address="127.0.1.3", tls=tls) for n in "信疑")
    named = serve(address="127.0.0.1")
    named.routes["/"] = page("名", f"http://lib.college.localhost:{named.port}/")
    domain = f"*.school.test:{public.port}"
    world.add(fenced.url + "/d/", exclude=["/admin/"])
    world.add(trusted.url, certificate=pem)
    for url in (added.url, untrusted.url, f"www.college.localhost:{named.port}"):
        world.add(url)
    seeds = home, domain, inward_robots.url
    said = world.crawl(*seeds, program="zhusou", prelude=STUB, RETRY_TIMES=0)
    return SimpleNamespace(**locals())


def test_a_public_site_never_leads_to_a_private_address(shared_world, sites):
    assert sites.private.visits == []
    assert "/rebound" in sites.public.paths
    assert "/reboot" not in sites.added.paths
    for path in ("/by-link", "/by-redirect"):
        assert shared_world.verdict(sites.inside + path) == ("skipped", Reason.PRIVATE_ADDRESS)


def test_a_robots_txt_that_moved_to_a_private_address_is_unreadable(shared_world, sites):
    site = sites.inward_robots
    assert set(site.paths) == {"/robots.txt"}
    assert shared_world.verdict(site.url + "/") == ("queued", Reason.ROBOTS_UNREADABLE)


def test_a_whole_domain_is_one_site(shared_world, sites):
    url = f"http://lib.school.test:{sites.public.port}/lib"
    assert shared_world.row(url).state == "indexed"


def test_only_sites_at_private_addresses_start_internal(shared_world, sites):
    public = shared_world.sql("SELECT url FROM sites WHERE NOT internal ORDER BY url")
    assert {url for (url,) in public} == {
        sites.domain,
        f"http://{sites.home}/",
        sites.seeds[2] + "/",
    }


def test_nothing_takes_the_crawler_off_its_hosts(shared_world, sites):
    assert sites.outside.visits == []


def test_nothing_takes_the_crawler_past_an_exclude_rule_or_out_of_its_folder(shared_world, sites):
    fetched = set(sites.fenced.pages)
    assert fetched == {"/map.xml", "/d/", "/d/out", "/d/in", "/d/refresh", "/d/fine"}
    row = shared_world.row(sites.fenced.url + "/d/admin/r")
    assert (row.reason, row.detail) == (Reason.EXCLUDED, "exclude /admin/")


def test_certificates_are_verified_and_a_site_may_trust_its_own(shared_world, sites):
    assert shared_world.pages(sites.trusted) == {"/"}
    assert shared_world.verdict(sites.untrusted.url + "/") == ("failed", Reason.CERTIFICATE)


def test_the_summary_names_the_sibling_hosts_left_out(sites):
    assert f"left out: lib.college.localhost:{sites.named.port}." in sites.said
