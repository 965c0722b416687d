"""Everything else that users wait for."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from random import Random
from urllib.parse import quote_plus

import numpy as np
from psycopg2.errors import QueryCanceled
from pypinyin import lazy_pinyin

from benchmarks.bench import Bench
from benchmarks.client import Client, with_query
from benchmarks.corpus import articles, both_sizes
from benchmarks.latency import Step, spread, time_each
from benchmarks.parts.crawl import SIZES, crawled_name
from benchmarks.parts.features import SITES, feature_steps
from benchmarks.product import Zhusou, indexed, open_postgres, sign_in
from benchmarks.queries import query_mix
from benchmarks.tables import Table
from indexer.indexing.links.pagerank import Links, Pages, rank_pages
from indexer.store.database import Database
from indexer.store.sql import run as run_sql

LINKS = 10_000_000
SAMPLES = 20
STEP_SECONDS = 2  # a step is repeated with further samples only for so long
STATEMENT_SECONDS = 5
_LINKS_A_PAGE = 50
_CONSOLE = (
    "",
    "sites",
    "addresses",
    "broken",
    "queries",
    "ranking",
    "words",
    "words/vocabulary",
    "words/suggestions",
    "cards",
    "columns",
    "look",
    "accounts",
    "audit",
    "privacy",
    "settings",
)
_STATEMENTS = (
    "SELECT * FROM pages WHERE url = %(url)s",
    "SELECT count(*) FROM pages",
    "SELECT * FROM links WHERE source_url = %(url)s",
    "SELECT * FROM links_to(%(url)s) LIMIT 100",
    "SELECT * FROM terms WHERE term = %(word)s",
    "SELECT * FROM terms ORDER BY page_count DESC LIMIT 20",
    "SELECT * FROM forward_index WHERE url = %(url)s",
    "SELECT * FROM inverted_index WHERE term = %(word)s LIMIT 100",
    "SELECT count(*) FROM inverted_index WHERE term = %(word)s",
)

Sample = tuple[int, str, str]  # a page's id and address, and a word


def _paths(page_id: int, url: str, word: str) -> dict[str, str]:
    pinyin = "".join(lazy_pinyin(word))
    return {
        "results page": with_query("/search", word),
        "results page, a kind's tab": with_query("/search", word) + "&kind=other",
        "results page, by date": with_query("/search", word) + "&sort=date",
        "the widget's results": with_query("/widget/results", word),
        "suggestions": with_query("/api/suggest", word[0]),
        "suggestions from pinyin": with_query("/api/suggest", pinyin[:4]),
        "correction of a character": with_query("/api/search", f"{word}{word[0]}鑫"),
        "correction of pinyin": with_query("/api/search", pinyin),
        "related pages": f"/related/{page_id}",
        "snapshot": with_query(f"/cache/{page_id}", word),
        "/metrics": "/metrics",
        **{f"/admin/{page}": f"/admin/{page}" for page in _CONSOLE},
        "/admin/inspect": f"{with_query('/admin/inspect', word)}&url={quote_plus(url)}",
    }


def _web(zhusou: Zhusou, samples: Sequence[Sample]) -> Iterator[Step]:
    paths = [_paths(*sample) for sample in samples]
    with zhusou.serve() as server, closing(Client(server.port)) as client:
        client.cookie = sign_in(server.port, zhusou.password)
        for name in paths[0]:
            yield name, time_each(client.get, [each[name] for each in paths], STEP_SECONDS)


def _sql(database: Database, samples: Sequence[Sample]) -> Iterator[Step]:
    def ask(sql: str, sample: Sample) -> None:
        with suppress(QueryCanceled):
            run_sql(conn, sql, url=sample[1], word=sample[2])

    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as conn:
        run_sql(conn, f"SET statement_timeout = '{STATEMENT_SECONDS}s'")
        for sql in _STATEMENTS:
            times = time_each(partial(ask, sql), samples, STEP_SECONDS)
            note = " (given up)" if max(times) >= 1000 * STATEMENT_SECONDS else ""
            yield f"`{sql % {'url': 'URL', 'word': 'WORD'}}`{note}", times


def _steps(bench: Bench, zhusou: Zhusou, words: Sequence[str]) -> Iterator[Step]:
    def command(name: str, *arguments: str, repeats: int = 2) -> Step:
        return name, [1000 * zhusou(*arguments).seconds for _ in range(repeats)]

    yield command("`zhusou --help`", "--help")
    yield command("`zhusou search`, starting PostgreSQL", "search", words[0])
    with open_postgres(zhusou.folder) as database:
        with database.engine.connect() as conn:
            ids = [page_id for (page_id,) in run_sql(conn, "SELECT url_id FROM page_entries")]
            chosen = Random(bench.seed).choices(sorted(ids), k=len(words))
            pages = run_sql(conn, "SELECT id, url FROM urls WHERE id = ANY(%(ids)s)", ids=chosen)
        samples = [(id_, url, word) for (id_, url), word in zip(pages, words, strict=False)]
        yield command("`zhusou search`", "search", words[0])
        yield command("`zhusou inspect`", "inspect", samples[0][1])
        yield command("`zhusou status`", "status")
        yield from _web(zhusou, samples)
        yield from _sql(database, samples)
        if "reindex" not in bench.skip:
            yield command("`zhusou reindex`", "reindex", repeats=1)


def _page_rank(bench: Bench) -> None:
    """Rank a made-up graph in which a few pages get most links, as on real sites."""
    random, count = np.random.default_rng(bench.seed), bench.scaled(LINKS)
    nodes, unused = np.arange(count // _LINKS_A_PAGE), np.zeros(count, np.int32)
    pages = Pages(nodes, nodes, nodes % 100, np.zeros(len(nodes), bool), nodes == 0)
    sources = np.sort(random.integers(len(nodes), size=count, dtype=np.int32))
    targets = (len(nodes) * random.random(count) ** 3).astype(np.int32)
    links = Links(sources, targets, unused, unused, random.random(count) < 0.5)
    [taken] = time_each(lambda graph: rank_pages(*graph), [(pages, links)])
    print(f"PageRank and distances on {count:,} links: {taken / 1000:.2f} s.", flush=True)


def _report(label: str, steps: Iterator[Step]) -> None:
    table = Table(f"{label}, in ms:", "Work", "Times", "First", "Median", "Max")
    for name, times in steps:
        _, median, _, worst = spread(times)
        table.row(name, len(times), times[0], median, worst)


def run(bench: Bench) -> None:
    _page_rank(bench)
    kinds = ("common word", "rare word")
    words = [query.text for query in query_mix(bench) if query.kind in kinds][:SAMPLES]
    engines = {corpus.label: indexed(bench, corpus) for corpus in both_sizes(bench)}
    site = articles(bench, SIZES[-1])
    if bench.has(name := crawled_name(site.name)):  # only a crawl leaves links and markup
        engines[f"{site.label}, crawled"] = Zhusou(bench.work / name)
    for label, zhusou in engines.items():
        _report(label, _steps(bench, zhusou, words))
    corpus = articles(bench)
    _report(f"{corpus.label} and {SITES:,} sites", feature_steps(bench, corpus, words))
