"""Ranking quality on judged sets in BEIR layout: `python -m benchmarks.relevance DATA`.

Queries are split in two by a hash of their ids. Constants are chosen on the tuning half alone.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple
from unittest.mock import patch

from indexer.admin.importing import import_records
from indexer.base.hashing import hash_text
from indexer.search import formula
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.store.database import Database, open_database

SITE = "https://judged.example/"

WITHOUT: dict[str, dict[str, float]] = {
    "nearness and exact phrase": {"NEARNESS_SHARE": 0},
    "title bonus": {"TITLE_SHARE": 0},
    "early position": {"EARLY_BONUS": 0},
    "whole word over characters": {"IN_WORD": 1, "ACROSS_WORDS": 1},
    "length": {"BODY_B": 0, "TITLE_B": 0},
    "saturation": {"K1": 50},
    "pieces in partial matches": {"CHARACTER": 0, "PAIR": 0, "LATIN_UNIT": 0},
}
"""The constants that switch each text signal off."""


class JudgedSet(NamedTuple):
    name: str
    database: Database
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]

    def half(self, *, tuning: bool) -> "JudgedSet":
        ids = [id_ for id_ in self.queries if hash_text(id_) % 2 == tuning]
        return self._replace(
            queries={id_: self.queries[id_] for id_ in ids},
            judgments={id_: self.judgments[id_] for id_ in ids},
        )


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@contextmanager
def judged_set(folder: Path) -> Iterator[JudgedSet]:
    """Import a set into a database of its own."""
    judgments: dict[str, dict[str, int]] = {}
    for row in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        query, page, grade = row.split("\t")
        judgments.setdefault(query, {})[page] = int(grade)
    queries = {row["_id"]: row["text"] for row in _lines(folder / "queries.jsonl")}
    with tempfile.TemporaryDirectory() as data:
        with patch.dict(os.environ, ZHUSOU_DATA=data, ZHUSOU_DATABASE_URL=""):
            database = open_database()
        with database:
            pages = _lines(folder / "corpus.jsonl")
            import_records(database, ({"url": SITE + page["_id"], **page} for page in pages))
            yield JudgedSet(folder.name, database, queries, judgments)


def rankings(judged: JudgedSet, changes: Mapping[str, float]) -> dict[str, dict[str, float]]:
    """Return the first ten pages for each query: `results`, and then `partial`."""
    searcher, found = Searcher(judged.database), {}
    with patch.dict(vars(formula), changes):
        for id_, query in judged.queries.items():
            answer = searcher.search(SearchRequest(query))
            pages = enumerate(answer.results + answer.partial)
            found[id_] = {page.url.removeprefix(SITE): 10.0 - place for place, page in pages}
    return found


def ndcg(judged: JudgedSet, changes: Mapping[str, float]) -> float:
    from ranx import Qrels, Run, evaluate

    found = {id_: pages or {"none": 0.0} for id_, pages in rankings(judged, changes).items()}
    return float(evaluate(Qrels(judged.judgments), Run(found), "ndcg@10"))


def run(data: Path) -> None:
    with ExitStack() as stack:
        folders = sorted(path for path in (data / "relevance").iterdir() if path.is_dir())
        whole = [stack.enter_context(judged_set(folder)) for folder in folders]
        held_out = [judged.half(tuning=False) for judged in whole]

        def row(label: str, scores: list[float], form: str = ".3f") -> list[float]:
            cells = [format(score, form) for score in (*scores, mean(scores))]
            print("|", " | ".join([label, *cells]), "|", flush=True)
            return scores

        print("| nDCG@10 |", " | ".join(judged.name for judged in whole), "| Mean |")
        print("|---" * (len(whole) + 2) + "|")
        row("All queries", [ndcg(judged, {}) for judged in whole])
        scores = row("Held-out half", [ndcg(judged, {}) for judged in held_out])
        for signal, changes in WITHOUT.items():
            gains = [s - ndcg(judged, changes) for s, judged in zip(scores, held_out, strict=True)]
            row(f"Gain from {signal}", gains, "+.3f")


if __name__ == "__main__":
    run(Path(sys.argv[1]))
