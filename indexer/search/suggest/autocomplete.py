"""Complete what a visitor is typing, from words, titles and what many have searched."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from indexer.analysis.characters import expression
from indexer.analysis.folding import INVISIBLE, fold
from indexer.analysis.masking import mask
from indexer.analysis.pinyin import syllables
from indexer.analysis.tokenizer import HAN_RUN, segmenter_for
from indexer.index.reader import NO_SLOT
from indexer.search.match.conjunction import count_matches
from indexer.search.query.ast import is_han
from indexer.search.reader.view import View
from indexer.search.suggest.dictionary import lists_of
from indexer.search.suggest.in_context import companions, han_endings, joined_words
from indexer.search.suggest.traditional import as_typed
from indexer.search.types import BadQuery
from indexer.store.copy import run

MAX_SUGGESTIONS = 8
MAX_PREFIX_LENGTH = 40
MIN_VISITORS = 3
"""A query is shown to others only once this many visitors have made it and had results."""

_CANDIDATES = 24
_POPULAR_QUERIES = 5000
_FIRST_FEW = 3  # of each kind of suggestion, before the rest of any
_LAST_RUN = expression(f"(?:{HAN_RUN.pattern}|[a-z0-9]*)$")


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
            if mask(query) == query and "*" not in query
        ]
        # The log is read again once that would take only a small share of the time.
        view.held["popular"] = started + 200 * (time.monotonic() - started), queries
    return [popular for popular in queries if insider or popular.is_public]


Candidate = tuple[str, Sequence[str]]
"""A suggestion, and the queries that must each find a page before it is made."""


def with_results(
    view: View, typed: str, candidates: Iterable[Candidate], insider: bool
) -> list[str]:
    """Return the first few suggestions whose checks pass for this visitor, in their script."""
    passed: dict[str, str] = {}
    with suppress(BadQuery):  # what was typed leads to no query that can be asked
        for text, checks in islice(candidates, 2 * _CANDIDATES):
            is_new = (folded := fold(text)) not in passed and mask(text) == text
            if is_new and all(count_matches(view, check, insider) for check in checks):
                passed[folded] = as_typed(view, typed, text)
                if len(passed) == MAX_SUGGESTIONS:
                    break
    return list(passed.values())


def _titles(view: View, prefix: str, insider: bool) -> Iterator[Candidate]:
    """Yield the titles that start so, of pages that are still there for this visitor."""
    titles, visible = lists_of(view).titles, view.visible(insider)
    for number in titles.completions(prefix, 4 * _CANDIDATES):
        slots = view.snapshot.slots_of_entries(np.array(titles.terms[number].split(), np.int64))
        slots = slots[slots != NO_SLOT]
        if len(slots) and (visible is None or visible[slots].any()):
            yield titles.spellings[number], ()


def _words(view: View, before: str, start: str, insider: bool) -> Iterator[Candidate]:
    lists = lists_of(view)
    is_current = lists.id == view.word_list_id and not view.words_changed
    words, is_sure = lists.words, is_current and view.visible(insider) is None
    for number in words.completions(start, _CANDIDATES):
        word = words.spellings[number]
        # The word is checked by itself, as what was typed could turn it into an operand.
        yield before + word, [f'"{word}"'] * (not is_sure) + [before + word] * bool(before)


def _in_context(view: View, typed: str, insider: bool) -> Iterator[Candidate]:
    """Yield the query with its last word finished, as pages have it beside the other words."""
    head, space, _ = typed.rpartition(" ")
    last = fold(typed)[len(head + space) :]
    run = next(_LAST_RUN.finditer(last))[0]
    before, stem = typed[: len(typed) - len(run)], last[: len(last) - len(run)]
    offers: list[str] = []
    if is_han(run):
        offers = [typed + rest for rest in han_endings(view, head, run, insider)]
        if not offers:  # Chinese has no spaces, so the last word is found by cutting
            run = segmenter_for(view.settings).cut(run)[-1]
            before = typed[: -len(run)]
    elif stem and not is_han(stem[-1]):
        offers = [before + word for word in joined_words(view, head, stem, run, insider)]
        run = ""
    yield from ((offer, [offer]) for offer in offers)
    if not run or not before:
        return
    words = _words(view, before, run, insider)
    if view.parser.terms_of(before):
        found = companions(view, before, run, insider)[:_CANDIDATES]
    else:  # words such as 如何 and "how to" say nothing of the subject
        yield from islice(words, 1)
        found = [title for title, _ in islice(_titles(view, run, insider), MAX_SUGGESTIONS // 2)]
    yield from ((before + text, [before + text]) for text in found)
    yield from words


def suggest(view: View, prefix: str, insider: bool) -> list[str]:
    typed = " ".join(INVISIBLE.sub("", prefix).replace("\0", " ").split())
    if not 0 < len(typed) <= MAX_PREFIX_LENGTH:
        return []
    key = fold(typed)
    searched = (
        (popular.query, [popular.query])
        for popular in popular_queries(view, insider)
        if any(spelling.startswith(key) for spelling in popular[:3])
    )
    kinds = [_words(view, "", key, insider), _titles(view, key, insider)]
    if " " in key and key.isascii():  # pinyin, typed with spaces
        joined = key.replace(" ", "")
        for kind in (_words(view, "", joined, insider), _titles(view, joined, insider)):
            kinds.append(candidate for candidate in kind if is_han(candidate[0]))
    kinds.append(_in_context(view, typed, insider))
    firsts = [islice(kind, _FIRST_FEW) for kind in kinds]
    candidates = chain(islice(searched, MAX_SUGGESTIONS // 2), *firsts, *kinds)
    return with_results(view, typed, candidates, insider)
