"""The links between searchable pages, with redirects and copies resolved, and PageRank on them."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.arrays import Array, locate, ranges, run_starts, starts_of
from indexer.extract.packed_links import IN_TEMPLATE, LINK_FIELDS, NOFOLLOW
from indexer.hashing import hash_text
from indexer.ledger.scope import authority_of
from indexer.store.bulk import read_bytes, run
from indexer.store.privacy import Privacy

DAMPING = 0.85
TEMPLATE_LINK = 0.1
"""Weight of a link in a site's template; any other weighs 1."""
TEMPLATE_TOTAL = 0.5
"""The most that all of a page's template links weigh together."""

_LINK = np.dtype(LINK_FIELDS)
_MAX_REDIRECTS = 10
_MAX_ROUNDS = 100
_TOLERANCE = 1e-4
_PAGES_AT_ONCE = 5000


class Pages(NamedTuple):
    """One element for each searchable page, by ascending id. Its index is its node."""

    ids: Array
    topics: Array
    hosts: Array
    is_internal: Array
    is_start: Array


class Links(NamedTuple):
    """One element for each followed link from a page to another, by ascending source."""

    sources: Array
    targets: Array
    anchors: Array  # hashes of their texts; 0 for none
    lines: Array  # places in the source's row of `page_links`
    in_template: Array


def load_graph(conn: Connection, privacy: Privacy) -> tuple[Pages, Links]:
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
        np.array([privacy.hides(row[2], row[3]) for row in rows], bool),
        is_start,
    )
    return pages, _load_links(conn, pages.ids, node_by_url)


def _load_links(conn: Connection, page_ids: Array, node_by_url: dict[str, int]) -> Links:
    hashes = np.fromiter(map(hash_text, node_by_url), np.int64, len(node_by_url))
    order = hashes.argsort()
    hashes, nodes = hashes[order], np.fromiter(node_by_url.values(), np.int32)[order]
    parts = []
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
        lines = ranges(np.zeros_like(counts), counts).astype(np.int32)
        columns = sources, targets, links["anchor"], lines, links["flags"] & IN_TEMPLATE != 0
        parts.append([column[kept] for column in columns])
    return Links(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class Ranks(NamedTuple):
    """One element for each page, as in `page_ranks`."""

    page_ranks: Array
    distances: Array
    outside_links: Array


def rank_pages(pages: Pages, links: Links) -> Ranks:
    size = len(pages.ids)
    # Several links from one page to another are one, in the template only if all of them are.
    packed = links.sources.astype(np.int64) << 32 | links.targets << 1 | links.in_template
    packed.sort()
    packed = packed[run_starts(packed >> 1)]
    sources, targets, in_template = packed >> 32, (packed & 0xFFFFFFFF) >> 1, packed & 1 == 1

    template_links = np.bincount(sources[in_template], minlength=size).clip(1)
    discounts = np.minimum(TEMPLATE_LINK, TEMPLATE_TOTAL / template_links)
    weights = np.where(in_template, discounts[sources], 1)
    weights /= np.bincount(sources, weights, size).clip(1)[sources]
    out_counts = np.bincount(sources, minlength=size)

    ranks: Array = np.ones(size)
    for _ in range(_MAX_ROUNDS):
        passed = DAMPING * np.bincount(targets, ranks.repeat(out_counts) * weights, size)
        passed += 1 - passed.mean()  # what is not passed on is spread over all pages
        ranks, change = passed, np.abs(passed - ranks).mean()
        if change < _TOLERANCE:
            break

    is_outside = pages.hosts[sources] != pages.hosts[targets]
    distances = _distances(pages.is_start, out_counts, targets)
    return Ranks(ranks, distances, np.bincount(targets[is_outside], minlength=size))


def _distances(is_start: Array, out_counts: Array, targets: Array) -> Array:
    """Return the fewest links from a start page to each page, or -1."""
    distances, firsts = np.full(len(is_start), -1, np.int16), starts_of(out_counts)
    reached = is_start.nonzero()[0]
    for distance in range(np.iinfo(np.int16).max):
        if not len(reached):
            break
        distances[reached] = distance
        linked = targets[ranges(firsts[reached], out_counts[reached])]
        reached = np.unique(linked[distances[linked] < 0])
    return distances
