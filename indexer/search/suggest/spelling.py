"""Offer another query in place of one with a homophone, pinyin or a typing slip in it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from regex import Match

from indexer.analysis.characters import expression
from indexer.analysis.folding import fold
from indexer.analysis.masking import mask
from indexer.analysis.tokenizer import HAN_RUN, latin_term, segmenter_for
from indexer.search.match.conjunction import count_matches, count_pages
from indexer.search.match.filters import allowed
from indexer.search.query.ast import Query, Term, is_han, pattern_of
from indexer.search.reader.view import View
from indexer.search.suggest.candidates import MAX_GUESSES, Guess, by_pinyin, by_sound, by_spelling
from indexer.search.suggest.dictionary import are_lists_overdue, lists_of, word_list
from indexer.search.suggest.traditional import in_script

FEW_RESULTS = 3
"""A query with this many results or more is not corrected."""
MAX_QUERY_LENGTH = 32

_MAX_TYPED_LENGTH = 256  # with stop words, phrases and filters
_LONGEST_WORD = 6
_SHORTEST_LATIN = 3
_RUN = expression(rf"{HAN_RUN.pattern}|[a-z]+")


class _Doubt(NamedTuple):
    """A stretch of the query that the word list lacks."""

    start: int
    end: int
    guesses: list[Guess]


def _pages_with(view: View, phrases: Iterable[str], insider: bool) -> dict[str, int]:
    """Count the visitor's pages that have each phrase, with one read for them all."""
    visible = view.visible(insider)
    return {phrase: count_pages(view, [Term((pattern_of(phrase),))], visible) for phrase in phrases}


def _on_pages(view: View, guesses: list[Guess], insider: bool) -> list[Guess]:
    """Each guess is checked by itself, as in the query it could be an operand of OR."""
    pages = _pages_with(view, [phrase for guess in guesses for phrase in guess.phrases], insider)
    return [guess for guess in guesses if all(pages[phrase] for phrase in guess.phrases)]


def _han_doubts(view: View, run: str, offset: int) -> Iterator[_Doubt]:
    """Yield each longest row of cut words that has an unknown one and sounds like a listed one."""
    words, segmenter = word_list(view), segmenter_for(view.settings)
    cut: list[str] = []
    is_known: list[bool] = []
    for word in segmenter.cut(run):
        known = word in words.number_of_term or word in segmenter.stop_words
        cut += [word] if known else word  # a slip spoils the cutting around it
        is_known += [True] if known else [False] * len(word)
    edges, first = [0, *accumulate(map(len, cut))], 0
    while first < len(cut):
        for last in range(min(first + _LONGEST_WORD, len(cut)), first, -1):
            start, end = edges[first], edges[last]
            if not 1 < end - start <= _LONGEST_WORD or all(is_known[first:last]):
                continue
            if guesses := by_sound(words, run[start:end]):
                yield _Doubt(offset + start, offset + end, guesses)
                first = last - 1
                break
        first += 1


def _latin_doubts(
    view: View, folded: str, spans: Sequence[tuple[int, int]], insider: bool
) -> Iterator[_Doubt]:
    """Read unknown words that follow each other as one stretch of pinyin, or else one by one."""
    start, end = spans[0][0], spans[-1][1]
    typed = folded[start:end]

    def guess() -> list[Guess]:
        slips = by_spelling(view, typed, insider) if len(spans) == 1 else []
        parsed_pages = by_pinyin(lists_of(view), typed, view.snapshot.size)
        return _on_pages(view, parsed_pages + slips, insider)

    if len(typed) >= _SHORTEST_LATIN:
        name = "guesses", typed, insider, are_lists_overdue(view)
        yield _Doubt(start, end, view.derived.fetch(name, guess))
    for span in spans if len(spans) > 1 else ():
        yield from _latin_doubts(view, folded, [span], insider)


