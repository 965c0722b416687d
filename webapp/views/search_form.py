"""What a visitor asked for: the words in the box, and the choices of the menus and the form."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from urllib.parse import quote_plus, urlencode

from indexer.search.query.syntax import ALL_IN_TITLE, typed_filters, without_filters
from indexer.search.types import MAX_QUERY_BYTES, BadQuery
from webapp.core.parameters import Parameters
from webapp.ui.labels import KINDS, PERIODS

PASTED_LENGTH = 100

WORD_FILTERS = {"site": "site", "type": "filetype", "kind": "kind"}
OPERATORS = {name: [operator] for name, operator in WORD_FILTERS.items()}
OPERATORS |= {"time": ["after", "before"], "in": []}
"""For each filter, the operators that give it in the box."""
PARAMETERS = {name: [name] for name in OPERATORS} | {"time": ["time", "since", "until"]}

_OPERAND = re.compile(r"[^\s\"“”]{1,300}")
_QUOTES = re.compile('["“”]')


class SearchForm:
    """A filter is either typed or chosen. If it is both, the one that came last holds."""

    def __init__(self, given: Parameters) -> None:
        self.words = " ".join(filter(None, _clauses(given)))
        self.is_literal = given.flag("literal")  # and not to be corrected
        self.page = given.number("page", 1)
        self.choices = {"sort": given["sort"]} if given.get("sort") else {}
        is_retyped = given.flag("retyped")
        for name, parameters in PARAMETERS.items():
            chosen = {each: given[each].strip() for each in parameters if given.get(each)}
            if chosen and not (is_retyped and self.typed(name)):
                self.choices |= chosen
                self.words = without_filters(self.words, OPERATORS[name])
        query = self.query()
        self.is_cut = len(self.words) <= MAX_QUERY_BYTES < len(quote_plus(query))
        if self.is_cut:  # a pasted paragraph
            self.words = self.words[:PASTED_LENGTH]

    @property
    def is_empty(self) -> bool:
        """A site alone is where to search, and not yet a search."""
        return not self.words and self.choices.keys() <= {"site", "sort", "in"}

    def typed(self, name: str) -> list[str]:
        """The values that the box gives a filter."""
        return typed_filters(self.words, OPERATORS[name])

    def has(self, name: str) -> bool:
        return any(each in self.choices for each in PARAMETERS[name]) or bool(self.typed(name))

    @property
    def is_filtered(self) -> bool:
        return any(map(self.has, PARAMETERS))

    def query(self, without: str = "") -> str:
        """All of it in the query syntax, perhaps but for one filter."""
        words = without_filters(self.words, OPERATORS[without]) if without else self.words
        return self.operators(without) + words

    def operators(self, without: str = "") -> str:
        """The choices in the query syntax. They go first, where no open quote takes them."""
        return "".join(f"{clause} " for name, clause in self._filters() if name != without)

    def parameters(self) -> dict[str, str]:
        """What leads back to this very page of results."""
        page = {"page": str(self.page)} if self.page > 1 else {}
        return {"q": self.words} | self.choices | page

    def link(self, **changes: object) -> str:
        """A link to the first page with some parameters changed; an empty one is left out."""
        parameters = {"q": self.words} | self.choices | changes
        return "?" + "&".join(
            [_encoded(name, value) for name, value in parameters.items() if value]
        )

    def choosing(self, name: str, value: str) -> str:
        """A link that gives a filter this value alone, whatever was typed or chosen."""
        words = without_filters(self.words, OPERATORS[name])
        if name == "site" and value and not words:
            return self.link(q=f"site:{value}", site="")
        return self.link(q=words, **dict.fromkeys(PARAMETERS[name], "") | {name: value})

    def unfiltered(self) -> str:
        words = without_filters(self.words, [each for some in OPERATORS.values() for each in some])
        return self.link(q=words, **{each: "" for some in PARAMETERS.values() for each in some})

    def _filters(self) -> Iterator[tuple[str, str]]:
        self._one_of("kind", *KINDS)
        for name, operator in WORD_FILTERS.items():
            if operand := self.choices.get(name):
                if not _OPERAND.fullmatch(operand):
                    raise BadQuery("%(name)s must be one word.", name=name)
                yield name, f"{operator}:{operand}"
        if period := self._one_of("time", *PERIODS):
            start = datetime.now(UTC).astimezone() - timedelta(days=PERIODS[period][0])
            yield "time", f"after:{start:%Y-%m-%d}"
        first, last = self._day("since"), self._day("until")
        if first and last and first > last:
            raise BadQuery("The range of dates ends before it starts.")
        if first:
            yield "time", f"after:{first}"
        if last and last < date.max:
            yield "time", f"before:{last + timedelta(days=1)}"
        if self._one_of("in", "title"):
            yield "in", ALL_IN_TITLE

    def _one_of(self, name: str, *values: str) -> str:
        if (value := self.choices.get(name, "")) and value not in values:
            raise BadQuery(
                "%(name)s must be one of %(values)s.", name=name, values=", ".join(values)
            )
        return value

    def _day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(self.choices[name]) if self.choices.get(name) else None
        except ValueError:
            raise BadQuery("%(name)s must be a date, such as 2026-05-01.", name=name) from None


@lru_cache(1024)  # a page has dozens of links, each with the same words
def _encoded(name: str, value: object) -> str:
    return urlencode({name: value})


def _clauses(given: Parameters) -> Iterator[str]:
    """The box's words, and the advanced form's fields as one would type them."""
    phrase, either, excluded = (
        _QUOTES.sub(" ", given.get(name, "")).split() for name in ("phrase", "any", "without")
    )
    yield f'"{" ".join(phrase)}"' if phrase else ""
    yield " OR ".join(map(_literal, either))
    yield from (f"-{_literal(word)}" for word in excluded)
    yield given.get("q", "").strip()


def _literal(word: str) -> str:
    return word if word.isalnum() and word != "OR" and len(word.encode()) > 1 else f'"{word}"'
