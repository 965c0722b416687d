"""What a URL given to a crawl does to the sites, and what a lifted rule brings back."""

from indexer.admin.reports.broken_links import broken_links
from indexer.admin.reports.inspection import inspect_url
from indexer.admin.reports.status import load_status
from indexer.admin.sites import edit_site
from indexer.base.reasons import Reason, State
from tests.crawler.sites import Answer, page, redirect


def test_a_start_without_a_slash_is_a_folder_or_a_page_as_its_server_says(world):
    def routes(start):
        return {
            path: page(f"{path} {len(start)}") for path in ("/other.html", "/school/a.html")
        } | start

    home = page("东湖学院 - 首页", "/school/a.html", "/other.html")
    folder = world.serve(routes({"/school": redirect("/school/", 301), "/school/": home}))
    single = world.serve(routes({"/school": home.replace("链接", "入口")}))
    said = world.crawl(f"{folder.url}/school", f"{single.url}/school", program="zhusou")
    assert world.pages(folder) == {"/school/", "/school/a.html"}
    assert world.pages(single) == {"/school", "/school/a.html", "/other.html"}
    assert said.count("starts internal, as it is at a private address") == 2
    for site in (folder, single):
        world.add(f"{site.url}/school")
    assert world.sql("SELECT name FROM sites") == [("东湖学院",)] * 2


def test_a_covered_url_is_fetched_and_nothing_else_changes(world):
    links = "/news/1.html", "/news/draft/x.html", "/moved", "/flaky", "/a.jpg", "/forms.zip"
    site = world.serve(
        {
            "/": page("首页", *links, "/old/").replace(
                "</ul>", '</ul><a href="/old/quiet" rel="nofollow">登记</a>'
            ),
            "/news/1.html": page("新闻", "/news/draft/x.html"),
            "/moved": redirect("/missing"),
            "/robots.txt": Answer("User-agent: *\nDisallow: /private/", kind="text/plain"),
            **{
                path: page(path) for path in ("/news/draft/x.html", "/flaky", "/old/", "/old/quiet")
            },
        }
    )
    other = world.serve({"/": page("别站")})
    added = world.add(site.url, internal=False, exclude=["/draft/"])
    world.add(other.url)
    world.crawl()
    with world.database.engine.begin() as conn:
        assert load_status(conn).inclusion_rate == 1
        report = inspect_url(conn, f"{site.url}/private/unlinked")
        assert (report.reason, report.detail) == (Reason.ROBOTS, "Disallow: /private/")
    rules = world.sql("SELECT url, starts, scopes, internal, exclude FROM sites ORDER BY id")

    site.visits.clear()
    world.crawl("-a", f"url={site.url}/news/1.html")
    assert site.pages == ["/news/1.html"]
    assert (
        world.sql("SELECT url, starts, scopes, internal, exclude FROM sites ORDER BY id") == rules
    )

    with world.database.engine.begin() as conn:
        edit_site(conn, added.id, exclude=["/draft/", "/old/"])
        edit_site(conn, added.id, exclude=["/draft/"])
    site.routes["/flaky"] = Answer(status=500)
    other.visits.clear()
    world.crawl("--recrawl", f"{site.url}/news/1.html", program="zhusou", RETRY_TIMES=0)
    assert world.pages(site) == {"/", "/news/1.html", "/flaky", "/old/"}
    assert world.verdict(f"{site.url}/old/quiet") == (State.SKIPPED, Reason.NOFOLLOW)
    assert other.pages == []
    with world.database.engine.begin() as conn:
        broken = {link.url.removeprefix(site.url): link.http_status for link in broken_links(conn)}
    assert broken == {"/moved": 404, "/flaky": 500, "/forms.zip": 404}
