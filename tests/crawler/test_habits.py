"""One crawl of many sites, each with a habit that trips crawlers up."""

import gzip
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from indexer.base.reasons import Reason
from tests.crawler.sites import Answer, page, redirect

DOCUMENTS = Path(__file__).parents[1] / "extract" / "documents"
PHRASES = {
    "古籍阅览室": ("doc", "docx", "wps", "pdf"),
    "国家励志奖学金": ("xls", "xlsx"),
    "实验室安全培训": ("ppt", "pptx"),
    "清真窗口": ("txt",),
}
BYTES = "application/octet-stream"


def document(extension, **headers):
    return Answer((DOCUMENTS / f"sample.{extension}").read_bytes(), kind=BYTES, headers=headers)


def pdf(mark, **headers):
    """A PDF that equals no other, since its title comes from its name."""
    return Answer(document("pdf").body + f"\n%{mark}".encode(), kind=BYTES, headers=headers)


def canonical(*targets):
    return "".join(f'<link rel="canonical" href="{target}">' for target in targets)


def urlset(*urls, tag="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0"?><{tag} xmlns="{namespace}">{entries}</{tag}>'.encode()


def with_cookie(name, content, location):
    def answer(visit):
        has_it = f"{name}=1" in visit.headers.get("Cookie", "")
        return content if has_it else redirect(location, **{"Set-Cookie": f"{name}=1"})

    return answer


def redirects_site():
    def gated(visit):
        return page("绕行") if "gate=1" in visit.headers.get("Cookie", "") else redirect("/gate")

    links = "/self", "/gated", "/a", "/two", "/home1", "/home2", "/loop1", "/far/0", "/file"
    return {
        "/": page("跳转", *links, "/locked"),
        "/self": with_cookie("seen", page("自转"), "/self"),
        "/gated": gated,
        "/gate": redirect("/gated", **{"Set-Cookie": "gate=1"}),
        "/a": page("甲", head=canonical("/b")),
        "/b": redirect("/a", 301),
        "/two": page("两个", head=canonical("/a", "/home1")),
        "/home1": page("其一", head=canonical("/")),
        "/home2": page("其二", head=canonical("/")),
        "/loop1": redirect("/loop2"),
        "/loop2": redirect("/loop1"),
        "/file": redirect("file:///etc/hostname"),
        "/locked": redirect("/cas/login?service=x"),
        "*": lambda v: redirect(f"/far/{int(v.path[5:]) + 1}") if "/far/" in v.path else None,
    }


def spelling_site():
    spellings = "/p;jsessionid=AB12.node_2?p=7", "/p?p=7&utm_source=x", "/p?p=7#part"
    padding = f"<meta name=x content='{'a' * 5000}'>"
    refresh = '<noscript><meta http-equiv="refresh" content="0;url=/nojs"></noscript>'
    gbk = "text/html; charset=gb2312"
    return {
        "/": page("拼写", *spellings, "/based", "/noscript", "/gbk", "/bare", "/big5", "/cut"),
        "/p?p=7": page("参数"),
        "/based": page("基址", "child", head=padding + '<base href="/deep/">'),
        "/deep/child": page("子页"),
        "/noscript": page("脚本", head=refresh),
        "/gbk": Answer(page("朱镕基", "/列表?类=通知").encode("gbk"), kind=gbk),
        "/%E5%88%97%E8%A1%A8?%C0%E0=%CD%A8%D6%AA": page("通知列表"),
        "/bare": Answer(
            page("无声明", text="学校定于下周举行秋季运动会，请各单位做好准备。" * 3).encode("gbk"),
            kind="text/html",
        ),
        "/big5": Answer(
            page("國際論壇", text="本校將於下週舉辦國際學術研討會，歡迎師生踴躍參加。" * 3).encode(
                "big5"
            ),
            kind="text/html",
        ),
        "/cut": Answer(
            page("截断", text="半个字符#之后还有正文").encode().replace(b"#", b"\xe4\xb8")
        ),
    }


def directives_site():
    noindex = '<meta name="robots" content="noindex">'
    nofollow = '<meta name="robots" content="nofollow, noarchive">'
    rules = "\ufeffUser-agent: *\r\nDisallow: /secret\r\nAllow: /secret/open\r\nDisallow: /内部\r\n"
    links = "/secret/a", "/secret/open", "/内部/b", "/noindex", "/nofollow", "/header", "/shell"
    return {
        "/robots.txt": Answer(rules, kind="text/plain"),
        "/": page("守则", *links, "/login", "/a.jpg", "/picture")
        + '<a rel=nofollow href="/rel">甲</a>',
        "/secret/open": page("公开"),
        "/noindex": page("不收", "/behind", head=noindex),
        "/behind": page("后面"),
        "/nofollow": page("不跟", "/unfollowed", head=nofollow),
        "/header": Answer(page("头部"), headers={"X-Robots-Tag": "noindex"}),
        "/shell": "<html><body><div id=app></div><script src=app.js></script></body></html>",
        "/login": "<title>登录</title><form><input name=u><input type=password></form>",
        "/picture": Answer(b"\x89PNG", kind="image/png"),
    }


def listings_site(site):
    url = site.url
    packed = Answer(
        gzip.compress(gzip.compress(urlset(f"{url}/mapped"))), headers={"Content-Encoding": "gzip"}
    )
    index = urlset(f"{url}/one.xml.gz", f"{url}/two.txt", tag="sitemapindex", entry="sitemap")
    rss = f'<?xml version="1.0" encoding="gbk"?><rss><channel><item><title>新闻</title><link>{url}/fed</link></item></channel></rss>'  # noqa: E501
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/edit"/><link href="/atomic"/></entry></feed>'  # noqa: E501
    feed = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    return {
        "/robots.txt": Answer(f"Sitemap: {url}/index.xml", kind="text/plain"),
        "/": page("来源", "/atom.xml", head=feed),
        "/index.xml": Answer(index, kind="text/xml"),
        "/one.xml.gz": packed,
        "/two.txt": Answer(f"\ufeff{url}/listed\r\n\r\n", kind="text/plain"),
        "/rss": Answer(rss.encode("gbk"), kind="application/rss+xml"),
        "/atom.xml": Answer(atom, kind="application/atom+xml"),
        **{f"/{name}": page(name) for name in ("mapped", "listed", "fed", "atomic")},
    }


def attachments_site():
    def download(visit):
        if visit.query["id"] == "4":
            return "<title>附件下载</title><p>请输入验证码下载附件</p><input name=codeValue>"
        name = quote("转专业办法.pdf")
        named = pdf(3, **{"Content-Disposition": f"attachment; filename*=UTF-8''{name}"})
        return named if "/news/" in visit.headers.get("Referer", "") else Answer("", 403)

    formats = [(f"/files/a.{kind}", f"文件{kind}") for kinds in PHRASES.values() for kind in kinds]
    downloads = ("/download.jsp?id=3", "下载"), ("/download.jsp?id=4", "宿舍调整申请表")
    script = '<script>show("/files/scripted.pdf"); createPageHTML(89, 0, "index", "shtml")</script>'
    return {
        "/news/": page("附件", *formats, *downloads, "/other/", "/download.html?x=1", "notice"),
        "/news/notice": page("公告") + '<div pdfsrc="/files/shown.pdf"></div>' + script,
        **{f"/news/index_{n}.shtml": page(f"列表{n}") for n in range(1, 95)},
        **{href: document(href.partition(".")[2]) for href, _ in formats},
        "/files/shown.pdf": pdf(1),
        "/files/scripted.pdf": pdf(2),
        "/download.jsp": download,
        "/download.html": page("下载中心", "/other/more"),
    }


@pytest.fixture(scope="module")
def sites(shared_world):
    serve = shared_world.serve
    listings = serve()
    listings.routes = listings_site(listings)
    sites = SimpleNamespace(
        redirects=serve(redirects_site()),
        spelling=serve(spelling_site()),
        directives=serve(directives_site()),
        listings=listings,
        guessed=serve({"/": page("猜测"), "/unlinked": page("孤页")}),
        refresh=serve({"/": '<meta http-equiv="refresh" content="0;url=/m">', "/m": page("刷新")}),
        frames=serve({"/": '<frameset><frame src="/left"></frameset>', "/left": page("框架")}),
        echo=serve(
            {
                "/": page("回声", "/real", "/missing/one.html", "/missing?two"),
                "/real": page("真页"),
                "*": lambda v: page("提示", text=f"抱歉，{v.path} 出了问题。编号 {id(v)}"),
            }
        ),
        homely=serve({"*": page("处处是家", "/real", "/missing"), "/real": page("真的")}),
        unavailable=serve({"/robots.txt": Answer("", 503), "/": page("暂停")}),
        attachments=serve(attachments_site()),
        widened=serve(
            {
                "/old/": redirect("/zh/"),
                "/zh/": page("中文", "/old/x", "/en/", "a"),
                "/zh/a": page("内"),
                "/old/x": page("旧"),
            }
        ),
    )
    sites.guessed.routes["/sitemap.xml"] = Answer(urlset(f"{sites.guessed.url}/unlinked"))
    folders = {"attachments": "/news/", "widened": "/old/"}
    for name, site in vars(sites).items():
        shared_world.add(site.url + folders.get(name, "/"))
    sites.said = shared_world.crawl()
    return sites


@pytest.fixture
def world(shared_world, sites):
    return shared_world


def test_redirects_that_set_a_cookie_are_followed(world, sites):
    assert {"/self", "/gated"} <= world.pages(sites.redirects)


def test_canonical_links_lose_no_distinct_page(world, sites):
    assert {"/", "/a", "/two", "/home1", "/home2"} <= world.pages(sites.redirects)
    assert world.verdict(sites.redirects.url + "/b") == ("redirected", Reason.REDIRECT)


def test_redirect_loops_and_endless_chains_end(world, sites):
    url = sites.redirects.url
    assert Reason.REDIRECT_LOOP in {world.row(f"{url}/loop{n}").reason for n in (1, 2)}
    assert world.verdict(f"{url}/far/10") == ("failed", Reason.REDIRECT_LOOP)
    assert world.verdict(f"{url}/file") == ("failed", Reason.BAD_ANSWER)


def test_a_redirect_to_a_login_says_so(world, sites):
    assert world.verdict(sites.redirects.url + "/locked") == ("skipped", Reason.LOGIN)


def test_spellings_of_an_address_are_one_url(sites):
    assert [path for path in sites.spelling.pages if path.startswith("/p")] == ["/p?p=7"]


def test_a_late_base_is_obeyed_and_a_noscript_refresh_is_not(world, sites):
    assert {"/deep/child", "/noscript"} <= world.pages(sites.spelling)
    assert "/nojs" not in sites.spelling.paths


def test_a_gbk_page_sends_its_query_in_gbk(world, sites):
    assert "/%E5%88%97%E8%A1%A8?%C0%E0=%CD%A8%D6%AA" in world.pages(sites.spelling)


@pytest.mark.parametrize(
    ("query", "path"),
    [("朱镕基", "/gbk"), ("秋季运动会", "/bare"), ("学术研讨会", "/big5"), ("还有正文", "/cut")],
)
def test_wrong_missing_and_broken_encodings_are_read(world, sites, query, path):
    assert world.search(query) == [sites.spelling.url + path]


def test_raw_pages_are_kept_byte_for_byte(world, sites, zhusou):
    result = zhusou("inspect", sites.spelling.url + "/gbk", "--raw", env=world.env, text=False)
    assert result.stdout == sites.spelling.routes["/gbk"].body


def test_start_pages_that_only_refresh_or_frame_are_followed(world, sites):
    assert world.pages(sites.refresh) == {"/m"}
    assert "/left" in world.pages(sites.frames)


def test_robots_txt_with_a_byte_order_mark_is_obeyed(world, sites):
    site = sites.directives
    assert world.verdict(site.url + "/secret/a") == ("skipped", Reason.ROBOTS)
    assert world.verdict(site.url + quote("/内部/b")) == ("skipped", Reason.ROBOTS)
    assert [path for path in site.paths if "secret" in path or "%" in path] == ["/secret/open"]
    assert site.paths.count("/robots.txt") == 1
    assert all("Zhusou" in visit.headers["User-Agent"] for visit in site.visits)


def test_nothing_is_fetched_while_robots_txt_answers_503(world, sites):
    site = sites.unavailable
    assert set(site.paths) == {"/robots.txt"}
    assert world.verdict(site.url + "/") == ("queued", Reason.ROBOTS_UNREADABLE)
    assert f"Flagged: {site.host}" in sites.said


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/noindex", Reason.NOINDEX),
        ("/header", Reason.NOINDEX),
        ("/unfollowed", Reason.NOFOLLOW),
        ("/rel", Reason.NOFOLLOW),
        ("/shell", Reason.SCRIPT_SHELL),
        ("/login", Reason.LOGIN),
        ("/a.jpg", Reason.UNSUPPORTED),
        ("/picture", Reason.UNSUPPORTED),
    ],
)
def test_each_skipped_page_has_its_reason(world, sites, path, reason):
    assert world.verdict(sites.directives.url + path) == ("skipped", reason)


