"""Crawl orders, depth limits and page budgets."""

import pytest

from indexer.base.reasons import Reason
from tests.crawler.graphs import breadth_first, depth_first, routes_of, tangle, top_pages, visited


def serve(world, links):
    site = world.serve()
    site.routes = routes_of(links, site.host)
    return site


@pytest.mark.parametrize(("order", "textbook"), [("bfs", breadth_first), ("dfs", depth_first)])
def test_one_connection_gives_the_textbook_order(world, order, textbook):
    links = tangle(60, seed=1)
    site = serve(world, links)
    world.crawl("-a", f"url={site.host}", "-a", f"order={order}", CONCURRENT_REQUESTS=1)
    assert visited(site) == textbook(links)
    assert site.peak == 1


def test_under_a_budget_best_collects_more_of_the_top_pages(world):
    graphs = [tangle(600, seed) for seed in (2, 3)]
    sites = [serve(world, links) for links in graphs]
    for site in sites:
        world.add(site.url, max_pages=90)
    world.crawl()
    for links, site in zip(graphs, sites, strict=True):
        top = top_pages(links, 60)
        rivals = [len(top & set(order(links)[:90])) for order in (breadth_first, depth_first)]
        assert len(visited(site)) == len(world.pages(site)) == 90
        assert len(top & set(visited(site))) > max(rivals)
    reasons = world.sql("SELECT DISTINCT reason, detail FROM urls WHERE state <> 'indexed'")
    assert reasons == [(Reason.BUDGET, "90 pages")]


def test_depth_is_the_shortest_way_whatever_the_order(world):
    site = serve(world, {0: [1, 2], 1: [2], 2: [3], 3: [4], 4: []})
    world.add(site.url, max_depth=2)
    world.crawl("-a", "order=dfs", CONCURRENT_REQUESTS=1)
    assert world.pages(site) == {"/", "/1", "/2", "/3"}
    assert world.verdict(site.url + "/4") == ("skipped", Reason.DEPTH)


def test_a_heavier_site_gets_more_of_a_short_crawl(world):
    light, heavy = (serve(world, tangle(100, seed)) for seed in (4, 5))
    world.add(light.url, fixed_weight=0.5)
    world.add(heavy.url, fixed_weight=2)
    world.crawl(CONCURRENT_REQUESTS=1, CLOSESPIDER_PAGECOUNT=50)
    assert 2 * len(light.pages) < len(heavy.pages) < 50
    assert light.pages
