"""How good the first hits for one question are, from 0 to 1. A hit is as the API gives it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import unescape
from math import log2
from typing import Any

from benchmarks.judged_sets import Question

DEPTH = 10

Hits = Sequence[Mapping[str, Any]]


def rank(question: Question, hits: Hits) -> int | None:
    """Return the place of the first right page."""
    places = enumerate(hits[:DEPTH], 1)
    return next((place for place, hit in places if question.grades.get(hit["url"], 0) > 0), None)


def right_page_first(question: Question, hits: Hits) -> float:
    return rank(question, hits) == 1


def reciprocal_rank(question: Question, hits: Hits) -> float:
    place = rank(question, hits)
    return 1 / place if place else 0


def _discounted_gain(grades: Iterable[int]) -> float:
    return sum(grade / log2(place + 1) for place, grade in enumerate(grades, 1) if grade > 0)


def ndcg(question: Question, hits: Hits) -> float:
    best = _discounted_gain(sorted(question.grades.values(), reverse=True)[:DEPTH])
    found = _discounted_gain(question.grades.get(hit["url"], 0) for hit in hits[:DEPTH])
    return found / best if best else 0


def _four_grams(text: str) -> set[str]:
    kept = "".join(filter(str.isalnum, text))
    return {kept[start : start + 4] for start in range(len(kept) - 3)}


def _shows(snippet: str, passage: str) -> bool:
    shown = _four_grams(unescape(re.sub("</?mark>", "", snippet))[:200])
    wanted = _four_grams(passage)
    return len(shown & wanted) >= max(8, min(len(shown), len(wanted)) / 2)


def answer_shown(question: Question, hits: Hits) -> float:
    """Whether one of the first three hits is a right page whose snippet shows a right passage."""
    return any(
        hit["url"] == url and _shows(hit["snippet"], passage)
        for hit in hits[:3]
        for url, passage in question.passages
    )
