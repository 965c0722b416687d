"""The shortcuts that only a large index takes change no answer."""

import random
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from indexer.indexing.links import pagerank
from indexer.indexing.run import catch_up, request_reindex
from indexer.search import formula, warmer
from indexer.search.match import intersection, positions, term_cache
from indexer.search.rank import scorer
from indexer.search.rank.proximity import Placed, nearness
from indexer.search.reader import manager
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.search.warmer import Preloader
from tests.corpus import SITE, Corpus, html, name_of
from tests.webapp.support import wait_for

WORDS = "软件 管理 内核 服装 上传 文本 编辑 学生 网络 数据 的 学 linux apt".split()  # noqa: SIM905
QUERIES = [
    *WORDS,
    *map(" ".join, pairwise(WORDS)),
    "软件 管理 内核 服装 上传",
    "学 OR 的 OR 数",
    '"软件管理"',
    "软件 inurl:p1",
    "软件 inurl:p11",
    "学 -内核 -apt",
    "软件 龘 网络",
]


@pytest.fixture(scope="module")
def site(make_database):
    """Several segments, with anchors, dead entries and uneven PageRank."""
    chance = random.Random(3)

    def page():
        text = "，".join(chance.choices(WORDS, k=chance.randint(2, 40)))
        link = f'<a href="p{int(chance.expovariate(0.1))}">{"".join(chance.sample(WORDS, 2))}</a>'
        return html(f"<p>{text}。{link}</p>", chance.choice(WORDS))

    with make_database() as database:
        corpus = Corpus(database)
        for first in range(0, 200, 50):
            corpus.add({f"p{n}": page() for n in range(first, first + 55)})
        yield corpus


def answers(corpus):
    searcher = Searcher(corpus.database)
    found = [searcher.search(SearchRequest(query)) for query in QUERIES]
    return [
        (one.total, [(r.id, pytest.approx(r.score), r.snippet) for r in one.results + one.partial])
        for one in found
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {intersection: {"_FEW_SLOTS": 0, "_SMALL_INDEX": 0}},
        {term_cache: {"_COMMON_POSTINGS": 100}, positions: {"_NARROW_SPAN": 3000}},
    ],
    ids=["bitmaps", "threads"],
)
def test_a_shortcut_gives_the_same_answers(site, monkeypatch, changes):
    expected = answers(site)
    for module, values in changes.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)
    assert answers(site) == expected


@pytest.mark.parametrize("query", ["软件", "学", "软件 inurl:p1", "软件 inurl:p11", "学 -内核"])
def test_leaders_are_the_best_of_all_matches(site, monkeypatch, query):
    def best():
        results = Searcher(site.database).search(SearchRequest(query)).results
        return [(result.id, result.score) for result in results]

    expected = best()
    monkeypatch.setattr(scorer, "MAX_RANKED", 12)
    monkeypatch.setattr(scorer, "LEADERS", 48)
    assert best() == expected


def test_links_are_ranked_the_same_in_pieces(site, monkeypatch):
    def standing():
        ranks = site.sql("SELECT url_id, page_rank, distance FROM page_ranks ORDER BY 1")
        return ranks, site.sql("SELECT url_id, text FROM page_anchors ORDER BY 1")

    def ranked_afresh():
        site.sql("DELETE FROM page_ranks")
        request_reindex(site.database)
        catch_up(site.database)
        return standing()

    ranks, anchors = ranked_afresh()
    monkeypatch.setattr(pagerank, "_LINKS_AT_ONCE", 7)
    monkeypatch.setattr(pagerank, "_PAGES_AT_ONCE", 9)
    assert ranked_afresh() == ([pytest.approx(row) for row in ranks], anchors)
    assert len(anchors) > 10


@pytest.mark.parametrize("seed", range(20))
def test_nearness_equals_a_slow_count(seed):
    chance = random.Random(seed)
    terms = [
        Placed(
            np.array(sorted(chance.sample(range(96), chance.randint(0, 50))), np.uint32), n, n + 1
        )
        for n in range(chance.randint(2, 4))
    ]

    class Snapshot:
        bounds = np.array([(start, start + 16) for start in range(0, 96, 16)], np.uint32)

    def slow(slot):
        places = [{int(p) - t.offset for p in t.positions if p // 16 == slot} for t in terms]
        near = sum(
            term.rarity * formula.NEAR_UNITS / (min(gaps) + formula.NEAR_UNITS)
            for term, (left, right) in zip(terms, pairwise(places), strict=False)
            if (gaps := [abs(a - b) for a in left for b in right])
        )
        share = near / sum(term.rarity for term in terms[:-1])
        is_exact = bool(set.intersection(*places))
        return (1 - formula.EXACT_SHARE) * share + formula.EXACT_SHARE * is_exact

    slots = [0, 1, 3, 5]
    values = nearness(Snapshot, terms, np.array(slots))
    assert values.tolist() == pytest.approx(list(map(slow, slots)), abs=1e-6)


eventually = partial(wait_for, seconds=20)


def test_a_tended_searcher_follows_pages_and_words(corpus, monkeypatch):
    monkeypatch.setattr(manager, "LARGE_INDEX", 0)
    monkeypatch.setattr(manager, "MAX_STALE_SECONDS", 60)  # so that no search does it instead
    corpus.add(old="图书馆的开放时间")
    searcher = Searcher(corpus.database)
    searcher.warm_up()

    def found(query):
        return [name_of(result) for result in searcher.search(SearchRequest(query)).results]

    try:
        corpus.add(new="游泳池的开放时间")
        eventually(lambda: searcher.search(SearchRequest("youyongchi")).correction == "游泳池")
        assert found("游泳池") == ["new"]
        eventually(lambda: "游泳池" in searcher.suggest("youyong", insider=False))
        corpus.take_down(SITE + "new")
        eventually(lambda: not found("游泳池"))
        assert not searcher.suggest("youyong", insider=False)
    finally:
        searcher.close()


def test_common_terms_are_read_ahead_only_while_idle(site, monkeypatch):
    monkeypatch.setattr(warmer, "_QUIET_SECONDS", 0)
    searcher, is_idle = Searcher(site.database), False
    view, preloader = searcher._watcher.read(lambda view: view), Preloader(lambda: is_idle)
    preloader.work(view)
    assert not view.derived.memory.used
    is_idle = True
    monkeypatch.setattr(warmer, "_STINT_SECONDS", 60)
    preloader.work(view)
    expected = [site.search(query).total for query in ("软件 管理", "学")]
    monkeypatch.delattr(positions, "read_blocks")
    assert [
        searcher.search(SearchRequest(query)).total for query in ("软件 管理", "学")
    ] == expected
