"""Service cards: the operator's own answers, shown above the results for their trigger words."""

import re
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple, Self

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.base.urls import MAX_URL_CHARS, parse_url
from indexer.ledger.policy import Policy
from indexer.ledger.restrictions import Audience
from indexer.store.sql import run

MAX_TITLE_LENGTH = 60
MAX_DESCRIPTION_LENGTH = 200
MAX_TRIGGERS = 50
MAX_TRIGGER_LENGTH = 40

_BETWEEN_TRIGGERS = re.compile(r"[,，、;；\r\n]|(?<=[一-鿿])\s+(?=[一-鿿])")


class Card(NamedTuple):
    """A row of `cards`."""

    id: int | None  # None until it is saved
    title: str
    url: str
    description: str
    triggers: list[str]
    first_day: date | None = None
    last_day: date | None = None
    site_id: int | None = None

    @classmethod
    def parse(cls, typed: Mapping[str, str], card_id: int | None, site_id: int | None) -> Self:
        """Check the fields as a person typed them."""
        title, description = (" ".join(typed.get(n, "").split()) for n in ("title", "description"))
        if not 0 < len(title) <= MAX_TITLE_LENGTH:
            raise ZhusouError("Give a title of up to %(most)s characters.", most=MAX_TITLE_LENGTH)
        if len(description) > MAX_DESCRIPTION_LENGTH:
            raise ZhusouError(
                "The line of text may have %(most)s characters.", most=MAX_DESCRIPTION_LENGTH
            )
        first, last = _day(typed.get("first_day", "")), _day(typed.get("last_day", ""))
        if first and last and first > last:
            raise ZhusouError("The range of dates ends before it starts.")
        url, triggers = _url(typed.get("url", "")), _triggers(typed.get("triggers", ""))
        return cls(card_id, title, url, description, triggers, first, last, site_id)

    def is_current(self, today: date) -> bool:
        return (self.first_day or today) <= today <= (self.last_day or today)

    def audience(self, policy: Policy) -> Audience:
        """It is as hidden as the page that it leads to, and as the site that it belongs to."""
        url = parse_url(self.url)
        if policy.takedowns.covers(url):
            return Audience.NOBODY
        owner, covering = policy.scope.sites.get(self.site_id or 0), policy.scope.site_of(url)
        if owner and not policy.is_public(owner):
            return Audience.INSIDERS
        return policy.audience(url, covering.id if covering else None)


def load_cards(conn: Connection) -> list[Card]:
    rows = run(conn, f"SELECT {', '.join(Card._fields)} FROM cards ORDER BY id")
    return [Card(*row) for row in rows]


def save_card(conn: Connection, card: Card) -> None:
    """Add a card, or replace the one with its id."""
    if card.id is not None:
        remove_card(conn, card.id)
    elif any(card == other._replace(id=None) for other in load_cards(conn)):
        raise ZhusouError("There is such a card already.")
    run(
        conn,
        f"""INSERT INTO cards ({", ".join(Card._fields)}) VALUES (
                coalesce(%(id)s, nextval('cards_id_seq')), %(title)s, %(url)s, %(description)s,
                %(triggers)s, %(first_day)s, %(last_day)s, %(site_id)s)""",
        **card._asdict(),
    )


def remove_card(conn: Connection, card_id: int) -> None:
    if not run(conn, "DELETE FROM cards WHERE id = %(id)s RETURNING id", id=card_id):
        raise ZhusouError("This card has been removed.")


def _url(typed: str) -> str:
    """A portal may need its fragment and its parameters just as they were typed."""
    normalised, text = parse_url(typed), typed.strip()
    if len(text) > MAX_URL_CHARS:
        raise ZhusouError("An address may have %(limit)s characters at most.", limit=MAX_URL_CHARS)
    if re.fullmatch(r"https?://[^\s/\\]\S*", text, re.IGNORECASE):
        return text
    return normalised + "".join(text.partition("#")[1:])


def _triggers(typed: str) -> list[str]:
    found = (" ".join(each.split()) for each in _BETWEEN_TRIGGERS.split(typed))
    triggers = [*dict.fromkeys(filter(None, found))]
    is_fit = all(len(one) <= MAX_TRIGGER_LENGTH and re.search(r"[^\W_]", one) for one in triggers)
    if not (is_fit and 0 < len(triggers) <= MAX_TRIGGERS):
        raise ZhusouError(
            "Give 1 to %(most)s trigger words, each of up to %(length)s characters.",
            most=MAX_TRIGGERS,
            length=MAX_TRIGGER_LENGTH,
        )
    return triggers


def _day(typed: str) -> date | None:
    try:
        return date.fromisoformat(typed.strip()) if typed.strip() else None
    except ValueError:
        raise ZhusouError("%(name)s must be a date, such as 2026-05-01.", name=typed[:40]) from None
