"""The abbreviations that were learnt from the site, as far as one visitor's pages bear them out."""

from collections.abc import Callable, Iterator
from itertools import islice

from indexer.analysis.abbreviations import Abbreviation
from indexer.search.query.synonyms import name_of

Says = Callable[[str], int]
"""Counts the visitor's pages that have a phrase."""

_SHORTEST_DISTINCT = 3  # a shorter one is found inside other words: 北大 in 东北大学
_MOST_CHECKED, _MOST_LISTED = 4, 500


def _is_borne_out(one: Abbreviation, says: Says) -> bool:
    if one.definition:
        return says(one.definition) > 0
    # Two characters that pages use may well mean something else, such as a person.
    return says(one.full) > 0 and (one.is_distinct or not says(one.short))


class Abbreviations:
    def __init__(self, lines: str) -> None:
        self._all = [Abbreviation(*line.split("\t")) for line in lines.split("\n") if line]
        self._by_name: dict[str, list[tuple[str, Abbreviation]]] = {}
        for one in self._all:
            self._by_name.setdefault(name_of(one.short), []).append((one.full, one))
            if one.definition and len(one.short) >= _SHORTEST_DISTINCT:
                self._by_name.setdefault(name_of(one.full), []).append((one.short, one))
        self.starts = frozenset(name[:2] for name in self._by_name)

    def synonyms(self, name: str, says: Says) -> list[str]:
        known = self._by_name.get(name, ())[:_MOST_CHECKED]
        return [text for text, one in known if _is_borne_out(one, says)]

    def holding(self, folded: str, says: Says) -> Iterator[Abbreviation]:
        found = (one for one in self._all if folded in one.short or folded in one.full)
        return (one for one in islice(found, _MOST_LISTED) if _is_borne_out(one, says))
