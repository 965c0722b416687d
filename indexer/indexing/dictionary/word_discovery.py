"""Propose words that the pages use and the dictionary lacks.

A string is likely a word if its parts stand together far more often than chance would have it
(mutual information), and if what comes before and after it varies (branching entropy).
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import rjieba

from indexer.analysis.folding import fold
from indexer.analysis.tokenizer import HAN_RUN, segmenter_for
from indexer.store.database import Database
from indexer.store.settings import load_settings
from indexer.store.sql import run

SAMPLE_PAGES = 1500
SAMPLE_CHARACTERS = 1000  # of each page
MIN_COUNT = 4
MIN_PAGES = 2
MAX_LENGTH = 6

_MIN_INFORMATION = 3.0
_MIN_ENTROPY = 1.0
_EDGE = " "
_FUNCTION_TAGS = {"c", "d", "f", "m", "p", "r", "u", "y"}  # jieba's parts of speech


class Proposal(NamedTuple):
    word: str
    pages: int
    count: int  # type: ignore[assignment]


def _entropy(neighbours: Counter[str]) -> float:
    """Each edge of a sentence counts as a neighbour unlike any other."""
    total = neighbours.total()
    return sum(
        count / total * math.log(total / (1 if token == _EDGE else count))
        for token, count in neighbours.items()
    )


def _has_firm_ends(parts: tuple[str, ...]) -> bool:
    """Rule out phrases such as 情况下 and 将会, which start or end with a function word."""
    return not any(rjieba.tag(part)[0][1] in _FUNCTION_TAGS for part in (parts[0], parts[-1]))


def propose_words(
    database: Database, limit: int = 50, site_ids: Collection[int] | None = None
) -> list[Proposal]:
    """Propose from the pages of these sites, or else of all."""
    with database.engine.connect() as conn:
        segmenter = segmenter_for(load_settings(conn))
        rows = run(
            conn,
            """SELECT title || ' ' || substr(text, 1, %(length)s) FROM page_entries
               WHERE url_id IN (
                   SELECT url_id FROM page_entries JOIN urls u ON u.id = url_id
                   WHERE %(sites)s::int[] IS NULL OR u.site_id = ANY(%(sites)s)
                   ORDER BY hashint4(url_id) LIMIT %(pages)s)""",
            sites=None if site_ids is None else list(site_ids),
            length=SAMPLE_CHARACTERS,
            pages=SAMPLE_PAGES,
        )
    pages = [segmenter.cut(f" {' '.join(HAN_RUN.findall(fold(text)))} ", False) for (text,) in rows]
    counts: Counter[tuple[str, ...]] = Counter()
    for tokens in pages:
        for size in (1, 2, 3):
            counts.update(zip(*(tokens[n:] for n in range(size)), strict=False))
    total, barred = sum(map(len, pages)), segmenter.stop_words | {_EDGE}

    def information(parts: tuple[str, ...]) -> float:
        chance = max(counts[parts[:n]] * counts[parts[n:]] for n in range(1, len(parts)))
        return math.log(counts[parts] * total / chance)

    cohesion = {
        parts: value
        for parts, count in counts.items()
        if count >= MIN_COUNT
        and len(parts) > 1
        and barred.isdisjoint(parts)
        and _has_firm_ends(parts)
        if len("".join(parts)) <= MAX_LENGTH and (value := information(parts)) >= _MIN_INFORMATION
    }
    sides: dict[tuple[str, ...], tuple[Counter[str], Counter[str], set[int]]]
    sides = defaultdict(lambda: (Counter(), Counter(), set()))
    openers = {parts[0] for parts in cohesion}
    for page, tokens in enumerate(pages):
        for at in [at for at, token in enumerate(tokens) if token in openers]:
            for end in (at + 2, at + 3):
                if end < len(tokens) and (parts := tuple(tokens[at:end])) in cohesion:
                    before, after, on_pages = sides[parts]
                    before[tokens[at - 1]] += 1
                    after[tokens[end]] += 1
                    on_pages.add(page)

    scored = [
        (cohesion[parts] * min(freedom, 3) * math.log(1 + len(on_pages)), parts, len(on_pages))
        for parts, (before, after, on_pages) in sides.items()
        if len(on_pages) >= MIN_PAGES
        and (freedom := min(_entropy(before), _entropy(after))) >= _MIN_ENTROPY
    ]
    best = sorted(scored, reverse=True)[:limit]
    return [Proposal("".join(parts), on_pages, counts[parts]) for _, parts, on_pages in best]
