"""The links between searchable pages, with redirects and copies resolved, and PageRank on them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array, locate, ranges, run_lengths, run_starts, starts_of
from indexer.base.hashing import hash_text
from indexer.base.urls import authority_of
from indexer.extract.model.packed_links import IN_TEMPLATE, LINK_FIELDS, NOFOLLOW
from indexer.ledger.policy import Policy
from indexer.store.copy import read_bytes
from indexer.store.sql import run

DAMPING = 0.85
TEMPLATE_LINK = 0.1
"""Weight of a link in a site's template; any other weighs 1."""
TEMPLATE_TOTAL = 0.5
"""The most that all of a page's template links weigh together."""

_LINK = np.dtype(LINK_FIELDS)
_MAX_REDIRECTS = 10
_MAX_ROUNDS = 100
_TOLERANCE = 1e-4
_PAGES_AT_ONCE = 2000
_LINKS_AT_ONCE = 200_000


class Pages(NamedTuple):
    """One element for each searchable page, by ascending id. Its index is its node."""

    ids: Array
    topics: Array
    hosts: Array
    audiences: Array
    is_start: Array


class Links(NamedTuple):
    """One element for each followed link from a page to another, by ascending source."""

    sources: Array
    targets: Array
    anchors: Array  # hashes of their texts; 0 for none
    lines: Array  # places in the source's row of `page_links`
    in_template: Array

    def pieces(self) -> Iterator["Links"]:
        """Yield them by whole sources, few enough at a time to keep the work on them small."""
        cuts = self.sources.searchsorted(self.sources[::_LINKS_AT_ONCE]).tolist()
        for first, end in pairwise(sorted({0, *cuts, len(self.sources)}) if cuts else (0, 0)):
            yield Links(*(column[first:end] for column in self))


def load_graph(conn: Connection, policy: Policy) -> tuple[Pages, Links]:
    rows = run(
        conn,
        """SELECT url_id, topic, u.url, site_id, digest FROM page_entries
           JOIN urls u ON id = url_id ORDER BY url_id""",
    )
    node_by_url = {row[2]: node for node, row in enumerate(rows)}
    node_by_digest = {row[4]: node for node, row in enumerate(rows)}
    for url, digest in run(conn, "SELECT url, digest FROM copies JOIN urls ON id = url_id"):
        if digest in node_by_digest:
            node_by_url[url] = node_by_digest[digest]
    redirects = dict(run(conn, "SELECT url, redirect_to FROM urls WHERE state = 'redirected'"))
    for _ in range(_MAX_REDIRECTS):
        node_by_url |= {url: node_by_url[to] for url, to in redirects.items() if to in node_by_url}

    is_start = np.zeros(len(rows), bool)
    starts = run(conn, "SELECT url FROM urls WHERE depth = 0")
    is_start[[node_by_url[url] for (url,) in starts if url in node_by_url]] = True
    hosts: dict[str, int] = {}
    pages = Pages(
        np.array([row[0] for row in rows], np.int64),
        np.array([row[1] for row in rows], np.int64),
        np.array([hosts.setdefault(authority_of(row[2]), len(hosts)) for row in rows], np.int32),
        np.array([policy.audience(url, site_id, id_) for id_, _, url, site_id, _ in rows], np.int8),
        is_start,
    )
    return pages, _load_links(conn, pages.ids, node_by_url)


