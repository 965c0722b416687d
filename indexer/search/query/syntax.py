"""The syntax of a query: operators, quotes, `-` and `OR`."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from itertools import groupby
from typing import NamedTuple

from indexer.analysis.folding import fold
from indexer.extract.metadata.kinds import KINDS_BY_NAME
from indexer.search.query.ast import Filter
from indexer.search.types import BadQuery

MAX_OPERANDS = 32
ALTERNATIVE_FILTERS = ("site", "filetype", "kind")
"""Several of one of these kinds are alternatives."""
ALL_IN_TITLE = "allintitle:"
"""Anywhere in a query, it makes all of its words count only in titles."""

_OPERATORS = "site|intitle|inurl|filetype|kind|after|before"
# A minus before one Latin letter is a command's option, as in `dpkg -i`.
_CLAUSE = re.compile(
    rf"""(?P<minus>(?<!\S)[-−](?![-−\s]|[a-z](?!\S)))?
         (?P<body>(?:(?P<operator>{_OPERATORS}):\ ?)?
           (?:["“”](?P<quoted>[^"“”]*)["“”]
             |(?P<bare>[^\s"“”]+?)(?=[\s"“”]|$|(?<![\x00-+\--:<-\x7f])(?:{_OPERATORS}):)))""",
    re.VERBOSE,
)
_SYNTAX = re.compile(r'["“”:]|(?<!\S)[-−]|\bor\b')
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?")


class Words(NamedTuple):
    """Text with no syntax in it, which is to be cut into words."""

    folded: str
    typed: str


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
        if operator in ("after", "before"):
            value = _first_day(value)
        elif operator == "kind" and (value not in KINDS_BY_NAME or " " in match[0]):
            value = ""  # such as "kind: Service", from a manifest
        if value:
            return Filter(operator, value, negated, match[0])
        span = slice(*match.span("body"))
    return Clause(match.string[span], typed[span], negated, quoted, operator == "intitle")


def _check_joinable(left: Clause | Filter, right: Clause | Filter) -> None:
    kinds = {part.operator if isinstance(part, Filter) else "" for part in (left, right)}
    if len(kinds) > 1 or not kinds <= {"", *ALTERNATIVE_FILTERS}:
        raise BadQuery("OR joins words, phrases, sites or file types, but only to their like")


def _is_plain(group: list[Clause]) -> bool:
    return len(group) == 1 and not (group[0].negated or group[0].quoted or group[0].in_title)


def split_clauses(typed: str) -> tuple[list[list[Clause] | Words], list[Filter]]:
    """Return the parts to search for, and the filters. Clauses that OR joins are one group."""
    folded = fold(typed)
    if not _SYNTAX.search(folded):
        return [Words(folded, typed)], []
    matches = [*_CLAUSE.finditer(folded)]
    groups: list[list[Clause]] = []
    filters = []
    last: Clause | Filter | None = None
    joins = False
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
        if joins and last:
            _check_joinable(last, part)
        if isinstance(part, Filter):
            filters.append(part)
        elif joins:
            groups[-1].append(part)
        else:
            groups.append([part])
        joins, last = False, part
    operands = {clause for group in groups if not _is_plain(group) for clause in group}
    if len(operands) + len(set(filters)) > MAX_OPERANDS:
        raise BadQuery("a query may have %(most)s phrases, operands and filters", most=MAX_OPERANDS)
    parts: list[list[Clause] | Words] = []
    for is_plain, some in groupby(groups, _is_plain):
        if is_plain:
            foldeds, typeds = zip(*((one.folded, one.typed) for [one] in some), strict=True)
            parts.append(Words(" ".join(foldeds), " ".join(typeds)))
        else:
            parts += (list(dict.fromkeys(group)) for group in some)
    return parts, list(dict.fromkeys(filters))


def typed_filters(typed: str, operators: Collection[str]) -> list[str]:
    """Return the values that a query gives these operators, but for those that it excludes."""
    return [one.value for _, one in _filters_of(typed, operators)]


def without_filters(typed: str, operators: Collection[str]) -> str:
    """Return a query as it was typed, but for those filters and the ORs that join them."""
    for match, _ in reversed([*_filters_of(typed, operators)]):
        before, after = typed[: match.start()].rstrip(), typed[match.end() :].lstrip()
        typed = f"{before.removesuffix(' OR')} {after.removeprefix('OR ')}".strip()
    return typed


def _filters_of(typed: str, operators: Collection[str]) -> Iterator[tuple[re.Match[str], Filter]]:
    folded = fold(typed)
    for match in _CLAUSE.finditer(folded) if ":" in folded else ():
        is_wanted = match["operator"] in operators and not match["minus"]
        if is_wanted and isinstance(one := _read(match, typed), Filter):
            yield match, one
