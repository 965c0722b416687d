"""What the pages say that one visitor may see. No help is offered unless they bear it out."""

from functools import cached_property

from indexer.analysis.folding import fold
from indexer.base.arrays import Array
from indexer.search.match.conjunction import Matches, count_pages, find_matches
from indexer.search.match.filters import allowed
from indexer.search.query.ast import Query, Term, pattern_of
from indexer.search.query.synonyms import Learnt
from indexer.search.rank.scorer import best_slots
from indexer.search.reader.view import View
from indexer.search.suggest.dictionary import word_list
from indexer.search.types import BadQuery

PAGES_READ = 10
CHARACTERS_READ = 20_000  # of each page


def parse_for(view: View, typed: str, insider: bool) -> Query:
    """Parse a query, with the abbreviations that this visitor's pages bear out."""
    if view.settings["words.abbreviations"] != "on":
        return view.parser.parse(typed)
    known = word_list(view).abbreviations
    learnt = Learnt(known.starts, lambda name: known.synonyms(name, Evidence(view, insider).says))
    return view.parser.parse(typed, learnt)


class Evidence:
    def __init__(self, view: View, insider: bool, filters: str = "") -> None:
        """`filters` is query syntax that narrows the pages further."""
        self.view, self._insider, self._filters = view, insider, filters
        self._counts: dict[str, int] = {}

    @cached_property
    def _mask(self) -> Array | None:
        filters = self.view.parser.parse(self._filters).filters if self._filters else []
        return allowed(self.view, filters, self._insider)

    def says(self, folded: str) -> int:
        """Count the pages whose own text has these words in a row."""
        if (count := self._counts.get(folded)) is None:
            phrase = Term((pattern := pattern_of(folded),), own_text=True)
            count = count_pages(self.view, [phrase], self._mask) if pattern else 0
            self._counts[folded] = count
        return count

    def _matches(self, typed: str) -> Matches:
        try:
            query = parse_for(self.view, self._filters + typed, self._insider)
        except BadQuery:
            query = Query()
        return find_matches(self.view, query, self._insider)

    def finds(self, typed: str) -> int:
        """Count the results of a query."""
        return len(self._matches(typed).slots)

    def texts(self, typed: str) -> list[str]:
        """Return the folded text of a query's best pages, with personal details masked."""
        best = best_slots(self.view, self._matches(typed), PAGES_READ)
        return [fold(self.view.mapped.text(slot, CHARACTERS_READ)) for slot in best]
