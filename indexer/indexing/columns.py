"""Keep `page_columns`: what pages say of their column and site, and which list carries each."""

from collections.abc import Collection, Sequence
from operator import eq

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.analysis.masking import mask
from indexer.base.arrays import Array
from indexer.extract.metadata.columns import listed_column, own_column
from indexer.extract.metadata.kinds import is_host_root
from indexer.extract.metadata.site_name import site_name
from indexer.extract.model.packed_links import content_anchors
from indexer.index.segments import next_generation
from indexer.indexing.batch.pending import PendingPage
from indexer.indexing.links.pagerank import Links, Pages
from indexer.store.copy import read_columns
from indexer.store.locks import lock_writers
from indexer.store.sql import numbers, run


def write_columns(conn: Connection, pages: Sequence[PendingPage], generation: int) -> None:
    """Record what pages that are being published say. Most say nothing, and get no row."""
    said = {page.url_id: _names(page) for page in pages}
    named = {url_id: names for url_id, names in said.items() if any(names)}
    forget_columns(conn, said.keys() - named.keys(), generation)
    if named:
        own, listed, site = map(list, zip(*named.values(), strict=True))
        run(
            conn,
            """INSERT INTO page_columns (generation, url_id, name, listed_name, site_name)
               SELECT %(generation)s, *
               FROM unnest(%(ids)s::int[], %(own)s::text[], %(listed)s::text[], %(site)s::text[])
               ON CONFLICT (url_id) DO UPDATE
               SET generation = excluded.generation, name = excluded.name,
                   listed_name = excluded.listed_name, site_name = excluded.site_name""",
            generation=generation,
            ids=numbers(named),
            own=own,
            listed=listed,
            site=site,
        )


def forget_columns(conn: Connection, url_ids: Collection[int], generation: int) -> None:
    """Searchers learn of changed rows and not of deleted ones, so the rows stay, emptied."""
    if url_ids:
        run(
            conn,
            """UPDATE page_columns
               SET generation = %(at)s, name = '', listed_name = '', site_name = ''
               WHERE url_id = ANY(%(ids)s) AND name || listed_name || site_name <> ''""",
            at=generation,
            ids=numbers(url_ids),
        )


def _names(page: PendingPage) -> tuple[str, str, str]:
    parsed, labelled = page.parsed, page.labelled
    if is_host_root(page.url):
        return "", "", mask(site_name(parsed.site_name) or site_name(parsed.title))
    if page.is_start or not parsed.has_layout:  # a home page lists the newest of every column
        return "", "", ""
    anchors = content_anchors(labelled.links) if labelled.links else []
    own = own_column(parsed.breadcrumb, labelled.title)
    listed = listed_column(parsed.breadcrumb, labelled.title, labelled.text, anchors)
    site = parsed.site_name and site_name(parsed.site_name)
    return own and mask(own), listed and mask(listed), site and mask(site)


def update_carriers(engine: Engine, conn: Connection, pages: Pages, links: Links) -> None:
    """Give each page that names no column the list that carries it, and each file its page."""
    carriers = _choose_carriers(conn, pages, links)
    stored = dict(run(conn, "SELECT url_id, carrier_id FROM page_columns WHERE carrier_id > 0"))
    changes = dict.fromkeys(stored.keys() - carriers.keys(), 0) | dict(
        carriers.items() - stored.items()
    )
    if changes:
        with engine.begin() as writing:
            lock_writers(writing)
            run(
                writing,
                """INSERT INTO page_columns (generation, url_id, carrier_id)
                   SELECT %(generation)s, * FROM unnest(%(ids)s::int[], %(carriers)s::int[])
                   ON CONFLICT (url_id) DO UPDATE
                   SET generation = excluded.generation, carrier_id = excluded.carrier_id""",
                generation=next_generation(writing),
                ids=numbers(changes),
                carriers=numbers(changes.values()),
            )


def _choose_carriers(conn: Connection, pages: Pages, links: Links) -> dict[int, int]:
    """Of several on a page's host, prefer a list, and then the one that shares most folders."""

    def among(query: str) -> Array:
        return np.isin(pages.ids, read_columns(conn, query, "i4")[0])

    is_named = among("SELECT url_id FROM page_columns WHERE name <> '' OR listed_name <> ''")
    is_list = among("SELECT url_id FROM page_columns WHERE listed_name <> ''")
    is_file = among("SELECT url_id FROM page_entries WHERE file_type <> 'html'")
    claims: list[tuple[int, int, bool]] = []
    for sources, targets, _, _, in_template in links.pieces():
        counts = ~(
            in_template | is_named[targets] | pages.is_start[targets] | pages.is_start[sources]
        )
        counts &= is_list[sources] | is_file[targets]
        counts &= pages.hosts[sources] == pages.hosts[targets]
        counts &= pages.audiences[sources] <= pages.audiences[targets]
        columns = pages.ids[targets], pages.ids[sources], is_list[sources]
        claims += zip(*(column[counts].tolist() for column in columns), strict=True)
    ids = numbers({url_id for claim in claims for url_id in claim[:2]})
    urls = dict(run(conn, "SELECT id, url FROM urls WHERE id = ANY(%(ids)s)", ids=ids))

    def strength(claim: tuple[int, int, bool]) -> tuple[int, ...]:
        page, carrier, by_list = claim
        return by_list, sum(map(eq, urls[page].split("/"), urls[carrier].split("/"))), -carrier

    return {page: carrier for page, carrier, _ in sorted(claims, key=strength)}