def test_only_links_that_may_be_followed_are(world, sites):
    assert world.pages(sites.directives) == {"/", "/secret/open", "/behind", "/nofollow"}
    assert not {"/unfollowed", "/rel", "/a.jpg"} & set(sites.directives.paths)


def test_sitemaps_and_feeds_are_read(world, sites):
    assert world.pages(sites.listings) == {"/", "/mapped", "/listed", "/fed", "/atomic"}
    assert world.pages(sites.guessed) == {"/", "/unlinked"}


def test_a_sitemap_that_is_not_there_leaves_no_row(world, sites):
    assert "/sitemap.xml" in sites.frames.paths
    assert world.row(sites.frames.url + "/sitemap.xml") is None
    assert world.row(sites.homely.url + "/sitemap.xml") is None


def test_an_error_page_sent_for_any_path_is_not_indexed(world, sites):
    assert world.pages(sites.echo) == world.pages(sites.homely) == {"/", "/real"}
    assert world.verdict(sites.echo.url + "/missing?two") == ("gone", Reason.SOFT_404)
    assert world.verdict(sites.homely.url + "/missing") == ("gone", Reason.SOFT_404)


@pytest.mark.parametrize(
    ("phrase", "kind"), [(phrase, kind) for phrase, kinds in PHRASES.items() for kind in kinds]
)
def test_every_format_is_found_even_outside_the_folder(world, sites, phrase, kind):
    url = f"{sites.attachments.url}/files/a.{kind}"
    assert world.row(url).state in ("indexed", "duplicate")
    assert world.search(f"{phrase} inurl:files/a.{kind}")


