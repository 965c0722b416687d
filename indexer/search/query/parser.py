"""Turn what a person typed into a query, with the operator's word lists."""

from collections.abc import Iterable, Sequence

from indexer.analysis.folding import INVISIBLE, fold
from indexer.analysis.spelling_out import spell_out
from indexer.analysis.tokenizer import HAN_RUN, Segmenter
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
from indexer.search.query.numbers import number_stretches
from indexer.search.query.syntax import Clause, Words, split_clauses
from indexer.search.query.variants import MAX_STRETCHES, Stretch, respelt
from indexer.search.query.words import Word, cut_words, join_words, overlapping

_LONGEST_SYNONYM = 6  # words
_LONGEST_IDIOM = 3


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
        """Raise BadQuery if its syntax asks for what cannot be done."""
        typed = spell_out(INVISIBLE.sub("", typed))
        parts, filters = split_clauses(typed)
        has_han = not typed.isascii() and HAN_RUN.search(typed) is not None
        every: list[Wanted] = []  # with the stop words
        wanted, excluded, offset = [], [], 0
        for part in parts:
            if isinstance(part, Words):
                words = cut_words(self._segmenter, part.folded, part.typed, has_han)
                terms = self._terms(words, part.folded)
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
            query.idiom = Wanted(Term((pattern_of(text),)), text, text, 0)
        if self._synonyms:
            self._add_synonyms(every, query)
        for some in (query.wanted, query.excluded):  # until the matcher reads variants
            for n, one in enumerate(some):
                if one.term.variants:
                    term = one.term._replace(synonyms=one.term.synonyms + one.term.variants)
                    some[n] = one._replace(term=term)
        return query

    def terms_of(self, text: str) -> list[str]:
        """Return the words that a text is indexed under. No syntax applies."""
        text = spell_out(text)
        words = cut_words(self._segmenter, fold(text), text, has_han=False)
        return [word.listed for word in words if word.text not in self._segmenter.stop_words]

    def _stretches(self, folded: str) -> list[Stretch]:
        found = number_stretches(folded)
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


def _patterns(pattern: Pattern) -> tuple[Pattern, ...]:
    """A dot after letters may be left out: Fig.3 finds Fig. 3, though 1.5 never finds 1, 5."""
    if "." not in pattern[1:]:
        return (pattern,)
    pairs = zip(("", *pattern), pattern, strict=False)
    undotted = tuple(unit for last, unit in pairs if unit != "." or not last.isalpha())
    return tuple(dict.fromkeys([pattern, undotted]))


def _unlike(patterns: Sequence[Pattern], variants: Iterable[Pattern]) -> tuple[Pattern, ...]:
    """Leave out the variants that hold the text as it was typed, as they find nothing more."""

    def spaced(pattern: Pattern) -> str:
        units = (" ".join(piece) if is_han(piece) else piece for piece in pattern)
        return f" {' '.join(unit for unit in units if unit not in GUARDS)} "

    typed = spaced(patterns[0])
    return tuple(one for one in dict.fromkeys(variants) if typed not in spaced(one))
