"""Script-built sites, in a real Chromium."""

from types import SimpleNamespace

import pytest

from indexer.base.reasons import Reason
from tests.crawler.sites import Answer, page, prose

SHELL = "<html><body><div id=app></div><script src=/app.js></script></body></html>"
SCRIPT = """
for (const url of ["%(outside)s/fetch", "/away", "/admin/wipe"]) fetch(url).catch(() => {});
new WebSocket("ws://%(host)s/socket");
document.head.append(Object.assign(document.createElement("script"), {src: "%(outside)s/x.js"}));
fetch("/data?" + location.pathname).then(answer => answer.text()).then(text => {
    app.innerHTML = `<h1>${text}</h1><a href="/next">续</a><iframe src="%(outside)s"></iframe>`;
});
"""


@pytest.fixture(scope="module")
def sites(shared_world):
    world, serve = shared_world, shared_world.serve
    outside = serve({"*": "外面"})
    built = {
        "/": SHELL,
        "/next": SHELL,
        "/app.js": Answer(
            SCRIPT % {"outside": outside.url, "host": outside.host},
            kind="text/javascript; charset=utf-8",
        ),
        "/away": Answer(status=302, headers={"Location": outside.url + "/redirect"}),
        "/data?/": "脚本写出的迎新安排",
        "/data?/next": "脚本写出的毕业典礼",
    }
    leave = "<script>location.replace(%s + '/start.html')</script>"
    forwarding = {
        "/": leave % "navigator.language",
        "/zh-CN/start.html": page("帮助首页", text=prose("正文", 200)) + leave % repr(outside.url),
    }
    sites = SimpleNamespace(
        outside=outside, rendered=serve(built), plain=serve(built), forwarding=serve(forwarding)
    )
    world.add(sites.rendered.url, render=True, exclude=["/admin/"])
    world.add(sites.forwarding.url, render=True)
    world.add(sites.plain.url)
    sites.said = world.crawl()
    return sites


def test_a_site_can_opt_into_rendering(shared_world, sites):
    assert f"{sites.plain.url}/ --render" in sites.said
    assert shared_world.search("毕业典礼") == [sites.rendered.url + "/next"]
    assert shared_world.verdict(sites.plain.url + "/") == ("skipped", Reason.SCRIPT_SHELL)


def test_scripts_stay_in_bounds(sites):
    assert sites.outside.visits == []
    assert "/admin/wipe" not in sites.rendered.paths
    assert sites.rendered.paths.count("/next") == 1


def test_a_redirect_that_a_script_works_out_is_followed(shared_world, sites):
    url = sites.forwarding.url
    assert shared_world.row(url + "/").redirect_to == url + "/zh-CN/start.html"
    assert shared_world.pages(sites.forwarding) == {"/zh-CN/start.html"}
