"""Offer another query in place of one with a homophone, pinyin, initials or a typing slip in it.

The parts of the query that the site does not say are doubted, and each is given guesses. The
cheapest ways through the query, by typed words and guesses, are then checked against the pages.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from indexer.analysis.folding import fold
from indexer.analysis.masking import mask
from indexer.analysis.pinyin import is_syllable
from indexer.search.query.ast import Query, Wanted, is_han
from indexer.search.reader.view import View
from indexer.search.suggest.dictionary import WordList, word_list
from indexer.search.suggest.evidence import Evidence
from indexer.search.suggest.guesses import Guess, Span, by_initials, by_sound, by_spelling
from indexer.search.suggest.moderation import is_blocked
from indexer.search.suggest.traditional import in_script

FEW_RESULTS = 3
"""With this many results or more, only one wrong character in a longer word is corrected."""
MAX_QUERY_LENGTH = 32
MAX_WORDS = 8

_MAX_TYPED_LENGTH = 256  # with stop words, phrases and filters
_PATHS = 8
_CHARACTER_COST = 12.0  # of a typed character that is left out of any word
_UNKNOWN_COST = 40.0  # of a typed word that no page has
_APART_COST = 6.0  # of two words that no page has in a row
_CLEAR_MARGIN = math.log(2)
_LETTERS = re.compile(r"(?<![a-z0-9.])[a-z]+(?![a-z0-9:]|\.\w)")
_SYNTAX = re.compile(r"\w+:|(?<= )or(?= )")


class Correction(NamedTuple):
    query: str
    is_clear: bool  # no other is nearly as likely


class _Path(NamedTuple):
    cost: float
    steps: tuple[Guess, ...]


def _is_doubtful(words: WordList, one: Wanted, total: int) -> bool:
    if not one.is_word or one.term.synonyms or not one.text.isalpha():
        return False
    if is_han(one.text):  # a wrong character seldom makes a word with its neighbours
        return len(one.text) == 1 or one.word not in words.number_of_term
    return not total and (one.word not in words.number_of_term or is_syllable(one.text))


def _without_syntax(folded: str, query: Query) -> str:
    for text in [one.text for one in query.filters] + [one.text for one in query.excluded]:
        folded = folded.replace(text, "\0" * len(text))
    return _SYNTAX.sub(lambda found: "\0" * len(found[0]), folded) if " " in folded else folded


def _spans(folded: str, query: Query) -> Iterator[tuple[Wanted, Span]]:
    end = 0
    for one in query.wanted:
        if (start := folded.find(one.text, end)) >= 0:
            end = start + len(one.text)
            yield one, (start, end)


def _latin_doubts(folded: str, doubts: Sequence[Span], evidence: Evidence) -> list[Span]:
    """Return the words that no page has, and the syllables that stand beside Han or each other."""
    found, spans = [*_LETTERS.finditer(folded)], []
    for word in found:
        start, end = word.span()
        is_beside_han = is_han(folded[start - 1 : start]) or is_han(folded[end : end + 1])
        if (start, end) in doubts and (
            (is_beside_han and is_syllable(word[0])) or not evidence.says(word[0])
        ):
            spans.append((start, end))
    for left, right in pairwise(found):
        if right.start() == left.end() + 1 and is_syllable(left[0]) and is_syllable(right[0]):
            spans += (left.span(), right.span())
    return sorted(set(spans))


def _cheapest(length: int, steps: Sequence[Guess]) -> list[_Path]:
    """Return the cheapest rows of steps that reach from 0 to `length`."""
    paths: list[list[_Path]] = [[_Path(0, ())], *([] for _ in range(length))]
    done = -1
    for step in sorted(steps):
        if step.start > done:
            paths[done := step.start] = sorted(paths[step.start])[:_PATHS]
        paths[step.end] += [_Path(p.cost + step.cost, (*p.steps, step)) for p in paths[step.start]]
    return sorted(paths[length])[:_PATHS]


def _cost_on_pages(path: _Path, folded: str, evidence: Evidence) -> float:
    """Add what it costs that its words are not found together. It is infinite for a row of words
    that the pages do not bear out."""
    steps, cost = [step for step in path.steps if step.text.isalnum()], path.cost
    for n, step in enumerate(steps):
        if step.text == folded[step.start : step.end]:
            continue
        # Any letters spell some row of single characters, so those must be on a page as they stand.
        row = steps[max(n - 1, 0) : n + 2] if len(step.text) == 1 else [step]
        if len(row) == len(step.text) == 1 or not evidence.says(" ".join(one.text for one in row)):
            return math.inf
    for left, right in pairwise(steps):
        if not evidence.says(left.text + " " * left.text.isascii() + right.text):
            cost += _APART_COST
    return cost


def _guesses(
    folded: str, kept: Sequence[Span], doubts: list[Span], total: int, evidence: Evidence
) -> list[Guess]:
    words = word_list(evidence.view)
    han = [span for span in doubts if is_han(folded[span[0]])]
    latin = _latin_doubts(folded, doubts, evidence) if len(han) < len(doubts) else []
    whole = [*kept, *(m.span() for m in _LETTERS.finditer(folded))]
    inside = {at for span in whole if span not in han + latin for at in range(span[0] + 1, span[1])}
    edges = [at for at in range(len(folded) + 1) if at not in inside]
    guesses = []
    for guess in by_sound(words, folded, han + latin, edges):
        typed = folded[guess.start : guess.end]
        is_modest = len(typed) > 2 and sum(map(str.__ne__, typed, guess.text)) == 1
        if typed.isascii() or ((total < FEW_RESULTS or is_modest) and not evidence.says(typed)):
            guesses.append(guess)
    for span in latin:
        typed = folded[slice(*span)]
        if not evidence.says(typed):
            guesses += [
                *by_initials(words, typed, span),
                *by_spelling(words, evidence, typed, span),
            ]
    return guesses


def _as_typed(
    words: WordList, folded: str, spans: Sequence[tuple[Wanted, Span]]
) -> Iterator[Guess]:
    """Yield the steps that change nothing."""
    in_words = {at for _, span in spans for at in range(*span)}
    for at, character in enumerate(folded):
        if is_han(character):
            yield Guess(at, at + 1, character, _CHARACTER_COST)
        elif at not in in_words:
            yield Guess(at, at + 1, character, _CHARACTER_COST * character.isalpha())
    for one, span in spans:
        number = words.number_of_term.get(one.word)
        yield Guess(*span, one.text, _UNKNOWN_COST if number is None else words.cost(number))


def _best(paths: list[_Path], typed: str, folded: str, evidence: Evidence) -> Correction | None:
    view, best, least, second = evidence.view, "", math.inf, math.inf
    for path in paths:
        if path.cost > least + _CLEAR_MARGIN:
            break
        text = "".join(
            typed[start:end] if text == folded[start:end] else in_script(view, typed, text)
            for start, end, text, _ in path.steps
        )
        if text not in (typed, best) and evidence.finds(text):
            cost = _cost_on_pages(path, folded, evidence)
            best = text if cost < least else best
            least, second, _ = sorted([least, second, cost])
    if not best or mask(best) != best or is_blocked(view.settings, best):
        return None
    # Han text that finds nothing may be right as it is, so pages must say all that replaces it.
    changed = set(fold(best).split()) - set(fold(typed).split())
    is_sure = bool(_LETTERS.search(folded)) or all(map(evidence.says, changed))
    return Correction(best, is_sure and second - least >= _CLEAR_MARGIN)


def correct(view: View, typed: str, query: Query, total: int, insider: bool) -> Correction | None:
    """Return a like query that has results for this visitor, if one was probably meant."""
    if len(query.wanted) > MAX_WORDS or len(typed) > _MAX_TYPED_LENGTH:
        return None
    words = word_list(view)
    doubtful = [one for one in query.wanted if _is_doubtful(words, one, total)]
    if not doubtful or sum(len(one.text) for one in query.wanted) > MAX_QUERY_LENGTH:
        return None
    folded = _without_syntax(fold(typed), query)
    spans = [*_spans(folded, query)]
    doubts = [span for one, span in spans if one in doubtful]
    evidence = Evidence(view, insider)
    if not (guesses := _guesses(folded, [span for _, span in spans], doubts, total, evidence)):
        return None

    paths = _cheapest(len(folded), [*guesses, *_as_typed(words, folded, spans)])
    return _best(paths, typed, folded, evidence)
