"""Offer another query in place of one with a homophone, pinyin or a typing slip in it."""

import re

from indexer.search.matching import count_matches
from indexer.search.query import Query
from indexer.search.view import View
from indexer.search.word_list import WordList, blurred, word_list
from indexer.text.folding import fold
from indexer.text.pinyin import syllables
from indexer.text.words import HAN_RUN, latin_term

FEW_RESULTS = 3
"""A query with this many results or more is not corrected."""
MAX_QUERY_LENGTH = 32

_LONGEST_WORD = 6
_RUN = re.compile(rf"{HAN_RUN.pattern}|[a-z]{{3,}}")


def _mend_han(view: View, words: WordList, run: str, insider: bool) -> str:
    """Replace each longest stretch that is on no page and sounds like a word that is."""
    sounds = [blurred("".join(syllables(character))) or "?" for character in run]
    mended, start = "", 0
    while start < len(run):
        end, piece = start + 1, run[start]
        for stop in range(min(start + _LONGEST_WORD, len(run)), start + 1, -1):
            typed = run[start:stop]
            word = typed if typed in words.number_of_term else None
            word = word or words.by_sound.get("".join(sounds[start:stop]))
            if not word or len(word) != len(typed):
                continue
            if word == typed or not count_matches(view, f'"{typed}"', insider):
                end, piece = stop, word
                break
        mended += piece
        start = end
    return mended


def _mend_latin(view: View, words: WordList, typed: str, insider: bool) -> str:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if latin_term(typed) in words.number_of_term or count_matches(view, typed, insider):
        return typed
    if han := words.by_sound.get(blurred(re.sub(r"ng(?![aeou])", "n", typed))):
        return han
    slips = 1 if len(typed) < 7 else 2
    nearest = process.extractOne(typed, words.latin, scorer=OSA.distance, score_cutoff=slips)
    return nearest[0] if nearest else typed


def correct(view: View, typed: str, query: Query, total: int, insider: bool) -> str | None:
    """Return a like query that has more results for this visitor, if there is one."""
    loose = " ".join(wanted.text for wanted in query.wanted if not wanted.binds)
    if total >= FEW_RESULTS or not 1 < len(loose) <= MAX_QUERY_LENGTH:
        return None
    words, folded = word_list(view), fold(typed)
    kept = " ".join([one.text for one in query.filters] + [one.text for one in query.excluded])
    pieces: list[str] = []
    done = 0
    for match in _RUN.finditer(folded):
        run = match[0]
        if run in kept or folded[match.end() : match.end() + 1] == ":":
            continue
        mended = (_mend_latin if run.isascii() else _mend_han)(view, words, run, insider)
        if mended != run and count_matches(view, mended, insider):  # even as an operand of OR
            pieces += (typed[done : match.start()], mended)
            done = match.end()
    corrected = "".join(pieces) + typed[done:]
    return corrected if pieces and count_matches(view, corrected, insider) > total else None
