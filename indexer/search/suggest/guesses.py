"""What the doubtful parts of a query may have been meant for."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from indexer.analysis.pinyin import is_syllable, sounds_of
from indexer.analysis.tokenizer import stem
from indexer.search.suggest.dictionary import WordList
from indexer.search.suggest.evidence import Evidence
from indexer.search.suggest.in_context import forms_of

SLIP_COST = 3.0
"""Of a wrong character or letter, a blurred sound, or initials: as if twenty times as rare."""

_GUESSES = 4  # for one stretch
_LONGEST_GUESS = 32  # characters as typed
_SHORTEST_LATIN = 3
_GAP = re.compile(r"(?<![a-z])([a-z]+)(?=[ ']([a-z]+))")

Span = tuple[int, int]


class Guess(NamedTuple):
    start: int
    end: int
    text: str
    cost: float  # minus the logarithm of its likelihood


def _wrong_characters(typed: str, word: str) -> int | None:
    """Return how many Han characters were typed wrongly, or None if that is too many to believe."""
    han = [one for one in typed if not one.isascii()]
    if len(han) < len(typed):  # with pinyin
        return 0 if all(one in word for one in han) else None
    if len(word) != len(typed):
        return None
    wrong = sum(ours != theirs for ours, theirs in zip(typed, word, strict=True))
    return wrong if 0 < wrong < len(word) else None


def by_sound(
    words: WordList, folded: str, doubts: Sequence[Span], edges: Sequence[int]
) -> Iterator[Guess]:
    """Guess at each stretch from edge to edge that has a doubt in it, be it Han, pinyin or both."""
    sounds = sounds_of(folded)
    for gap in _GAP.finditer(folded):  # a word goes on across `da yin ji`
        if is_syllable(gap[1]) and is_syllable(gap[2]):
            sounds[gap.end()] = ""
    for n, start in enumerate(edges):
        reach = min([max(start, first) for first, end in doubts if end > start], default=None)
        if reach is None or not sounds[start]:
            continue
        for end in edges[n + 1 :]:
            typed, own = folded[start:end], sounds[start:end]
            if None in own or len(typed) > _LONGEST_GUESS:
                break
            if end > reach and own[-1]:
                pinyin = "".join(filter(None, own))
                guesses = [
                    Guess(start, end, word, words.cost(number) + SLIP_COST * slips)
                    for number in words.homophones(pinyin)
                    if (wrong := _wrong_characters(typed, word := words.spellings[number]))
                    is not None
                    for slips in [wrong + (words.pinyin[number] != pinyin)]
                ]
                yield from sorted(guesses, key=lambda guess: guess.cost)[:_GUESSES]


def by_initials(words: WordList, typed: str, span: Span) -> Iterator[Guess]:
    if len(typed) >= _SHORTEST_LATIN:
        for number in words.with_initials(typed)[:_GUESSES]:
            yield Guess(*span, words.spellings[number], words.cost(number) + SLIP_COST)


def by_spelling(words: WordList, evidence: Evidence, typed: str, span: Span) -> Iterator[Guess]:
    """Guess at the English words that are a slip or two away."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    def near(word: str, among: list[str], slips: int) -> list[tuple[str, int, int]]:
        return process.extract(word, among, scorer=OSA.distance, score_cutoff=slips, limit=2)

    if len(typed) < _SHORTEST_LATIN:
        return
    most, typed_stem = 1 if len(typed) < 7 else 2, stem(typed)
    numbers = words.like(typed, typed_stem, most)
    # The list has one spelling for each stem, so stems are compared too, and pages give the rest.
    found = near(typed, [words.spellings[n] for n in numbers], most)
    found += near(typed_stem, [words.terms[n] for n in numbers], 1)
    for number in dict.fromkeys(numbers[at] for _, _, at in found):
        for form, slips, _ in near(typed, forms_of(evidence, words.spellings[number]), most)[:1]:
            # A slip in a short word is as likely to make another word, or initials.
            cost = SLIP_COST * (slips + (len(typed) < 5))
            yield Guess(*span, form, words.cost(number) + cost)
