"""Where each hit comes from: its site, its column and its kind."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.base.urls import authority_of
from indexer.extract.metadata.kinds import KIND_NAMES
from indexer.search.match.filters import on_site
from indexer.search.query.ast import Filter
from indexer.search.reader.view import View
from indexer.search.results.hits import page_links
from indexer.search.types import Hit, PageLink
from indexer.store.sql import numbers, run

_LARGEST_COLUMNS = 200


class ColumnSize(NamedTuple):
    site: str
    name: str
    kind: str
    pages: int
    example_url: str


def places_of(view: View, slots: Sequence[int], insider: bool) -> Iterator[tuple[str, str, str]]:
    """Yield each page's site, column and kind."""
    columns, wanted = view.columns, np.array(slots, np.intp)
    return zip(
        map(view.site_names(insider).of_source, columns.sources[wanted].tolist()),
        map(columns.names.__getitem__, columns.numbers[wanted].tolist()),
        map(KIND_NAMES.__getitem__, columns.kinds[wanted].tolist()),
        strict=True,
    )


def place_hits(view: View, hits: Sequence[Hit], slots: Sequence[int], insider: bool) -> None:
    for hit, place in zip(hits, places_of(view, slots, insider), strict=True):
        hit.site, hit.column, hit.kind = place


def place_links(view: View, links: Sequence[PageLink], insider: bool) -> list[PageLink]:
    slots = view.index.slots_of_pages([link.id for link in links]).tolist()
    return [
        link._replace(site=site, column=column, kind=kind)
        for link, (site, column, kind) in zip(links, places_of(view, slots, insider), strict=True)
    ]


def move_to_sites(
    view: View, hits: Sequence[Hit], slots: Sequence[int], filters: Sequence[Filter], insider: bool
) -> None:
    """Give a page that `site:` found by an equal copy the URL and the site of that copy."""
    sites = [one.value for one in filters if one.operator == "site" and not one.negated]
    if not sites:
        return
    masks = [on_site(view, site) for site in sites]
    own_rows = view.index.page_rows
    elsewhere = [slot for slot in slots if not any(mask[own_rows[slot]] for mask in masks)]
    if not elsewhere:
        return
    rows, copied = view.addresses.copies_of(np.array(elsewhere), insider=insider)
    is_there = np.logical_or.reduce([mask[rows] for mask in masks])
    url_ids = view.index.column("url_id")[rows[is_there]].tolist()
    slot_of = dict(zip(url_ids, copied[is_there].tolist(), strict=True))
    hit_of = dict(zip(slots, hits, strict=True))
    query = "SELECT id, url, site_id FROM urls WHERE id = ANY(%(ids)s) ORDER BY id DESC"
    for copy in run(view.conn(), query, ids=numbers(url_ids)):
        hit = hit_of[slot_of[copy.id]]
        hit.link = copy.url + hit.link.removeprefix(hit.url)
        hit.sections = [
            s._replace(link=copy.url + s.link.removeprefix(hit.url)) for s in hit.sections
        ]
        hit.url, hit.column = copy.url, ""
        hit.site = view.site_names(insider).of_page(authority_of(copy.url), copy.site_id or 0)


def largest_columns(view: View) -> list[ColumnSize]:
    """For the operator, who sees every page."""
    columns = view.columns
    sources = np.unique(columns.sources).searchsorted(columns.sources)
    traits = (sources * len(columns.names) + columns.numbers) * len(KIND_NAMES) + columns.kinds
    _, firsts, counts = np.unique(traits, return_index=True, return_counts=True)
    order = (-counts).argsort(kind="stable")[:_LARGEST_COLUMNS]
    slots = firsts[order].tolist()
    examples = page_links(view, slots) if slots else []
    places = places_of(view, slots, insider=True)
    return [
        ColumnSize(*place, count, example.url)
        for place, count, example in zip(places, counts[order].tolist(), examples, strict=True)
    ]
