"""Turn what a person typed into a query, with the operator's word lists."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from indexer.analysis.folding import INVISIBLE, fold, fold_for_matching
from indexer.analysis.tokenizer import HAN_RUN, MAX_UNIT_LENGTH, Segmenter, latin_term, latin_units
from indexer.search.query.ast import (
    HAN_OR_LATIN,
    Pattern,
    Query,
    Term,
    Wanted,
    is_han,
    pattern_of,
    unit_count,
)
from indexer.search.query.syntax import Clause, split_clauses

_JOINERS = ("-", "_")
_LONGEST_SYNONYM = 6  # words
_LONGEST_IDIOM = 3


class _Word(NamedTuple):
    text: str
    pattern: Pattern
    is_stop: bool

    @property
    def listed(self) -> str:
        return self.text[:MAX_UNIT_LENGTH] if is_han(self.text) else latin_term(self.text)

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        """A dot after letters may be left out: Fig.3 finds Fig. 3, though 1.5 never finds 1, 5."""
        if "." not in self.pattern[1:]:
            return (self.pattern,)
        pairs = zip(("", *self.pattern), self.pattern, strict=False)
        undotted = tuple(unit for last, unit in pairs if unit != "." or not last.isalpha())
        return tuple(dict.fromkeys([self.pattern, undotted]))


class Parser:
    def __init__(self, segmenter: Segmenter, synonyms: Iterable[str] = ()) -> None:
        self._segmenter = segmenter
        self._synonyms: dict[str, tuple[Pattern, ...]] = {}
        for line in synonyms:
            group = [pattern for member in line.split(",") if (pattern := pattern_of(fold(member)))]
            for pattern in group:
                known = self._synonyms.get(name := "".join(pattern), ())
                self._synonyms[name] = tuple(dict.fromkeys([*known, *group]))

    def parse(self, typed: str) -> Query:
        groups, filters = split_clauses(INVISIBLE.sub("", typed))
        query, offset = Query(filters=filters), 0
        has_han = HAN_RUN.search(typed) is not None
        every: list[tuple[Wanted, bool]] = []  # each with whether it is a stop word
        for group in groups:
            first = group[0]
            if len(group) == 1 and not (first.negated or first.quoted or first.in_title):
                for word in self._words(first.folded, first.typed, has_han):
                    wanted = Wanted(Term(word.patterns), word.text, word.listed, offset, True)
                    every.append((wanted, word.is_stop))
                    offset += unit_count(word.pattern)
            elif (whole := _uncut(group, offset)) and first.negated:
                query.excluded.append(whole)
            elif whole:
                every.append((whole, False))
                offset += unit_count(whole.term.patterns[0])
        query.wanted = [w for w, is_stop in every if not is_stop] or [w for w, _ in every]
        if len(query.wanted) == 1 < len(every) <= _LONGEST_IDIOM and not has_han:
            text = " ".join(wanted.text for wanted, _ in every)
            query.idiom = Wanted(Term((pattern_of(text),)), text, text, 0)
        if self._synonyms:
            self._add_synonyms([wanted for wanted, _ in every], query)
        return query

    def terms_of(self, text: str) -> list[str]:
        """Return the words that a text is indexed under. No syntax applies."""
        words = self._words(fold(text), text, has_han=False)
        return [word.listed for word in words if word.text not in self._segmenter.stop_words]

    def _words(self, folded: str, typed: str, has_han: bool) -> Iterator[_Word]:
        stop_words = self._segmenter.stop_words
        for match in HAN_OR_LATIN.finditer(folded):
            if han := match[1]:
                yield from (
                    _Word(w, (fold_for_matching(w),), w in stop_words) for w in self._cut(han)
                )
                continue
            # IT部门, vitamin A and PD1728_A_1 hold no stop word.
            start, end = match.span()
            is_joined = folded[start - 1 : start] in _JOINERS or folded[end : end + 1] in _JOINERS
            is_name = has_han or is_joined or (typed[start:end].isupper() and match[0] != "i")
            yield _Word(match[0], latin_units(match[0]), match[0] in stop_words and not is_name)

    def _cut(self, han: str) -> Iterator[str]:
        """Cut as pages are cut, but part a question word from its verb, as in 怎么用."""
        for word in self._segmenter.cut(han):
            if len(word) == 3 and word[:2] in self._segmenter.stop_words and word[1] == "么":
                yield from (
                    (word[:2], word[2]) if word not in self._segmenter.stop_words else (word,)
                )
            else:
                yield word

    def _add_synonyms(self, every: Sequence[Wanted], query: Query) -> None:
        """Let a synonym of several words in a row meet each of them. The longest row wins."""
        others_by_offset: dict[int, tuple[Pattern, ...]] = {}
        for words in (every, query.wanted):  # with the stop words, and then without
            for length in range(_LONGEST_SYNONYM, 0, -1):
                for row in (words[n : n + length] for n in range(len(words) - length + 1)):
                    pattern = tuple(piece for one in row for piece in one.term.patterns[0])
                    group = self._synonyms.get(name := "".join(pattern))
                    if group and all(w.is_word and w.offset not in others_by_offset for w in row):
                        itself = (name,) if is_han(name) else pattern
                        others = tuple(other for other in group if other != itself)
                        others_by_offset |= {one.offset: others for one in row}
        query.wanted = [
            one._replace(term=one.term._replace(synonyms=others_by_offset.get(one.offset, ())))
            for one in query.wanted
        ]


def _uncut(clauses: Sequence[Clause], offset: int) -> Wanted | None:
    """Return the term for a phrase, or for the operands of `-`, `OR` or `intitle:`."""
    found = [(pattern, clause) for clause in clauses if (pattern := pattern_of(clause.folded))]
    if not found:
        return None
    in_title = tuple(pattern for pattern, clause in found if clause.in_title)
    term = Term(tuple(pattern for pattern, _ in found), (), in_title, clauses[0].negated)
    text = " OR ".join(clause.folded.strip() for _, clause in found)
    binds = all(clause.quoted or clause.in_title for _, clause in found)
    return Wanted(term, text, text, offset, binds=binds)
