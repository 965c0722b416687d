"""Turn labelled pages into postings and entries. This is the costly part, and it takes no lock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.analysis.analyzer import analyse
from indexer.analysis.fields import ASIDE, SHOWN
from indexer.analysis.token_table import TokenTable
from indexer.base.arrays import Array
from indexer.base.urls import authority_of
from indexer.extract.metadata.editions import edition_of
from indexer.extract.metadata.kinds import PageKind, is_home_page, listing_of, page_kind
from indexer.index import inverter
from indexer.index.layout import pack_layouts
from indexer.index.postings import Postings, concatenate
from indexer.index.segments import ENTRY, EntryKind
from indexer.indexing.batch.pending import PendingPage
from indexer.indexing.dedup.minhash import Sketch, likeness_postings, sketch


class Build(NamedTuple):
    """A segment in the making. All but `postings` and `terms` have an element for each page."""

    postings: Postings
    terms: Array  # those that occur, by their number in the token table
    entries: Array
    summaries: list[inverter.Summary]
    sketches: list[Sketch]
    layouts: list[bytes]


_LINK_LINE = SHOWN | ASIDE
_TRAITS = [
    "page_kind",
    "is_home",
    "listing",
    "expires",
    "series",
    "edition_day",
    "edition_year",
    "title_year",
    "edition_dates",
]


def _traits(page: PendingPage) -> tuple[int, ...]:
    parsed, title, text = page.parsed, page.labelled.title, page.labelled.text
    kind = page_kind(title, text, parsed.file_type, is_dated=parsed.published is not None)
    expires = min(max(int(parsed.expires.timestamp()), 1), 0xFFFFFFFF) if parsed.expires else 0
    is_rule = kind is PageKind.POLICY
    # A file that bears its notice's title is no edition of that notice.
    host = authority_of(page.url) + "/files" * page.has_notices_title
    edition = edition_of(host, title, text, parsed.published, is_rule=is_rule)
    blocks = zip(page.labelled.blocks, page.labelled.flags, strict=False)
    linked = sum([len(block[0]) for block, flags in blocks if flags & _LINK_LINE == _LINK_LINE])
    listing = listing_of(title, linked / max(len(text), 1))
    return kind, is_home_page(page.url), listing, expires, *edition


def build(pages: Sequence[PendingPage], entry_ids: Array, table: TokenTable) -> Build:
    blocks = [page.labelled.blocks for page in pages]
    analysis = analyse(blocks, table)
    counts = inverter.count_words(analysis, table)
    summaries = inverter.summarise(analysis, counts, table)
    sketches = sketch(analysis, [summary.fingerprint for summary in summaries])
    postings = [
        inverter.position_postings(analysis),
        inverter.word_postings(counts, table, entry_ids),
        likeness_postings(sketches, entry_ids),
    ]

    entries = np.zeros(len(pages), ENTRY)
    entries["entry"] = entry_ids
    entries["kind"] = EntryKind.PAGE
    entries["span"] = np.diff(analysis.starts)
    entries["length"], title_lengths = inverter.unit_counts(analysis)
    entries["title_length"] = title_lengths.clip(0, 0xFFFF)
    entries["norm"] = inverter.vector_norms(counts, len(pages))
    entries["url_id"] = [page.url_id for page in pages]
    entries["site_id"] = [page.site_id for page in pages]
    entries["digest"] = [page.digest for page in pages]
    entries["file_type"] = [page.parsed.file_type for page in pages]
    dates = (page.parsed.published for page in pages)
    entries["published"] = [day.toordinal() if day else 0 for day in dates]
    entries[_TRAITS] = list(map(_traits, pages))
    layouts = pack_layouts(analysis, blocks, [page.labelled.flags for page in pages])
    terms = np.bincount(counts.terms, minlength=1).nonzero()[0]
    return Build(concatenate(postings), terms, entries, summaries, sketches, layouts)
