"""The engines alone, in process: match, count and first-pass top 10, of queries already parsed."""

from contextlib import closing
from functools import partial

from benchmarks.bench import Bench
from benchmarks.corpus import passages
from benchmarks.latency import compare, time_pass
from benchmarks.peers.setup import tantivy_folder
from benchmarks.peers.tantivy_index import Tantivy
from benchmarks.product import indexed, open_postgres
from benchmarks.queries import query_mix
from indexer.search.match.conjunction import find_matches
from indexer.search.query.ast import Query
from indexer.search.rank.scorer import best_slots
from indexer.search.reader.manager import ViewManager
from indexer.search.reader.view import View


def _top(view: View, query: Query) -> int:
    found = find_matches(view, query, insider=True)
    best_slots(view, found, 10)
    return len(found.slots)


def run(bench: Bench) -> None:
    corpus, queries = passages(bench), query_mix(bench)
    with (
        open_postgres(indexed(bench, corpus).folder) as database,
        closing(ViewManager(database, 1)) as views,
    ):
        view = views.read(lambda view: view)
        _top(view, view.parser.parse("第一次搜索 site:example.org"))  # loads the compiled code
        ours = [view.parser.parse(query.text) for query in queries]
        engines = {"Zhusou": time_pass(partial(_top, view), ours)}
    if "tantivy" not in bench.skip:
        peer = Tantivy(str(tantivy_folder(bench, corpus)))
        theirs = [peer.parse(query.text) for query in queries]
        engines["tantivy"] = time_pass(lambda query: peer.top(query).count, theirs)
    print("Zhusou also matches inside longer words, so it has more matches to count and score.")
    compare(corpus.label, queries, engines)
