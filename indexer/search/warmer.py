"""Read common terms ahead of the searches for them, while nobody is searching."""

import time
from collections.abc import Callable, Iterator

from indexer.analysis.tokenizer import segmenter_for
from indexer.search.match.term_cache import term_lists
from indexer.search.query.ast import Term, pattern_of
from indexer.search.reader.view import View
from indexer.search.suggest.dictionary import lists_of

_WORDS, _CHARACTERS = 4000, 2000
_AT_ONCE = 8  # of each
_CACHE_SHARE = 0.5
_STINT_SECONDS = 0.3
_QUIET_SECONDS = 1.5  # a running crawl changes the index more often
_REST = 10
"""Every change to the index undoes the work, so it waits this many times as long as it took."""


def _steps(view: View) -> Iterator[None]:
    """Characters are the slowest terms to read, and partial matches need several."""
    lists, memory = lists_of(view), view.derived.memory
    stop_words = segmenter_for(view.settings).stop_words
    characters = [one for one in lists.characters.spellings if one not in stop_words][:_CHARACTERS]
    for start in range(0, _WORDS, _AT_ONCE):
        words = _terms(lists.words.spellings[start : start + _AT_ONCE])
        singles = _terms(characters[start : start + _AT_ONCE])
        if memory.used > _CACHE_SHARE * memory.limit:
            return
        term_lists(view, [*words, *singles], view.weights, words)
        yield


def _terms(spellings: list[str]) -> list[Term]:
    return [Term((pattern,)) for pattern in map(pattern_of, spellings) if pattern]


class Preloader:
    def __init__(self, is_idle: Callable[[], bool]) -> None:
        self._is_idle = is_idle
        self._version: tuple[int, int] | None = None
        self._steps: Iterator[None] = iter(())
        self._spent = self._resting_until = 0.0

    def work(self, view: View) -> None:
        """Go on for a moment."""
        started = time.monotonic()
        if view.version != self._version:
            self._version, self._steps = view.version, _steps(view)
            rest = max(_REST * self._spent, _QUIET_SECONDS)
            self._resting_until = max(self._resting_until, started + rest)
            self._spent = 0
        if started < self._resting_until or not self._is_idle():
            return
        for _ in self._steps:
            if not self._is_idle() or time.monotonic() > started + _STINT_SECONDS:
                break
        self._spent += time.monotonic() - started