def test_pages_outside_the_folder_stay_out(world, sites):
    site = sites.attachments
    assert not any(path.startswith("/other") for path in site.paths)
    assert world.verdict(site.url + "/other/") == ("skipped", Reason.OUT_OF_SCOPE)
    assert world.verdict(site.url + "/download.html?x=1") == ("skipped", Reason.OUT_OF_SCOPE)


def test_a_download_that_needs_a_referer_is_indexed_under_its_name(world, sites):
    url = sites.attachments.url + "/download.jsp?id=3"
    assert world.row(url).state in ("indexed", "duplicate")
    assert world.sql("SELECT disposition LIKE '%.pdf' FROM raw_pages WHERE url = :u", u=url)[0][0]


def test_a_captcha_is_the_reason_and_its_anchor_finds_it(world, sites):
    url = sites.attachments.url + "/download.jsp?id=4"
    assert world.row(url).reason == Reason.CAPTCHA
    assert url in world.search("宿舍调整申请表")


def test_pdfs_named_in_attributes_and_scripts_are_fetched(sites):
    assert {"/files/shown.pdf", "/files/scripted.pdf"} <= set(sites.attachments.paths)


def test_a_pager_written_by_script_is_followed(world, sites):
    lists = {path for path in world.pages(sites.attachments) if "index_" in path}
    assert lists == {f"/news/index_{n}.shtml" for n in range(1, 89)}


def test_the_first_redirect_widens_the_scope_and_never_narrows_it(world, sites):
    assert world.pages(sites.widened) == {"/zh/", "/zh/a", "/old/x"}
    assert "/en/" not in sites.widened.paths


def test_no_server_gets_more_than_two_requests_at_once(sites):
    assert max(site.peak for site in vars(sites).values() if site is not sites.said) <= 2


def test_every_url_has_a_state_and_a_reason(world, sites):
    assert all(reason in list(Reason) for (reason,) in world.sql("SELECT reason FROM urls"))
    assert world.sql("SELECT url FROM urls WHERE state = 'queued'") == [
        (sites.unavailable.url + "/",)
    ]
    assert not world.sql("SELECT FROM urls WHERE reason = :stored", stored=Reason.STORED)
