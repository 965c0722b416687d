"""The stored fields of the pages that are shown."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from indexer.analysis.folding import fold_for_matching
from indexer.analysis.masking import mask
from indexer.index.segments import Outdated
from indexer.search.reader.view import View
from indexer.search.types import PageLink
from indexer.store.copy import numbers, run

SNIPPET_CHARACTERS = 200_000
"""A snippet is sought in this much of the start of a page."""


class StoredPage(NamedTuple):
    """Personal details are masked."""

    id: int
    url: str
    title: str
    folded_title: str
    text: str
    folded_text: str
    published: date | None
    file_type: str
    noarchive: bool


def load_stored(view: View, slots: Sequence[int], *, with_text: bool) -> list[StoredPage]:
    """They are cached by their entries' ids, negated for those without text."""
    entries = view.snapshot.entry_ids.take(np.asarray(slots, np.intp)).tolist()
    sign = 1 if with_text else -1
    cached = [view.lasting.get(sign * entry) for entry in entries]
    if all(cached):
        return cached
    pages = dict(zip(entries, cached, strict=True))
    missing = [entry for entry, page in pages.items() if page is None]
    rows = run(
        view.conn(),
        """SELECT entry, title,
                  CASE WHEN octet_length(text) <= %(length)s THEN text
                       ELSE substr(text, 1, %(length)s) END,
                  url_id, url, published, file_type, noarchive
           FROM page_entries WHERE entry = ANY(%(entries)s)""",
        entries=numbers(missing),
        length=SNIPPET_CHARACTERS if with_text else 0,
    )
    if len(rows) < len(missing):
        raise Outdated
    for entry, raw_title, raw_text, page_id, url, *fields in rows:
        title, text = mask(raw_title), mask(raw_text)
        folded = fold_for_matching(title + text)
        texts = title, folded[: len(title)], text, folded[len(title) :]
        page = StoredPage(page_id, url, *texts, *fields)
        pages[entry] = view.lasting.put(sign * entry, page, 4 * len(folded) + 700)
    return [pages[entry] for entry in entries]


def page_links(view: View, slots: Sequence[int]) -> list[PageLink]:
    pages = load_stored(view, slots, with_text=False) if slots else []
    return [PageLink(page.id, page.url, page.title) for page in pages]