def _load_links(conn: Connection, page_ids: Array, node_by_url: dict[str, int]) -> Links:
    hashes = np.fromiter(map(hash_text, node_by_url), np.int64, len(node_by_url))
    order = hashes.argsort()
    hashes, nodes = hashes[order], np.fromiter(node_by_url.values(), np.int32)[order]
    parts: list[list[Array]] = [[] for _ in Links._fields]
    for first in range(0, len(page_ids), _PAGES_AT_ONCE):
        ids = page_ids[first : first + _PAGES_AT_ONCE].tolist()
        rows = read_bytes(
            conn,
            """SELECT url_id, packed FROM page_links
               WHERE url_id BETWEEN %(first)s AND %(last)s ORDER BY url_id""",
            first=ids[0],
            last=ids[-1],
        )
        links = np.frombuffer(b"".join([row[1] for row in rows]), _LINK)
        counts = np.array([len(row[1]) // _LINK.itemsize for row in rows], np.int64)
        owners, is_page = locate(page_ids, np.array([int.from_bytes(row[0]) for row in rows]))
        sources = owners.astype(np.int32).repeat(counts)
        at, is_known = locate(hashes, links["target"])
        targets = nodes[at]
        is_followed = links["flags"] & NOFOLLOW == 0
        kept = (is_known & is_page.repeat(counts) & is_followed & (targets != sources)).nonzero()[0]
        lines = ranges(np.zeros_like(counts), counts).astype(np.uint16)
        columns = Links(sources, targets, links["anchor"], lines, links["flags"] & IN_TEMPLATE != 0)
        for part, column in zip(parts, columns, strict=True):
            part.append(column[kept])
    return Links(*(np.concatenate(parts.pop(0)) for _ in Links._fields))


class Ranks(NamedTuple):
    """One element for each page, as in `page_ranks`."""

    page_ranks: Array
    distances: Array
    outside_links: Array


class _Flows(NamedTuple):
    """The links of a run of pages, those from one page to another made one."""

    sources: Array  # each once
    counts: Array
    # One element for each link:
    targets: Array
    shares: Array  # of its source's rank


def _flows(links: Links) -> _Flows:
    # Such a link is in the template only if all that it stands for are.
    packed = links.sources.astype(np.int64) << 32 | links.targets << 1 | links.in_template
    packed.sort()
    packed = packed[run_starts(packed >> 1)]
    firsts = run_starts(packed >> 32)
    counts, in_template = run_lengths(firsts, len(packed)), packed & 1
    template_links = np.add.reduceat(in_template, firsts)
    discounts = np.minimum(TEMPLATE_LINK, TEMPLATE_TOTAL / template_links.clip(1))
    totals = (counts - template_links + template_links * discounts).clip(1)
    shares = np.where(in_template, discounts.repeat(counts), 1) / totals.repeat(counts)
    targets = packed.astype(np.uint32) >> 1
    return _Flows(packed[firsts] >> 32, counts, targets.view(np.int32), shares.astype(np.float32))


def rank_pages(pages: Pages, links: Links) -> Ranks:
    size = len(pages.ids)
    pieces = list(map(_flows, links.pieces()))
    ranks: Array = np.ones(size)
    for _ in range(_MAX_ROUNDS):
        passed = np.zeros(size)
        for sources, counts, targets, shares in pieces:
            np.add.at(passed, targets, (DAMPING * ranks[sources]).repeat(counts) * shares)
        passed += 1 - passed.mean()  # what is not passed on is spread over all pages
        ranks, change = passed, np.abs(passed - ranks).mean()
        if change < _TOLERANCE:
            break

    out_counts, outside_links = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for sources, counts, targets, _ in pieces:
        out_counts[sources] = counts
        is_outside = pages.hosts[sources].repeat(counts) != pages.hosts[targets]
        np.add.at(outside_links, targets[is_outside], 1)
    targets = np.concatenate([piece.targets for piece in pieces])
    del pieces
    return Ranks(ranks, _distances(pages.is_start, out_counts, targets), outside_links)


def _distances(is_start: Array, out_counts: Array, targets: Array) -> Array:
    """Return the fewest links from a start page to each page, or -1."""
    distances, firsts = np.full(len(is_start), -1, np.int16), starts_of(out_counts)
    reached = is_start.nonzero()[0]
    distances[reached] = 0
    for distance in range(1, np.iinfo(np.int16).max):
        if not len(reached):
            break
        found = []
        for some in np.array_split(reached, 1 + len(reached) // _PAGES_AT_ONCE):
            linked = targets[ranges(firsts[some], out_counts[some])]
            found.append(new := np.unique(linked[distances[linked] < 0]))
            distances[new] = distance
        reached = np.concatenate(found)
    return distances
