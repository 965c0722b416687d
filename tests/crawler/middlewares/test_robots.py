"""Where robots.txt is read from, and when it is read again."""

from indexer.base.reasons import Reason
from indexer.ledger.control import revisit_now
from tests.crawler.sites import page, redirect


def test_robots_txt_is_followed_to_another_host_and_read_again_for_a_revisit(world):
    keeper = world.serve({"/rules.txt": "User-agent: *\nDisallow: /a"})
    site = world.serve({"/": page("首页", "/a", "/b"), "/a": page("甲"), "/b": page("乙")})
    site.routes["/robots.txt"] = redirect(f"{keeper.url}/rules.txt", 301)
    world.start(site.url, "--forever", program="zhusou")
    world.wait_until(lambda: world.pages(site) == {"/", "/b"})
    assert world.verdict(f"{site.url}/a") == ("skipped", Reason.ROBOTS)

    keeper.routes["/rules.txt"] = "User-agent: *\nDisallow: /b"
    with world.database.engine.begin() as conn:
        revisit_now(conn)
    world.wait_until(lambda: world.pages(site) == {"/", "/a"})
    assert site.paths.count("/b") == 1
