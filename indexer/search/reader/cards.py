"""Which service cards a query brings."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from indexer.analysis.folding import fold
from indexer.ledger.cards import Card
from indexer.ledger.policy import Policy
from indexer.ledger.restrictions import Audience
from indexer.search.query.ast import is_han, pattern_of
from indexer.search.query.syntax import Words, split_clauses
from indexer.search.types import ServiceCard

MAX_CARDS = 3


class _Trigger(NamedTuple):
    units: list[str]
    order: int
    card: Card
    audience: Audience


class CardIndex:
    """Triggers by their first unit, so a query costs one look-up for each of its own."""

    def __init__(self, cards: Iterable[Card], policy: Policy) -> None:
        self._triggers: dict[str, list[_Trigger]] = {}
        for order, card in enumerate(cards):
            audience = card.audience(policy)
            for units in filter(None, (_units(fold(each)) for each in card.triggers)):
                trigger = _Trigger(units, order, card, audience)
                self._triggers.setdefault(units[0], []).append(trigger)

    def matching(self, query: str, insider: bool) -> list[ServiceCard]:
        """Return the cards whose triggers the query holds, the longest trigger first."""
        if not self._triggers:
            return []
        units = _units(_wanted_text(query))
        met = [
            trigger
            for at, unit in enumerate(units)
            for trigger in self._triggers.get(unit, ())
            if units[at : at + len(trigger.units)] == trigger.units
        ]
        if not met:
            return []
        today = datetime.now(UTC).astimezone().date()
        widest = Audience.INSIDERS if insider else Audience.EVERYONE
        met.sort(key=lambda trigger: (-len(trigger.units), trigger.order))
        shown = dict.fromkeys(
            ServiceCard(card.title, card.url, card.description)
            for _, _, card, audience in met
            if audience <= widest and card.is_current(today)
        )
        return [*shown][:MAX_CARDS]


def _wanted_text(query: str) -> str:
    """Filters and excluded words trigger nothing."""
    texts = []
    for part in split_clauses(query)[0]:
        if isinstance(part, Words):
            texts.append(part.folded)
        else:
            texts += [clause.folded for clause in part if not clause.negated]
    return " ".join(texts)


def _units(folded: str) -> list[str]:
    """Han characters and whole Latin words: `it` is not in `suite`."""
    return [unit for piece in pattern_of(folded) for unit in (piece if is_han(piece) else [piece])]
