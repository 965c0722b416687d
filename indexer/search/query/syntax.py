"""The syntax of a query: operators, quotes, `-` and `OR`."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from indexer.analysis.folding import fold
from indexer.search.query.ast import Filter

_OPERATORS = "site|intitle|inurl|filetype|after|before"
# A minus before one Latin letter is a command's option, as in `dpkg -i`.
_CLAUSE = re.compile(
    rf"""(?P<minus>(?<!\S)[-−](?![-−\s]|[a-z](?!\S)))?
         (?P<body>(?:(?P<operator>{_OPERATORS}):\ ?)?
           (?:["“”](?P<quoted>[^"“”]*)["“”]
             |(?P<bare>[^\s"“”]+?)(?=[\s"“”]|$|(?<![\x00-+\--:<-\x7f])(?:{_OPERATORS}):)))""",
    re.VERBOSE,
)
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?")


class Clause(NamedTuple):
    """Text to be searched for."""

    folded: str
    typed: str
    negated: bool
    quoted: bool
    in_title: bool


def _first_day(typed: str) -> str:
    if match := _DATE.fullmatch(typed):
        with suppress(ValueError):
            return str(date(*(int(part or 1) for part in match.groups())).toordinal())
    return ""


def _read(match: re.Match[str], typed: str) -> Clause | Filter:
    operator, negated, quoted = match["operator"], bool(match["minus"]), match["bare"] is None
    span = slice(*match.span("quoted" if quoted else "bare"))
    if operator not in (None, "intitle"):
        # An address keeps its traditional characters and its accents.
        value = unicodedata.normalize("NFKC", typed[span].encode(errors="replace").decode())
        value = value.lower().strip().rstrip(",;")
        if value := _first_day(value) if operator in ("after", "before") else value:
            return Filter(operator, value, negated, match[0])
        span = slice(*match.span("body"))
    return Clause(match.string[span], typed[span], negated, quoted, operator == "intitle")


def split_clauses(typed: str) -> tuple[list[list[Clause]], list[Filter]]:
    """Return the clauses, those that OR joins in one group, and the filters."""
    matches = [*_CLAUSE.finditer(fold(typed))]
    groups: list[list[Clause]] = []
    filters = []
    joins = follows_clause = False
    for n, match in enumerate(matches):
        is_or = match[0] == "or" and typed[match.start() : match.end()].isupper()
        has_sides = 0 < n < len(matches) - 1  # if not, OR is a word
        if (
            is_or
            and has_sides
            and not (joins or matches[n - 1]["minus"] or matches[n + 1]["minus"])
        ):
            joins = True
            continue
        part = _read(match, typed)
        if isinstance(part, Filter):
            filters.append(part)
        elif joins and follows_clause:
            groups[-1].append(part)
        else:
            groups.append([part])
        joins, follows_clause = False, isinstance(part, Clause)
    return groups, filters
