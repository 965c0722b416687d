"""A mix of queries drawn from the articles' own words."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import rjieba

from benchmarks.bench import Bench
from benchmarks.corpus import Record, articles, read_records
from indexer.analysis.user_lists import DEFAULT_STOP_WORDS

QUERIES_OF_A_KIND = 100
_SAMPLED_ARTICLES = 2000
_DRAWS = 50  # for each query wanted, as repeats are dropped
_CLAUSE = re.compile(r"[\u4e00-\u9fff]{6,24}")
_ENGLISH = re.compile(r"\b[a-z]{3,}\b", re.ASCII)


class Query(NamedTuple):
    kind: str
    text: str


def _makers(records: Sequence[Record], random: Random) -> dict[str, Callable[[], str]]:
    clauses: list[tuple[str, list[str], list[str]]] = []  # host, words, telling words
    counts: Counter[str] = Counter()
    for record in records:
        for words in map(rjieba.cut, _CLAUSE.findall(record.text)):
            telling = [word for word in words if len(word) > 1 and word not in DEFAULT_STOP_WORDS]
            counts.update(telling)
            if len(telling) >= 2:
                clauses.append((record.host, words, telling))
    ranked = [word for word, _ in counts.most_common()]
    long_words = [word for word in ranked if len(word) >= 4] or ranked
    characters = "".join(counts.elements())
    english = [word for record in records for word in _ENGLISH.findall(record.text.lower())]
    english = [word for word in english if word not in DEFAULT_STOP_WORDS]
    choose = random.choice

    def phrase() -> str:
        words = choose(clauses)[1]
        start = random.randrange(len(words) - 1)
        return '"' + "".join(words[start : start + 3]) + '"'

    def filtered() -> str:
        host, _, telling = choose(clauses)
        return f"{choose(telling)} site:{host}"

    return {
        "rare word": lambda: choose(ranked[len(ranked) // 4 :]),
        "common word": lambda: choose(ranked[:300]),
        "two words": lambda: " ".join(random.sample(choose(clauses)[2], 2)),
        "commonest words": lambda: " ".join(random.sample(ranked[:20], random.randint(2, 4))),
        "one character": lambda: choose(characters),
        "long word": lambda: choose(long_words),
        "English word": lambda: choose(english),
        "phrase": phrase,
        "filter": filtered,
        "question": lambda: choose(["如何{}？", "为什么{}？", "{}是什么意思？"]).format(
            "".join(choose(clauses)[1])
        ),
    }


def make_queries(records: Sequence[Record], each: int, seed: int) -> list[Query]:
    """Return distinct queries. The kinds take turns, so that a pass cut short is still a mix."""
    random = Random(seed)
    makers = _makers(random.sample(records, min(len(records), _SAMPLED_ARTICLES)), random)
    kind_by_text: dict[str, str] = {}
    for _ in range(each):
        for kind, make in makers.items():
            drawn = (make() for _ in range(_DRAWS))
            if text := next((text for text in drawn if text not in kind_by_text), None):
                kind_by_text[text] = kind
    return [Query(kind, text) for text, kind in kind_by_text.items()]


def hardest_queries(records: Sequence[Record]) -> list[str]:
    """Return the commonest character alone, and the next five all wanted and as alternatives."""
    text = "".join(
        _CLAUSE.findall(
            " ".join(one.text for one in records[:: 1 + len(records) // _SAMPLED_ARTICLES])
        )
    )
    first, *rest = (character for character, _ in Counter(text).most_common(6))
    return [first, " ".join(rest), " OR ".join(rest)]


def query_mix(bench: Bench) -> list[Query]:
    records = list(read_records(articles(bench).path))
    return make_queries(records, bench.scaled(QUERIES_OF_A_KIND, 10), bench.seed)
