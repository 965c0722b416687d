"""Mending a bad cut of a query by what the visitor's pages say.

A page that has the query as it was typed matches after any such change, just as before.
"""

from collections.abc import Iterator

from indexer.analysis.folding import fold
from indexer.search.match.conjunction import count_pages
from indexer.search.query.ast import Query, Term, Wanted
from indexer.search.reader.view import View

_MOST_WORDS = 8  # a longer query is a sentence, whose lone characters are words
_SHORTEST_PART, _LONGEST_COMPOUND = 2, 8


def _is_han_word(word: Wanted) -> bool:
    return word.is_word and "一" <= word.text < "\ua000"


def _is_plain(word: Wanted) -> bool:
    return _is_han_word(word) and word.term == Term(word.term.patterns[:1])


def _word(text: str, matched: str, offset: int) -> Wanted:
    return Wanted(Term(((matched,),)), text, text, offset, True)


def _joined(left: Wanted, right: Wanted) -> Wanted:
    matched = left.term.patterns[0][0] + right.term.patterns[0][0]
    return _word(left.text + right.text, matched, left.offset)


def _is_said(view: View, word: Wanted, insider: bool) -> bool:
    return count_pages(view, [word.term], view.visible(insider)) > 0


def join_characters(view: View, query: Query, typed: str, insider: bool) -> None:
    """Make one word of lone characters that were typed together and stand together on pages."""
    words, n = query.wanted, 1
    is_lone = bool(words) and len(words[0].text) == 1
    while n < len(words) <= _MOST_WORDS:
        left, right = words[n - 1 : n + 1]
        if is_lone and len(right.text) == 1 and left.text + right.text in fold(typed):
            joined = _joined(left, right)
            if _is_plain(left) and _is_plain(right) and _is_said(view, joined, insider):
                words[n - 1 : n + 1] = [joined]
                continue
        is_lone, n = len(right.text) == 1, n + 1


def require_names(view: View, query: Query, insider: bool) -> None:
    """Require the lone characters of a question that a title has with what follows, as in names."""
    following = {word.offset: word for word in (*query.hints, *query.wanted)} if query.hints else {}
    for left in [*query.hints]:
        right = following.get(left.offset + 1)
        if not (right and left in query.hints and _is_plain(left) and _is_han_word(right)):
            continue
        name = _joined(left, right)
        in_title = name.term._replace(in_title=name.term.patterns)
        if count_pages(view, [in_title], view.visible(insider)):
            query.hints = [hint for hint in query.hints if hint not in (left, right)]
            added = left if right in query.wanted else name
            query.wanted = sorted([*query.wanted, added], key=lambda word: word.offset)


def _splits(word: Wanted) -> Iterator[list[Wanted]]:
    text, [[matched]] = word.text, word.term.patterns
    cuts = range(_SHORTEST_PART, len(text) - _SHORTEST_PART + 1)
    for at in sorted(cuts, key=lambda at: at % 2):  # most words have two characters
        tail = _word(text[at:], matched[at:], word.offset + at)
        yield [_word(text[:at], matched[:at], word.offset), tail]


def split_compounds(view: View, query: Query, insider: bool) -> bool:
    """Part each long word that no page has into two that pages have. Return whether any was."""
    words = []
    for word in query.wanted:
        parts = [word]
        is_long = 2 * _SHORTEST_PART <= len(word.text) <= _LONGEST_COMPOUND
        if is_long and _is_plain(word) and not _is_said(view, word, insider):
            said = (
                two for two in _splits(word) if all(_is_said(view, one, insider) for one in two)
            )
            parts = next(said, parts)
        words += parts
    has_changed, query.wanted = len(words) > len(query.wanted), words
    return has_changed
