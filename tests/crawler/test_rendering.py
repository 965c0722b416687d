"""Script-built sites, in a real Chromium."""

from indexer.reasons import Reason
from tests.crawler.sites import Answer, page

SHELL = "<html><body><div id=app></div><script src=/app.js></script></body></html>"
SCRIPT = """
for (const url of ["%(outside)s/fetch", "/away", "/admin/wipe"]) fetch(url).catch(() => {});
new WebSocket("ws://%(host)s/socket");
document.head.append(Object.assign(document.createElement("script"), {src: "%(outside)s/x.js"}));
fetch("/data?" + location.pathname).then(answer => answer.text()).then(text => {
    app.innerHTML = `<h1>${text}</h1><a href="/next">续</a><iframe src="%(outside)s"></iframe>`;
});
"""


def test_a_site_can_opt_into_rendering_and_its_scripts_stay_in_bounds(world):
    outside = world.serve({"*": "外面"})
    routes = {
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
    rendered, plain = world.serve(routes), world.serve(routes)
    world.add(rendered.url, render=True, exclude=["/admin/"])
    world.add(plain.url)
    assert "--render" in world.crawl()
    assert world.search("毕业典礼") == [rendered.url + "/next"]
    assert world.verdict(plain.url + "/") == ("skipped", Reason.SCRIPT_SHELL)
    assert outside.visits == []
    assert "/admin/wipe" not in rendered.paths
    assert rendered.paths.count("/next") == 1


def test_a_redirect_that_a_script_works_out_is_followed_when_rendering(world):
    outside = world.serve({"*": "外面"})
    leave = "<script>onload = () => location.replace(%s + '/start.html')</script>"
    routes = {
        "/": leave % "'/zh'",
        "/zh/start.html": page("帮助首页", "/away"),
        "/away": leave % repr(outside.url),
    }
    site = world.serve(routes)
    world.add(site.url, render=True)
    world.crawl()
    assert world.pages(site) == {"/zh/start.html"}
    assert world.row(site.url + "/").redirect_to == site.url + "/zh/start.html"
    assert outside.visits == []
