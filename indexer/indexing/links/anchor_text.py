"""Index what other pages call each page, in an entry of its own beside the page's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.analysis.analyzer import analyse
from indexer.analysis.fields import Field, FieldText
from indexer.analysis.token_table import TokenTable
from indexer.base.arrays import Array, rank_in_run, run_lengths, run_starts, scramble
from indexer.index.inverter import position_postings
from indexer.index.segments import ENTRY, EntryKind, SegmentWriter, new_entry_ids, next_generation
from indexer.indexing.deletes import retire_anchors
from indexer.indexing.links.pagerank import TEMPLATE_LINK, Links, Pages
from indexer.store.copy import copy_rows
from indexer.store.locks import lock_writers
from indexer.store.schema.index import page_anchors
from indexer.store.sql import numbers, run

MAX_TEXTS = 32
"""Distinct anchor texts kept for one page."""
MAX_TARGETS, MAX_TEMPLATE_TARGETS = 20, 3
"""A text that leads to more pages of one host than this, such as 更多, names none of them."""

_GRADE_VOTES = (0.5, 3.0)  # the least for an anchor, and for a strong one
_PAGES_AT_ONCE = 10_000
_DIRECTION = re.compile(
    r"^[<«‹\s]*(?:[上下前后後]一[页頁篇条條章节節则個个步]|(?i:next|prev|previous)(?=\s*[:：]|$))[\s:：]*"
)


class AnchorTexts(NamedTuple):
    """One element for each distinct text that points at a page, by page and then by strength."""

    targets: Array
    places: Array
    hashes: Array
    sources: Array  # with `lines`, one link that bears this text
    lines: Array


class _Votes(NamedTuple):
    """One element for each link, or for each distinct text that points at a page."""

    names: Array  # the target, and below it the text's hash
    totals: Array
    examples: Array  # a link's source and line. The least is from outside a template, and oldest

    def summed(self) -> "_Votes":
        order = self.names.argsort()
        firsts = run_starts(names := self.names[order])
        totals = np.add.reduceat(self.totals[order], firsts)
        return _Votes(names[firsts], totals, np.minimum.reduceat(self.examples[order], firsts))


def _votes(pages: Pages, links: Links, strengths: Array) -> _Votes:
    would_leak = pages.audiences[links.sources] > pages.audiences[links.targets]
    usable = ((links.anchors != 0) & ~would_leak).nonzero()[0]
    sources, targets, hashes, lines, in_template = (column[usable] for column in links)
    sources, targets = sources.astype(np.int64), targets.astype(np.int64)

    common_keywords = np.bitwise_count(pages.topics[sources] & pages.topics[targets])
    votes = strengths[sources] * (0.75 + common_keywords.clip(1, 5) / 4)
    votes *= np.where(in_template, TEMPLATE_LINK, 1)
    votes *= 1 + (pages.hosts[sources] != pages.hosts[targets])
    examples = in_template.astype(np.int64) << 62 | sources << 31 | lines
    return _Votes(targets << 32 | hashes, votes, examples).summed()


def choose_names(pages: Pages, links: Links, page_ranks: Array) -> AnchorTexts:
    """Sum each text's votes. A vote grows with its source's rank and nearness of topic."""
    strengths = np.sqrt(page_ranks)
    pieces = [_votes(pages, piece, strengths) for piece in links.pieces()]
    names, totals, examples = _Votes(*map(np.concatenate, zip(*pieces, strict=True))).summed()
    targets, hashes, only_in_template = names >> 32, names & 0xFFFFFFFF, examples >> 62 != 0

    texts_on_hosts = pages.hosts[targets].astype(np.int64) << 32 | hashes
    _, text_numbers, spread = np.unique(texts_on_hosts, return_inverse=True, return_counts=True)
    limits = np.where(only_in_template, MAX_TEMPLATE_TARGETS, MAX_TARGETS)
    chosen = (spread[text_numbers] <= limits).nonzero()[0]
    chosen = chosen[np.lexsort((-totals[chosen], targets[chosen]))]
    chosen = chosen[rank_in_run(targets[chosen]) < MAX_TEXTS]
    return AnchorTexts(
        targets[chosen],
        Field.WEAK_ANCHOR + np.digitize(totals[chosen], _GRADE_VOTES),
        hashes[chosen],
        examples[chosen] >> 31 & 0x7FFFFFFF,
        examples[chosen] & 0x7FFFFFFF,
    )


def update_anchors(
    engine: Engine, conn: Connection, page_ids: Array, names: AnchorTexts, table: TokenTable
) -> None:
    """Publish the anchors of the pages whose names have changed. `conn` is for reading."""
    firsts = run_starts(names.targets)
    counts = run_lengths(firsts, len(names.targets))
    mixed = scramble(names.hashes.astype(np.int64) << 8 | names.places)
    digests = (np.add.reduceat(mixed, firsts) >> 1).tolist()
    named = page_ids[names.targets[firsts]].tolist()
    before = dict(run(conn, "SELECT url_id, digest FROM page_anchors"))
    changed = [n for n, url_id in enumerate(named) if before.get(url_id) != digests[n]]

    if unnamed := before.keys() - set(named):
        with engine.begin() as writing:
            lock_writers(writing)
            retire_anchors(writing, unnamed)
            next_generation(writing)
    for start in range(0, len(changed), _PAGES_AT_ONCE):
        some = changed[start : start + _PAGES_AT_ONCE]
        rows = [slice(firsts[n], firsts[n] + counts[n]) for n in some]
        texts = _read_texts(conn, page_ids, names, rows)
        with engine.begin() as writing:
            _publish(writing, [(named[n], digests[n]) for n in some], texts, table)


def naming_part(anchor: str) -> str:
    """Return an anchor's text without a leading "next page", which says nothing of the target."""
    return _DIRECTION.sub("", anchor, 1)


