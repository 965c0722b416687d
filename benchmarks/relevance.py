"""Ranking quality on judged sets: `python -m benchmarks.relevance DATA [SET...]`.

Constants are chosen without the campus's held-out queries, which are a third of them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import click

from benchmarks import measures
from benchmarks.judged_sets import (
    BeirSet,
    CampusSet,
    JudgedSet,
    Question,
    SiteSet,
    find_sets,
    open_set,
)
from benchmarks.measures import Hits
from indexer.index import page_formula
from indexer.search import formula
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest, SearchResponse
from indexer.store.database import Database
from indexer.store.settings import save_setting

WITHOUT: dict[str, dict[str, float | str]] = {
    "passages": {"PASSAGE_SHARE": 0, "ENGLISH_PASSAGE_SHARE": 0},
    "characters and pairs": {"CHARACTER": 0, "PAIR": 0, "LATIN_UNIT": 0},
    "nearness": {"PASSAGE_NEARNESS": 0},
    "title and headings above": {"TITLE_CONTEXT": 0, "HEADING_CONTEXT": 0},
    "exact title": {"TITLE_SHARE": 0},
    "home page": {"HOME_SHARE": 0},
    "early position": {"EARLY_BONUS": 0},
    "whole word over characters": {"IN_WORD": 1, "ACROSS_WORDS": 1},
    "length": {"LENGTH_POWER": 0, "TITLE_POWER": 0},
    "kind of page": {"LIST": 1, "NEWS": 1, "THIN_FLOOR": 1},
    "freshness": {"FRESHNESS_SHARE": 0},
    "PageRank": {"PAGE_RANK_SHARE": 0},
    "anchors": {"ANCHOR_SHARE": 0},
    "originality": {"ORIGINALITY_SHARE": 0},
    "vocabulary": {"words.vocabulary": "off"},
    "abbreviations": {"words.abbreviations": "off"},
}
"""The constants, or the setting, that switch each signal off."""

_MEASURES: dict[type, tuple[str, Callable[[Question, Hits], float]]] = {
    BeirSet: ("nDCG@10", measures.ndcg),
    SiteSet: ("MRR@10", measures.reciprocal_rank),
    CampusSet: ("Right page first", measures.right_page_first),
}

Answered = list[tuple[Question, Hits]]


def visible_hits(search: Callable[[str], SearchResponse], query: str) -> Hits:
    """Return the hits in the order that a visitor sees them."""
    answer = search(query)
    if answer.correction and answer.is_correction_clear and not answer.total:
        answer = search(answer.correction)
    shown = answer.as_json()
    return [*shown.get("leading", ()), *shown["results"], *shown["partial"]]


def _ask(database: Database, questions: Sequence[Question]) -> Answered:
    with closing(Searcher(database)) as searcher:

        def search(query: str) -> SearchResponse:
            return searcher.search(SearchRequest(query))

        return [(question, visible_hits(search, question.text)) for question in questions]


@contextmanager
def _changed(database: Database, changes: Mapping[str, float | str]) -> Iterator[None]:
    def save(name: str, value: str) -> None:
        with database.engine.begin() as conn:
            save_setting(conn, name, value)

    with ExitStack() as stack:
        for name, value in changes.items():
            if isinstance(value, str):
                save(name, value)
                stack.callback(save, name, "on")
            else:
                module = formula if hasattr(formula, name) else page_formula
                stack.enter_context(patch.object(module, name, value))
        yield


def _score(measure: Callable[[Question, Hits], float], answered: Answered) -> float:
    return mean(float(measure(question, hits)) for question, hits in answered)


def _figures(judged: JudgedSet, answered: Answered) -> Iterator[tuple[str, int, float]]:
    """Yield each figure's name, its number of queries and its value."""
    name, measure = _MEASURES[type(judged)]
    rows = [(name, measure, answered)]
    if any(question.passages for question, _ in answered):
        rows.append(("Answer shown", measures.answer_shown, answered))
    if isinstance(judged, CampusSet):
        rows.append(("MRR@10", measures.reciprocal_rank, answered))
        for kind in dict.fromkeys(question.kind for question, _ in answered):
            of_kind = [(question, hits) for question, hits in answered if question.kind == kind]
            rows.append((f"{name}: {kind}", measure, of_kind))
    return ((label, len(some), _score(how, some)) for label, how, some in rows if some)


def _gains(
    judged: JudgedSet, database: Database, answered: Answered
) -> Iterator[tuple[str, int, float]]:
    """Yield what each signal adds."""
    _, measure = _MEASURES[type(judged)]
    for signal, changes in WITHOUT.items():
        with _changed(database, changes):
            without = _ask(database, [question for question, _ in answered])
        gain = _score(measure, answered) - _score(measure, without)
        yield f"Gain from {signal}", len(answered), gain


def _misses(answered: Answered) -> Iterator[str]:
    for question, hits in answered:
        if (place := measures.rank(question, hits)) != 1:
            wanted = max(question.grades, key=question.grades.__getitem__)
            yield f"- {question.text} ({question.kind or 'query'}): {wanted} is at {place or '>10'}"
            for hit in hits[: min(3, (place or measures.DEPTH) - 1)]:
                yield f"  - {hit['title']} {hit.get('published') or ''} {hit['url']}"


def run(
    data: Path,
    names: Sequence[str] = (),
    *,
    work: Path | None = None,
    reindex: bool = False,
    held_out: bool = False,
    signals: bool = False,
    misses: bool = False,
) -> None:
    sets = find_sets(data)
    if unknown := [name for name in names if name not in sets]:
        raise click.UsageError(f"there is no set {unknown[0]}; there are {', '.join(sets)}")
    beir_scores, missed = [], []
    print("| Set | Measure | Queries | Score |\n|---|---|---|---|", flush=True)
    with TemporaryDirectory(prefix="zhusou-relevance-") as temporary:
        for name in names or sets:
            judged, folder = sets[name], (work or Path(temporary)).resolve() / name
            with open_set(judged, folder, reindex=reindex) as (database, questions):
                if isinstance(judged, CampusSet):
                    questions = [each for each in questions if each.held_out == held_out]
                answered = _ask(database, questions)
                for label, count, score in _figures(judged, answered):
                    print(f"| {name} | {label} | {count} | {score:.3f} |", flush=True)
                for label, count, gain in _gains(judged, database, answered) if signals else ():
                    print(f"| {name} | {label} | {count} | {gain:+.3f} |", flush=True)
            if isinstance(judged, BeirSet):
                beir_scores.append(_score(measures.ndcg, answered))
            if misses:
                missed += [f"\nMisses on {name}:\n", *_misses(answered)]
    if len(beir_scores) > 1:
        print(f"| Mean of {len(beir_scores)} sets | nDCG@10 | | {mean(beir_scores):.3f} |")
    for line in missed:
        print(line)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, metavar="[SET]...")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep each set's index here, and use it again on the next run.",
)
@click.option("--reindex", is_flag=True, help="Rebuild the kept indexes from their stored pages.")
@click.option("--held-out", is_flag=True, help="Ask the campus's held-out queries, not its others.")
@click.option("--signals", is_flag=True, help="Also measure what each signal adds.")
@click.option("--misses", is_flag=True, help="List the queries whose first hit is wrong.")
def main(**options: Any) -> None:
    """Score the sets in DATA/relevance and DATA/sites and the made-up campus, or those named."""
    run(**options)


if __name__ == "__main__":
    main()