def _unknown_latin(
    view: View, runs: list[Match[str]], insider: bool
) -> list[list[tuple[int, int]]]:
    """Return the spans of the words that no page has, grouped where only a space parts them."""
    known = word_list(view).number_of_term
    unlisted = [run for run in runs if run[0].isascii() and latin_term(run[0]) not in known]
    pages = _pages_with(view, [run[0] for run in unlisted], insider)
    groups: list[list[tuple[int, int]]] = []
    for run in unlisted:
        if pages[run[0]]:
            continue
        if not groups or run.string[groups[-1][-1][1] : run.start()] != " ":
            groups.append([])
        groups[-1].append(run.span())
    return groups


def _doubts(view: View, folded: str, query: Query, total: int, insider: bool) -> list[_Doubt]:
    """Return the stretches that are on no page, with the guesses that are on one."""
    kept = " ".join([one.text for one in query.filters] + [one.text for one in query.excluded])
    runs = [
        run
        for run in _RUN.finditer(folded)
        if run[0] not in kept and folded[run.end() : run.end() + 1] != ":"
    ]
    doubts = [d for run in runs if is_han(run[0]) for d in _han_doubts(view, run[0], run.start())]
    groups = _unknown_latin(view, runs, insider)
    spans = [doubt[:2] for doubt in doubts] + [span for group in groups for span in group]
    doubted = [folded[start:end] for start, end in spans]
    # Most questions end here: the terms that would stay as they are already leave too few pages.
    sure = [w.term for w in query.wanted if not any(w.text in d or d in w.text for d in doubted)]
    if not doubted or _pages_with_all(view, sure, query, insider) <= total:
        return []
    pages = _pages_with(view, doubted, insider)
    doubts = [
        _Doubt(start, end, _on_pages(view, guesses, insider))
        for start, end, guesses in doubts
        if not pages[folded[start:end]]
    ]
    doubts += [doubt for group in groups for doubt in _latin_doubts(view, folded, group, insider)]
    chosen: list[_Doubt] = []
    for doubt in sorted(doubts, key=lambda doubt: (doubt.start, -doubt.end)):
        if doubt.guesses and (not chosen or chosen[-1].end <= doubt.start):
            chosen.append(doubt)
    return chosen


def _pages_with_all(view: View, terms: list[Term], query: Query, insider: bool) -> int:
    mask = allowed(view, query.filters, insider)
    return count_pages(view, terms, mask) if terms else view.snapshot.size


def correct(view: View, typed: str, query: Query, total: int, insider: bool) -> str | None:
    """Return a like query that has more results for this visitor, if there is one."""
    loose = " ".join(wanted.text for wanted in query.wanted if not wanted.binds)
    if total >= FEW_RESULTS or not 1 < len(loose) <= MAX_QUERY_LENGTH:
        return None
    if len(typed) > _MAX_TYPED_LENGTH:
        return None
    if not (doubts := _doubts(view, fold(typed), query, total, insider)):
        return None
    pending_pages, done = [("", 0)], 0
    for start, end, guesses in doubts:
        written = [(in_script(view, typed, guess.text), guess.slips) for guess in guesses]
        pending_pages = [
            (a + typed[done:start] + b, m + n) for a, m in pending_pages for b, n in written
        ]
        pending_pages, done = (
            sorted(pending_pages, key=lambda pending_page: pending_page[1])[:MAX_GUESSES],
            end,
        )
    slips = {text + typed[done:]: count for text, count in pending_pages}
    totals = {text: n for text in slips if (n := count_matches(view, text, insider)) > total}
    rows = {text: " ".join(w.text for w in view.parser.parse(text).wanted) for text in totals}
    together = _pages_with(view, rows.values(), insider)

    def merit(text: str) -> tuple[bool, int, int, int]:
        return together[rows[text]] > 0, -slips[text], together[rows[text]], totals[text]

    best = max(totals, key=merit, default=None)
    return best if best and mask(best) == best else None