def _read_texts(
    conn: Connection, page_ids: Array, names: AnchorTexts, rows: Sequence[slice]
) -> list[list[FieldText]]:
    source_ids = page_ids[names.sources]
    wanted = np.unique(np.concatenate([source_ids[row] for row in rows]))
    query = "SELECT url_id, anchors, contexts FROM page_links WHERE url_id = ANY(%(ids)s)"
    lines_by_source: dict[int, list[tuple[int, int]]] = {}
    for row in rows:
        places = zip(source_ids[row].tolist(), names.lines[row].tolist(), strict=True)
        for n, (source, line) in enumerate(places, row.start):
            lines_by_source.setdefault(source, []).append((n, line))
    found: dict[int, list[FieldText]] = {}
    for start in range(0, len(wanted), _PAGES_AT_ONCE // 10):
        ids = numbers(wanted[start : start + _PAGES_AT_ONCE // 10])
        for source, anchors, contexts in run(conn, query, ids=ids):
            anchors, contexts = anchors.split("\n"), contexts.split("\n")
            for n, line in lines_by_source[source]:
                found[n] = [(naming_part(anchors[line]), int(names.places[n]), (), ())]
                if contexts[line]:
                    found[n].append((contexts[line], Field.CONTEXT, (), ()))
    return [[one for n in range(row.start, row.stop) for one in found[n]] for row in rows]


def _publish(
    conn: Connection,
    pages: Sequence[tuple[int, int]],
    texts: Sequence[Sequence[FieldText]],
    table: TokenTable,
) -> None:
    analysis = analyse(texts, table)
    url_ids, entry_ids = [url_id for url_id, _ in pages], new_entry_ids(conn, len(pages))
    entries = np.zeros(len(pages), ENTRY)
    entries["kind"] = EntryKind.ANCHORS
    entries["url_id"], entries["entry"] = url_ids, entry_ids
    entries["span"] = np.diff(analysis.starts)
    writer = SegmentWriter(conn)
    writer.add(position_postings(analysis))
    writer.finish(entries, [""] * len(pages))

    lock_writers(conn)
    retire_anchors(conn, url_ids)
    next_generation(conn)
    shown = (
        "\n".join(name for name, place, *_ in text if place != Field.CONTEXT) for text in texts
    )
    rows = (
        (url_id, entry, digest, text)
        for (url_id, digest), entry, text in zip(pages, entry_ids, shown, strict=True)
    )
    copy_rows(conn, page_anchors, page_anchors.c.keys(), rows)
