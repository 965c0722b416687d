"""Learn how a word ends, or what goes with it, from the best pages for what was typed."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from indexer.analysis.folding import fold
from indexer.analysis.tokenizer import latin_term, segmenter_for
from indexer.search.query.ast import is_han
from indexer.search.suggest.dictionary import word_list
from indexer.search.suggest.evidence import Evidence

_OCCURRENCES = 40  # of each page
_HAN_WORDS = 30
_NEXT_TO = 4  # what a word gains by following the last one typed
_REST_OF_WORD = "[a-z0-9]{0,30}(?![a-z0-9*])"


def _strengths(counts_by_page: Iterable[Counter[str]]) -> dict[str, float]:
    """Many pages count for more than many occurrences on one."""
    totals: dict[str, float] = {}
    for counts in counts_by_page:
        for word, count in counts.items():
            if count:
                totals[word] = totals.get(word, 0) + 1 + math.log(count)
    return totals


def _strongest_first(strengths: dict[str, float]) -> list[str]:
    return sorted(strengths, key=lambda word: -strengths[word])


def forms_of(evidence: Evidence, word: str) -> list[str]:
    """Return how pages spell the English words that have this one's stem, the most usual first."""
    term = latin_term(word)
    start = re.escape(term[: max(len(term) - 1, 1)])  # a stem may end as none of its words does
    pattern = re.compile(f"{start}(?<![a-z]{start})[a-z]*")
    counts = Counter(pattern.findall("\n".join(evidence.texts(word))))
    return [form for form, _ in counts.most_common() if latin_term(form) == term]


def han_endings(evidence: Evidence, head: str, run: str) -> list[str]:
    """Return what follows Han text on pages: the rest of its last word, or the next word."""
    segmenter = segmenter_for(evidence.view.settings)
    pattern = re.compile(f"{run}(?=([一-鿿]{{1,6}}))")

    def ending(following: str) -> str:
        end = -len(run)
        for word in segmenter.cut(run + following):
            if (end := end + len(word)) > 0:
                return "" if {word, following[:end]} & segmenter.stop_words else following[:end]
        return ""

    strengths = _strengths(
        Counter(ending(found[1]) for found in islice(pattern.finditer(text), _OCCURRENCES))
        for text in evidence.texts(f'{head} "{run}"')
    )
    return [rest for rest in _strongest_first(strengths) if rest and strengths[rest] > 1]


def joined_words(evidence: Evidence, head: str, stem: str, start: str) -> list[str]:
    """Return the words that pages join to a stem such as `apt-`, and that start so."""
    pattern = re.compile(f"{re.escape(stem)}(?=[a-z])({re.escape(start)}{_REST_OF_WORD})")
    texts = evidence.texts(f'{head} "{stem}"')
    return _strongest_first(_strengths(Counter(pattern.findall(text)) for text in texts))


def companions(evidence: Evidence, before: str, start: str) -> list[str]:
    """Return the words that start so, by how well they go with what was typed before them."""
    words, texts = word_list(evidence.view), evidence.texts(before)
    han = [word for word in words.completions(start, _HAN_WORDS) if is_han(word)]
    escaped = re.escape(start)
    latin = re.compile(f"{escaped}(?<![a-z0-9*]{escaped}){_REST_OF_WORD}")
    after = re.compile(rf"{re.escape(fold(before.split()[-1]))}[ ._-]?(?=(\w{{1,30}}))")

    everywhere, next_to = [], []
    for text in texts:
        counts = Counter(latin.findall(text) if start.isascii() else ())
        counts.update({word: text.count(word) for word in han})
        following = after.findall(text)
        everywhere.append(counts)
        next_to.append(Counter(following))
        lines = "\n".join(["", *following])  # Han text does not show where a word ends
        next_to[-1] |= Counter({word: lines.count(f"\n{word}") for word in han})
    strengths, near = _strengths(everywhere), _strengths(next_to)

    by_term: dict[str, str] = {}
    scores = {}
    for word in _strongest_first(strengths):
        term = word if is_han(word) else latin_term(word)
        number = words.number_of_term.get(term)
        if number is not None and by_term.setdefault(term, word) == word:
            scores[word] = (strengths[word] + _NEXT_TO * near.get(word, 0)) * words.cost(number)
    return _strongest_first(scores)
