"""Turn what a person typed into a query, with the operator's word lists."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from indexer.analysis.folding import ALIKE, INVISIBLE, fold
from indexer.analysis.numerals import NUMERALS
from indexer.analysis.spelling_out import spell_out
from indexer.analysis.tokenizer import HAN_RUN, Segmenter, segmenter_for
from indexer.search.query.ast import (
    GUARDS,
    Pattern,
    Query,
    Term,
    Wanted,
    is_han,
    pattern_of,
    unit_count,
)
from indexer.search.query.intent import ASKING, read_intent
from indexer.search.query.numbers import number_stretches
from indexer.search.query.synonyms import Learnt, Lookup, Synonyms, pattern_of_synonym
from indexer.search.query.syntax import ALL_IN_TITLE, Clause, Words, split_clauses
from indexer.search.query.variants import MAX_STRETCHES, Stretch, respelt
from indexer.search.query.words import Cutter, Word, join_words, overlapping

MAX_WORDS_WITH_SYNONYMS = 12

_LONGEST_SYNONYM = 6  # words
_LONGEST_IDIOM = 3
_HAN_WORDS = re.compile("[ 一-鿿]{1,32}")
_RULED = re.compile(f"[么{NUMERALS}{''.join(ALIKE)}]|[^ 一-鿿]")


class Parser:
    def __init__(
        self, segmenter: Segmenter, synonyms: Iterable[str] = (), with_vocabulary: bool = True
    ) -> None:
        self._synonyms = Synonyms(segmenter, synonyms, with_vocabulary)
        self._cutter = Cutter(segmenter, self._synonyms.unknown_words)
        self._cut, self._stop_words = segmenter.cut, segmenter.stop_words

    @classmethod
    def of(cls, settings: dict[str, Any]) -> "Parser":
        with_vocabulary = settings["words.vocabulary"] == "on"
        return cls(segmenter_for(settings), settings["words.synonyms"], with_vocabulary)

    def parse(self, typed: str, learnt: Learnt | None = None) -> Query:
        """Raise BadQuery if its syntax asks for what cannot be done."""
        if query := self._parse_ordinary(typed, learnt):
            return query
        if ALL_IN_TITLE not in typed:
            return self._parse_any(typed, learnt)
        query = self._parse_any(typed.replace(ALL_IN_TITLE, " "), learnt)
        query.wanted = [_in_title(one) for one in query.wanted]
        return query

    def _parse_ordinary(self, typed: str, learnt: Learnt | None) -> Query | None:
        """Most queries are a few Han words to which no rule applies. This is quick for them."""
        if not _HAN_WORDS.fullmatch(typed):
            return None
        folded = fold(typed)
        if (
            _RULED.search(folded)
            or ASKING.search(folded)
            or self._synonyms.may_apply(folded.replace(" ", ""), learnt)
        ):
            return None
        wanted, offset = [], 0
        for word in self._cut(folded):
            if word in self._stop_words:
                return None
            if word != " ":
                wanted.append(Wanted(Term(((word,),)), word, word, offset, True))
                offset += len(word)
        return Query(wanted, [], [])

    def _parse_any(self, typed: str, learnt: Learnt | None) -> Query:
        typed = spell_out(INVISIBLE.sub("", typed))
        parts, filters = split_clauses(typed)
        has_han = not typed.isascii() and HAN_RUN.search(typed) is not None
        lookup = self._synonyms.with_learnt(learnt) if learnt else self._synonyms.of
        every: list[Wanted] = []  # with the stop words
        wanted, excluded, offset = [], [], 0
        for part in parts:
            if isinstance(part, Words):
                words = self._cutter.words(part.folded, part.typed, has_han)
                terms = self._terms(words, part.folded)
                _add_synonyms(terms, words, part.folded, lookup)
                for word, term in zip(words, terms, strict=True):
                    every.append(one := Wanted(term, word.text, word.listed, offset, True))
                    if not word.is_stop:
                        wanted.append(one)
                    offset += unit_count(word.pattern)
            elif (whole := self._uncut(part, offset)) and part[0].negated:
                excluded.append(whole)
            elif whole:
                every.append(whole)
                wanted.append(whole)
                offset += unit_count(whole.term.patterns[0])
        query = Query(wanted or every, excluded, filters)
        if len(query.wanted) == 1 < len(every) <= _LONGEST_IDIOM and not has_han:
            text = " ".join(one.text for one in every)
            query.hints.append(Wanted(Term((pattern_of(text),)), text, text, 0))
        read_intent(query, every, fold(typed))
        return query

    def terms_of(self, text: str) -> list[str]:
        """Return the words that a text is indexed under. No syntax applies."""
        text = spell_out(text)
        words = self._cutter.words(fold(text), text, has_han=False)
        return [word.listed for word in words if word.text not in self._stop_words]

    def _stretches(self, folded: str) -> list[Stretch]:
        found = number_stretches(folded) + self._synonyms.spelling_stretches(folded)
        return sorted(found, key=lambda one: one.start)[:MAX_STRETCHES] if found else found

    def _terms(self, words: list[Word], folded: str) -> list[Term]:
        """Return a term for each word, having joined the words that make one term."""
        if not (stretches := self._stretches(folded)):
            return [Term(_patterns(word.pattern)) for word in words]
        join_words(words, folded, stretches)
        variants: list[list[Pattern]] = [[] for _ in words]
        for stretch in stretches:
            # Each word of a stretch is met by another spelling of all of it.
            if row := overlapping(words, stretch.start, stretch.end):
                start = min(words[row[0]].start, stretch.start)
                others = respelt(folded, start, max(words[row[-1]].end, stretch.end), [stretch])
                for n in row:
                    variants[n] += others
        return [
            Term(patterns := _patterns(word.pattern), variants=_unlike(patterns, others))
            for word, others in zip(words, variants, strict=True)
        ]

    def _uncut(self, clauses: Sequence[Clause], offset: int) -> Wanted | None:
        """Return the term for a phrase, or for the operands of `-`, `OR` or `intitle:`."""
        found = [(pattern, clause) for clause in clauses if (pattern := pattern_of(clause.folded))]
        if not found:
            return None
        patterns = tuple(dict.fromkeys(pattern for pattern, _ in found))
        variants: list[Pattern] = []
        in_title: list[Pattern] = []
        for pattern, clause in found:
            folded = clause.folded
            others = _unlike([pattern], respelt(folded, 0, len(folded), self._stretches(folded)))
            variants += others
            in_title += (pattern, *others) if clause.in_title else ()
        term = Term(patterns, (), tuple(in_title), clauses[0].negated, tuple(variants))
        text = " OR ".join(clause.folded.strip() for _, clause in found)
        binds = all(clause.quoted or clause.in_title for _, clause in found)
        return Wanted(term, text, text, offset, binds=binds)


def _rows(words: Sequence[Word], lookup: Lookup) -> Iterator[tuple[range, Sequence[str]]]:
    """Yield the rows of words that have synonyms. Of those that start alike, the longest wins."""
    names = ["".join(word.pattern) for word in words]
    first, count = 0, len(words)
    while first < count:
        for last in range(min(first + _LONGEST_SYNONYM, count), first, -1):
            row = names[first:last]
            texts = lookup("".join(row))
            if texts is None and len(row) > 2 and not words[first].is_stop:  # 减肥的方法
                texts = lookup(
                    "".join([names[n] for n in range(first, last) if not words[n].is_stop])
                )
            if texts is not None:
                yield range(first, last), texts
                first = last - 1
                break
        first += 1


def _add_synonyms(terms: list[Term], words: Sequence[Word], folded: str, lookup: Lookup) -> None:
    """Let a synonym of several words in a row meet each of them."""
    for row, texts in islice(_rows(words, lookup), MAX_WORDS_WITH_SYNONYMS):
        typed = folded[words[row[0]].start : words[row[-1]].end]
        for n in row:
            synonyms, shown = _synonyms(words[n].pattern, tuple(texts))
            if synonyms:
                terms[n] = terms[n]._replace(
                    synonyms=synonyms, synonym_texts=shown, stands_for=typed
                )


@lru_cache(1 << 12)
def _synonyms(
    typed: Pattern, texts: tuple[str, ...]
) -> tuple[tuple[Pattern, ...], tuple[str, ...]]:
    shown = {pattern: text for text in texts if (pattern := pattern_of_synonym(text))}
    patterns = _unlike([typed], shown)
    return patterns, tuple(shown[pattern] for pattern in patterns)


def _patterns(pattern: Pattern) -> tuple[Pattern, ...]:
    """A dot after letters may be left out: Fig.3 finds Fig. 3, though 1.5 never finds 1, 5."""
    if "." not in pattern[1:]:
        return (pattern,)
    pairs = zip(("", *pattern), pattern, strict=False)
    undotted = tuple(unit for last, unit in pairs if unit != "." or not last.isalpha())
    return tuple(dict.fromkeys([pattern, undotted]))


def _unlike(patterns: Sequence[Pattern], variants: Iterable[Pattern]) -> tuple[Pattern, ...]:
    """Leave out the patterns that hold the text as it was typed, as they find nothing more."""

    def spaced(pattern: Pattern) -> str:
        units = (" ".join(piece) if is_han(piece) else piece for piece in pattern)
        return f" {' '.join(unit for unit in units if unit not in GUARDS)} "

    typed = spaced(patterns[0])
    return tuple(one for one in dict.fromkeys(variants) if typed not in spaced(one))


def _in_title(wanted: Wanted) -> Wanted:
    term = wanted.term
    every_way = tuple(dict.fromkeys(term.patterns + term.variants + term.synonyms))
    return wanted._replace(term=term._replace(in_title=every_way), binds=True)
