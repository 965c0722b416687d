"""Parse what a person typed into terms, exclusions and filters."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from indexer.text.folding import INVISIBLE, fold, fold_for_matching
from indexer.text.words import HAN_RUN, LATIN_WORD, MAX_UNIT_LENGTH, Cutter, latin_term, latin_units

Pattern = tuple[str, ...]
"""Han runs and Latin units that stand in a row, with at most punctuation between them."""

_WORD = re.compile(f"({HAN_RUN.pattern})|{LATIN_WORD.pattern}")
_OPERATORS = "site|intitle|inurl|filetype|after|before"
_CLAUSE = re.compile(
    rf"""(?P<minus>(?<!\S)[-−](?![-−\s]))?
         (?:(?P<operator>{_OPERATORS}):\ ?)?
         (?:["“”](?P<quoted>[^"“”]*)["“”]
           |(?P<bare>[^\s"“”]+?)(?=[\s"“”]|$|(?<![\x00-\x7f])(?:{_OPERATORS}):))""",
    re.VERBOSE,
)
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?")
_JOINERS = ("-", "_")
_LONGEST_SYNONYM = 6  # words


class Term(NamedTuple):
    """What a page must hold. It is met by any of its patterns."""

    patterns: tuple[Pattern, ...]
    synonyms: tuple[Pattern, ...] = ()
    in_title: bool = False
    own_text: bool = False  # anchors do not meet it


class Wanted(NamedTuple):
    term: Term
    text: str  # as typed, folded
    word: str  # as the index lists it
    offset: int  # units before it in the query, stop words included
    is_word: bool = False  # and not a phrase or an operand
    binds: bool = False  # partial matches must hold it too


class Filter(NamedTuple):
    operator: str
    value: str  # a date is its ordinal
    negated: bool
    text: str


@dataclass
class Query:
    wanted: list[Wanted] = field(default_factory=list)
    excluded: list[Wanted] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)


def query_key(query: str) -> str:
    """Return the spelling under which a query is logged, clicked and pinned."""
    return " ".join(fold(INVISIBLE.sub("", query)).replace("\0", " ").split())


def pattern_of(folded: str) -> Pattern:
    pieces: list[str] = []
    for han, latin in _WORD.findall(folded):
        pieces += [fold_for_matching(han)] if han else latin_units(latin)
    return tuple(pieces)


def is_han(piece: str) -> bool:
    return HAN_RUN.match(piece) is not None


def unit_count(pattern: Pattern) -> int:
    return sum([len(piece) if is_han(piece) else 1 for piece in pattern])


def _first_day(typed: str) -> date | None:
    if match := _DATE.fullmatch(typed):
        with suppress(ValueError):
            return date(*(int(part or 1) for part in match.groups()))
    return None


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
    def __init__(self, cutter: Cutter, synonyms: Iterable[str] = ()) -> None:
        self._cutter = cutter
        self._synonyms: dict[str, tuple[Pattern, ...]] = {}
        for line in synonyms:
            group = [pattern for member in line.split(",") if (pattern := pattern_of(fold(member)))]
            for pattern in group:
                known = self._synonyms.get(name := "".join(pattern), ())
                self._synonyms[name] = tuple(dict.fromkeys([*known, *group]))

    def parse(self, typed: str) -> Query:
        typed = INVISIBLE.sub("", typed)
        folded = fold(typed)
        query = Query()
        plain: list[tuple[Wanted, bool]] = []  # each with whether it is a stop word
        clauses = [*_CLAUSE.finditer(folded)]
        has_han = HAN_RUN.search(folded) is not None
        offset = 0
        for group in _join_alternatives(clauses, typed):
            operands = [clause for clause in group if not self._add_filter(query, clause)]
            if not operands:
                continue
            first = operands[0]
            is_whole = first["minus"] or first["operator"] == "intitle" or first["bare"] is None
            if len(operands) == 1 and not is_whole:
                words = self._words(first[0], typed[first.start() : first.end()], has_han)
                for word in words:
                    wanted = Wanted(Term(word.patterns), word.text, word.listed, offset, True)
                    plain.append((wanted, word.is_stop))
                    offset += unit_count(word.pattern)
            elif whole := _uncut(operands, offset):
                if first["minus"]:
                    query.excluded.append(whole)
                else:
                    plain.append((whole, False))
                    offset += unit_count(whole.term.patterns[0])
        query.wanted = [w for w, is_stop in plain if not is_stop] or [w for w, _ in plain]
        if self._synonyms:
            self._add_synonyms(query.wanted)
        return query

    def terms_of(self, text: str) -> list[str]:
        """Return the words that a text is indexed under. No syntax applies."""
        words = self._words(fold(text), text, has_han=False)
        return [word.listed for word in words if word.text not in self._cutter.stop_words]

    @staticmethod
    def _add_filter(query: Query, clause: re.Match[str]) -> bool:
        operator, value = clause["operator"], (clause["bare"] or clause["quoted"] or "").strip()
        if operator in ("after", "before"):
            day = _first_day(value)
            value = str(day.toordinal()) if day else ""
        if operator in (None, "intitle") or not value:
            return False
        query.filters.append(Filter(operator, value, bool(clause["minus"]), clause[0]))
        return True

    def _words(self, folded: str, typed: str, has_han: bool) -> list[_Word]:
        stop_words, words = self._cutter.stop_words, []
        for match in _WORD.finditer(folded):
            if han := match[1]:
                cut = self._cutter.cut(han)
                words += [_Word(w, (fold_for_matching(w),), w in stop_words) for w in cut]
                continue
            # IT部门, vitamin A and PD1728_A_1 hold no stop word.
            start, end = match.span()
            is_joined = folded[start - 1 : start] in _JOINERS or folded[end : end + 1] in _JOINERS
            is_name = has_han or is_joined or typed[start:end].isupper()
            words.append(
                _Word(match[0], latin_units(match[0]), match[0] in stop_words and not is_name)
            )
        return words

    def _add_synonyms(self, wanted: list[Wanted]) -> None:
        """Let a synonym of several words in a row meet each of them. The longest row wins."""
        start = 0
        while start < len(wanted):
            end = start + 1
            for stop in range(min(start + _LONGEST_SYNONYM, len(wanted)), start, -1):
                row = wanted[start:stop]
                pattern = tuple(piece for one in row for piece in one.term.patterns[0])
                group = self._synonyms.get(name := "".join(pattern))
                if group and all(one.is_word for one in row):
                    itself = (name,) if is_han(name) else pattern
                    others = tuple(other for other in group if other != itself)
                    wanted[start:stop] = [
                        w._replace(term=w.term._replace(synonyms=others)) for w in row
                    ]
                    end = stop
                    break
            start = end


def _join_alternatives(clauses: Sequence[re.Match[str]], typed: str) -> list[list[re.Match[str]]]:
    """Group the clauses that OR joins. An OR with no clause on one side is a word."""
    groups: list[list[re.Match[str]]] = []
    joins = False
    for n, clause in enumerate(clauses):
        is_or = clause[0] == "or" and typed[clause.start() : clause.end()].isupper()
        has_sides = 0 < n < len(clauses) - 1 and not (
            clauses[n - 1]["minus"] or clauses[n + 1]["minus"]
        )
        if is_or and has_sides and not joins:
            joins = True
        elif joins:
            groups[-1].append(clause)
            joins = False
        else:
            groups.append([clause])
    return groups


def _uncut(clauses: Sequence[re.Match[str]], offset: int) -> Wanted | None:
    """Return the term for a phrase, or for the operands of `-`, `OR` or `intitle:`."""
    texts = [(clause["bare"] or clause["quoted"] or "").strip() for clause in clauses]
    patterns = tuple(pattern for text in texts if (pattern := pattern_of(text)))
    if not patterns:
        return None
    in_title = all(clause["operator"] == "intitle" for clause in clauses)
    term = Term(patterns, (), in_title, own_text=bool(clauses[0]["minus"]))
    text = " OR ".join(texts)
    return Wanted(
        term, text, text, offset, binds=in_title or all(c["bare"] is None for c in clauses)
    )
