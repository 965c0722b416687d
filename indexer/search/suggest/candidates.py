"""What a stretch of a query may have been meant for."""

import math
from typing import NamedTuple

from indexer.analysis.pinyin import syllables
from indexer.analysis.tokenizer import stem
from indexer.search.reader.view import View
from indexer.search.suggest.dictionary import Lists, WordList, word_list
from indexer.search.suggest.in_context import forms_of

MAX_GUESSES = 12

_HOMOPHONES = 4
_LONGEST_PINYIN = 24  # letters in one word
_BLUR_COST = 3.0  # as if the word were twenty times as rare
_CHARACTER_COST = 2.0


class Guess(NamedTuple):
    text: str
    slips: int  # how far it is from what was typed
    phrases: tuple[str, ...]  # each must be on a page


def by_sound(words: WordList, typed: str) -> list[Guess]:
    """Return the words that sound like these Han characters."""
    sounds = syllables(typed)
    numbers = words.homophones("".join(sounds)) if sounds else []
    alike = (
        Guess(word, words.pinyin[n] != "".join(sounds), (word,))
        for n in numbers
        if len(word := words.spellings[n]) == len(typed)
    )
    return sorted(alike, key=lambda guess: guess.slips)[:_HOMOPHONES]


class _Reading(NamedTuple):
    cost: float  # minus the logarithm of its likelihood
    text: str
    slips: int
    words: tuple[str, ...]


def by_pinyin(lists: Lists, typed: str, all_pages: int) -> list[Guess]:
    """Return the likeliest rows of words that this pinyin spells. Spaces between words stay."""
    letters = typed.replace(" ", "")
    gaps = {at - n for n, at in enumerate(at for at, one in enumerate(typed) if one == " ")}
    readings: list[list[_Reading]] = [[_Reading(0, "", 0, ())], *([] for _ in letters)]
    for start in range(len(letters)):
        best = sorted(readings[start])[:MAX_GUESSES]
        for end in range(start + 1, min(start + _LONGEST_PINYIN, len(letters)) + 1) if best else ():
            piece = letters[start:end]
            for listed, extra in ((lists.words, 0.0), (lists.characters, _CHARACTER_COST)):
                found = [(listed.pinyin[n] != piece, n) for n in listed.homophones(piece)]
                for slip, n in sorted(found)[:_HOMOPHONES]:
                    word = listed.spellings[n]
                    cost = math.log(2 + all_pages / listed.page_counts[n]) + _BLUR_COST * slip
                    text = " " * (start in gaps) + word
                    readings[end] += [
                        _Reading(
                            r.cost + cost + extra, r.text + text, r.slips + slip, (*r.words, word)
                        )
                        for r in best
                    ]
    guesses: dict[str, Guess] = {}
    for _, text, slips, words in sorted(readings[-1]):
        # Any letters spell some row of single characters, so such a row must be on a page whole.
        singles = sum(len(word) == 1 for word in words)
        phrases = (text.replace(" ", ""),) if singles else words
        if len(text) > 1:
            guesses.setdefault(text, Guess(text, slips + singles, phrases))
    return list(guesses.values())[:MAX_GUESSES]


def by_spelling(view: View, typed: str, insider: bool) -> list[Guess]:
    """Return the English words that are a slip or two away."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    def near(word: str, among: list[str], slips: int) -> list[tuple[str, int, int]]:
        return process.extract(word, among, scorer=OSA.distance, score_cutoff=slips, limit=2)

    words, most, typed_stem = word_list(view), 1 if len(typed) < 7 else 2, stem(typed)
    numbers = words.like(typed, typed_stem, most)
    # The list has one spelling for each stem, so stems are compared too, and pages give the rest.
    found = near(typed, [words.spellings[n] for n in numbers], most)
    found += near(typed_stem, [words.terms[n] for n in numbers], 1)
    guesses = []
    for at in dict.fromkeys(at for _, _, at in found):
        forms = forms_of(view, words.spellings[numbers[at]], insider)
        guesses += [Guess(form, slips, (form,)) for form, slips, _ in near(typed, forms, most)[:1]]
    return guesses
