"""Propose synonyms from the searches that visitors gave up on, typed anew, and then clicked on."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.search.query.parser import Parser
from indexer.search.types import BadQuery
from indexer.store.settings import load_settings
from indexer.store.sql import run

MIN_VISITORS = 2
CLICKS_READ = 20_000

_LONGEST_CHANGE = 3  # words
_RETYPED = """
    WITH latest AS (SELECT * FROM clicks ORDER BY at DESC LIMIT %(clicks)s),
         searches AS (
             SELECT visitor, query, at,
                    lag(query) OVER own AS earlier, lag(at) OVER own AS earlier_at
             FROM queries WHERE at > (SELECT min(at) FROM latest) - interval '10 minutes'
                            AND visitor IN (SELECT visitor FROM latest)
             WINDOW own AS (PARTITION BY visitor ORDER BY at, id))
    SELECT DISTINCT s.earlier, s.query, s.visitor, u.site_id
    FROM searches s JOIN latest c USING (visitor, query) JOIN urls u ON u.id = c.page_id
    WHERE s.earlier <> s.query AND s.at - s.earlier_at < interval '2 minutes'
      AND c.at BETWEEN s.at - interval '5 seconds' AND s.at + interval '5 minutes'
      AND NOT EXISTS (SELECT FROM latest k WHERE k.visitor = s.visitor AND k.query = s.earlier)"""
"""Searches are logged a moment late, so a quick click may seem to come first."""


class ProposedSynonym(NamedTuple):
    typed: str
    meant: str
    visitors: int

    @property
    def line(self) -> str:
        return f"{self.typed} => {self.meant}"


def _change(parser: Parser, earlier: str, later: str) -> tuple[str, str] | None:
    """Return the words that were replaced and their replacement, unless one finds the other."""
    before, after = parser.parse(earlier).wanted, parser.parse(later).wanted
    shared = {one.text for one in before} & {one.text for one in after}
    old, new = ([one for one in some if one.text not in shared] for some in (before, after))
    if not all(0 < len(some) <= _LONGEST_CHANGE for some in (old, new)):
        return None
    if not all(one.is_word and one.text.isalnum() and not one.text.isdigit() for one in old + new):
        return None
    typed, meant = (
        "".join(one.text + " " * one.text.isascii() for one in some).strip() for some in (old, new)
    )
    is_known = meant in map(str.lower, old[0].term.synonym_texts)
    return None if is_known or typed in meant or meant in typed else (typed, meant)


def propose_synonyms(
    conn: Connection, site_ids: Collection[int] | None = None, limit: int = 30
) -> list[ProposedSynonym]:
    """With `site_ids`, count only the clicks on those sites."""
    parser = Parser.of(load_settings(conn))
    visitors = defaultdict(set)
    for row in run(conn, _RETYPED, clicks=CLICKS_READ):
        with suppress(BadQuery):
            is_counted = site_ids is None or row.site_id in site_ids
            if is_counted and (change := _change(parser, row.earlier, row.query)):
                visitors[change].add(row.visitor)
    proposals = [
        ProposedSynonym(*change, len(some))
        for change, some in visitors.items()
        if len(some) >= MIN_VISITORS
    ]
    return sorted(proposals, key=lambda one: (-one.visitors, one))[:limit]
