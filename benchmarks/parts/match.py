"""The engines alone, in process: match, count and first-pass top 10, of queries already parsed."""

from functools import partial

from benchmarks.bench import Bench
from benchmarks.corpus import passages
from benchmarks.latency import compare, time_passes
from benchmarks.peers.setup import tantivy_folder
from benchmarks.peers.tantivy_index import Tantivy
from benchmarks.product import indexed, open_postgres
from benchmarks.queries import query_mix
from indexer.search.match.conjunction import admissible, match
from indexer.search.query.ast import Query
from indexer.search.rank.scorer import Scorer
from indexer.search.reader.manager import ViewManager
from indexer.search.reader.view import View


def _top(view: View, query: Query) -> int:
    mask = admissible(view, query, True)
    found = match(view, query, view.weights, mask)
    if len(found.slots):
        scorer = Scorer(view, query, view.weights, found.lists)
        scorer.best(found, mask, 10)
    return len(found.slots)


def run(bench: Bench) -> None:
    corpus, queries = passages(bench), query_mix(bench)
    with open_postgres(indexed(bench, corpus).folder) as database:
        watcher = ViewManager(database.engine, 1)
        view = watcher.read(lambda view: view)
        ours = [view.parser.parse(query.text) for query in queries]
        engines = {"Zhusou": time_passes(partial(_top, view), ours)}
        watcher.conn().close()
    if "tantivy" not in bench.skip:
        peer = Tantivy(str(tantivy_folder(bench, corpus)))
        theirs = [peer.parse(query.text) for query in queries]
        engines["tantivy"] = time_passes(lambda query: peer.top(query).count, theirs)
    print("Zhusou also matches inside longer words, so it has more matches to count and score.")
    compare(corpus.label, queries, engines)
