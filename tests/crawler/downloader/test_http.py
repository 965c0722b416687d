"""Servers that a browser opens: imperfect HTTP, older TLS, incomplete chains. One crawl."""

import gzip
import ssl
from types import SimpleNamespace

import brotli
import pytest
from scrapy.settings import Settings

from crawler.downloader.tls import TlsContexts
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from tests.crawler.downloader.authority import Certified
from tests.crawler.sites import Answer, Raw, page

ADDRESS = "127.0.2.1"
LENGTH = "Content-Length: {0}\r\n"
HEADS = {
    "equal-lengths": LENGTH * 2,
    "listed-lengths": "Content-Length: {0}, {0}\r\n",
    "no-number": "Content-Length: unknown\r\n",
    "odd-lines": f"X-A : b\r\nno colon\r\n名: 值\r\nX-B: a\0b\r\n{LENGTH}",
    "many-headers": "X-A: b\r\n" * 200 + LENGTH,
}
ENCODINGS = {
    "trailing": ("gzip", lambda body: gzip.compress(body) + b"\n<!-- 0.02 s -->"),
    "x-gzip": ("x-gzip", gzip.compress),
    "brotli": ("br", brotli.compress),
    "no-encoding": ("UTF-8", bytes),
}
READABLE = [*HEADS, *ENCODINGS, "chunked-length", "surplus", "whole-range", "%u4e2d"]
READABLE += ["refreshed?a=1&b=2"]
NAMED = 'attachment; filename="=?GBK?B?t8W82Q==?= =?GBK?B?sLLFxQ==?=.txt"'


def raw(name, head, frame=bytes):
    body = page(name).encode()
    start = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{head.format(len(body))}\r\n"
    return Raw(start.encode() + frame(body))


def ranged(name, missing):
    body = page(name).encode()
    return Answer(body, 206, {"Content-Range": f"bytes 0-{len(body) - 1}/{len(body) + missing}"})


def untidy_routes():
    routes = {f"/{name}": raw(name, head) for name, head in HEADS.items()}
    for name, (encoding, pack) in ENCODINGS.items():
        body = pack(page(name).encode())
        routes[f"/{name}"] = Answer(body, headers={"Content-Encoding": encoding})
    routes |= {
        "/chunked-length": raw(
            "chunked-length",
            f"{LENGTH}Transfer-Encoding: chunked\r\n",
            lambda body: b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body),
        ),
        "/surplus": raw("surplus", LENGTH, lambda body: body + b"more"),
        "/whole-range": ranged("whole-range", 0),
        "/%u4e2d": page("%u4e2d"),
        "/forward": Answer(headers={"Refresh": "0; url=/refreshed?a=1&b=2"}, kind="text/plain"),
        "/file": Answer("正文", headers={"Content-Disposition": NAMED}, kind="text/plain"),
        "/part": ranged("part", 9),
        "/unequal": raw("unequal", f"{LENGTH}Content-Length: 5\r\n"),
        "/bomb": Answer(gzip.compress(bytes(2 << 20)), headers={"Content-Encoding": "gzip"}),
    }
    return routes | {"/": page("首页", *routes), "/refreshed": page("refreshed?a=1&b=2")}


@pytest.fixture(scope="module")
def sites(shared_world, tmp_path_factory):
    world, issuers = shared_world, shared_world.serve()
    root, stranger = Certified("root"), Certified("stranger")
    middle = Certified("middle", root)
    issuers.routes = {"/middle.cer": Answer(middle.der), "/stranger.cer": Answer(stranger.der)}
    leaf = Certified("leaf", root, ADDRESS)
    forged = Certified("forged", stranger, ADDRESS, f"{issuers.url}/stranger.cer")
    contexts = {
        "rsa": leaf.serving("AES128-GCM-SHA256"),
        "cbc": leaf.serving("ECDHE-RSA-AES128-SHA"),
        "incomplete": Certified("leaf", middle, ADDRESS, f"{issuers.url}/middle.cer").serving(),
        "forged": forged.serving(),
        "ancient": leaf.serving("AES128-SHA:@SECLEVEL=0", ssl.TLSVersion.TLSv1),
    }
    sites = {
        name: world.serve({"/": page(name)}, address=ADDRESS, tls=context)
        for name, context in contexts.items()
    }
    sites["untidy"] = world.serve(untidy_routes())
    for name, site in sites.items():
        world.add(site.url, certificate=root.pem if name == "forged" else None)
    authorities = tmp_path_factory.mktemp("tls") / "roots.pem"
    authorities.write_text(root.pem)
    world.env["SSL_CERT_FILE"] = str(authorities)
    world.crawl(RETRY_TIMES=0, DOWNLOAD_MAXSIZE=1 << 20)
    return SimpleNamespace(issuers=issuers, **sites)


@pytest.mark.parametrize("name", READABLE)
def test_imperfect_http_is_read_as_a_browser_reads_it(shared_world, sites, name):
    url = f"{sites.untidy.url}/{name}"
    assert shared_world.sql("SELECT title FROM pages WHERE url = :url", url=url) == [(name,)]


def test_a_file_name_may_be_in_encoded_words(shared_world, sites):
    [(title,)] = shared_world.sql("SELECT title FROM pages WHERE url LIKE '%/file'")
    assert title.startswith("放假安排")


@pytest.mark.parametrize(
    ("name", "reason"),
    [("part", Reason.HTTP_ERROR), ("unequal", Reason.BAD_ANSWER), ("bomb", Reason.TOO_LARGE)],
)
def test_what_is_not_a_whole_page_is_not_stored(shared_world, sites, name, reason):
    assert shared_world.row(f"{sites.untidy.url}/{name}").reason == reason


@pytest.mark.parametrize("name", ["rsa", "cbc", "incomplete"])
def test_tls_that_a_browser_opens_is_opened(shared_world, sites, name):
    assert shared_world.pages(getattr(sites, name)) == {"/"}


def test_a_fetched_certificate_earns_no_trust(shared_world, sites):
    assert sorted(sites.issuers.paths) == ["/middle.cer", "/stranger.cer"]
    assert sites.forged.visits == []
    assert shared_world.row(sites.forged.url + "/").reason == Reason.CERTIFICATE


def test_older_tls_is_refused(shared_world, sites):
    assert shared_world.row(sites.ancient.url + "/").reason == Reason.TLS


def test_scrapys_tls_settings_apply_or_are_refused_by_name():
    given = {"DOWNLOADER_CLIENT_TLS_CIPHERS": "AES128-SHA", "DOWNLOAD_TLS_MAX_VERSION": "TLSv1.2"}
    context = TlsContexts(Settings(given)).trusting(None, False)
    assert context.maximum_version == ssl.TLSVersion.TLSv1_2
    older = [each["name"] for each in context.get_ciphers() if each["protocol"] != "TLSv1.3"]
    assert older == ["AES128-SHA"]
    for name in given:
        with pytest.raises(ZhusouError, match=name):
            TlsContexts(Settings({name: "nonsense"}))
