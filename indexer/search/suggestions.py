"""Complete what a visitor is typing, from the indexed words and from what many have searched."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from indexer.search.matching import count_matches
from indexer.search.query import is_han, query_key
from indexer.search.view import View
from indexer.search.word_list import word_list
from indexer.store.bulk import run
from indexer.text.id_numbers import mask_id_numbers
from indexer.text.pinyin import syllables

MAX_SUGGESTIONS = 8
MAX_PREFIX_LENGTH = 40
MIN_VISITORS = 3
"""A query is shown to others only once this many visitors have made it and had results."""

_CANDIDATES = 24
_POPULAR_QUERIES = 5000


class Popular(NamedTuple):
    query: str
    pinyin: str
    initials: str
    is_public: bool  # enough of those visitors came from outside


def popular_queries(view: View, insider: bool) -> list[Popular]:
    due_at, queries = view.held.get("popular", (0.0, []))
    if (started := time.monotonic()) >= due_at:
        rows = run(
            view.conn(),
            """SELECT query, count(DISTINCT visitor) FILTER (WHERE NOT insider) >= %(least)s
               FROM queries WHERE total > 0 AND length(query) <= %(length)s GROUP BY query
               HAVING count(DISTINCT visitor) >= %(least)s
               ORDER BY count(DISTINCT visitor) DESC, query LIMIT %(limit)s""",
            least=MIN_VISITORS,
            length=MAX_PREFIX_LENGTH,
            limit=_POPULAR_QUERIES,
        )
        sounds = [syllables(query.replace(" ", "")) for query, _ in rows]
        queries = [
            Popular(query, "".join(sound), "".join(s[0] for s in sound), is_public)
            for (query, is_public), sound in zip(rows, sounds, strict=True)
            if mask_id_numbers(query) == query and "*" not in query
        ]
        # The log is read again once that would take only a small share of the time.
        view.held["popular"] = started + 200 * (time.monotonic() - started), queries
    return [popular for popular in queries if insider or popular.is_public]


Candidate = tuple[str, Sequence[str]]
"""A suggestion, and the queries that must each find a page before it is made."""


def with_results(view: View, candidates: Iterable[Candidate], insider: bool) -> list[str]:
    """Return the first few suggestions whose checks pass for this visitor."""
    found = (
        text
        for text, checks in dict(islice(candidates, _CANDIDATES)).items()
        if all(count_matches(view, check, insider) for check in checks)
    )
    return list(islice(found, MAX_SUGGESTIONS))


def _completions(view: View, typed: str, insider: bool) -> Iterator[Candidate]:
    words = word_list(view)
    head, space, last = typed.rpartition(" ")
    is_sure = view.visible(insider) is None and not view.words_changed
    if head and (joined := typed.replace(" ", "")).isascii():  # pinyin, typed with spaces
        han = (word for word in words.completions(joined, _CANDIDATES) if is_han(word))
        yield from ((word, [f'"{word}"']) for word in han)
    # Chinese has no spaces, so any ending of the last run may be the start of a word.
    for cut in range(len(last)):
        if cut and not is_han(last[cut - 1]):
            continue
        for word in words.completions(last[cut:], _CANDIDATES):
            phrase = last[:cut] + word
            # The word is checked by itself, as what was typed could turn it into an operand.
            checks = [] if is_sure else [f'"{word}"']
            yield head + space + phrase, checks + [f'{head} "{phrase}"'] * bool(head or cut)


def suggest(view: View, prefix: str, insider: bool) -> list[str]:
    typed = query_key(prefix)
    if not 0 < len(typed) <= MAX_PREFIX_LENGTH:
        return []
    searched = (
        (popular.query, [popular.query])
        for popular in popular_queries(view, insider)
        if any(spelling.startswith(typed) for spelling in popular[:3])
    )
    candidates = chain(islice(searched, MAX_SUGGESTIONS // 2), _completions(view, typed, insider))
    return with_results(view, candidates, insider)
