"""Put this year's notice above last year's, though its title was worded anew."""

import numpy as np

from indexer.extract.metadata.kinds import Listing, PageKind
from indexer.search import formula
from indexer.search.rank.scorer import Scorer
from indexer.search.reader.view import View
from indexer.search.results.collapse import Group

RESULTS_COMPARED = 5


def with_successor_first(view: View, scorer: Scorer, groups: list[Group]) -> list[Group]:
    """A notice gives way to a much later one of its site that has a word in its title too."""
    kinds, sources = view.columns.kinds, view.columns.sources
    if not groups or kinds.item(groups[0].slot) != PageKind.NOTICE:
        return groups
    best = groups[0]
    rivals = [
        group
        for group in groups[:RESULTS_COMPARED]
        if (kinds[group.slot], sources[group.slot]) == (PageKind.NOTICE, sources[best.slot])
        and group.score >= formula.SUCCESSOR_LEADS * best.score
    ]
    if len(rivals) < 2:
        return groups
    slots = np.array([group.slot for group in rivals])
    days = view.index.by_slot("edition_day", slots)
    titles = scorer.passages_of(slots.tolist(), "title")
    is_later = (days >= days[0] + formula.SUCCESSOR_DAYS) & (titles > 0)
    is_later &= view.index.by_slot("listing", slots) == Listing.NONE
    if not (days[0] and is_later.any()) or titles[0] >= formula.NAMED * scorer.full_title:
        return groups
    later = rivals[is_later.argmax()]
    scorer.inherited[later.slot] = scorer.inherited.get(later.slot, 0) + best.score - later.score
    return [later._replace(score=best.score), *(group for group in groups if group is not later)]
