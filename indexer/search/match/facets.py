"""Counts of matches by site, file type and kind. Each is what its filter would find."""

import numpy as np

from indexer.base.arrays import Array
from indexer.extract.metadata.kinds import KIND_NAMES
from indexer.search.match.filters import file_types, mask_of
from indexer.search.query.ast import Filter
from indexer.search.reader.columns import split_source
from indexer.search.reader.view import View
from indexer.search.types import Facets

MAX_VALUES = 20


def facets(view: View, slots: Array, insider: bool, most: int = MAX_VALUES) -> Facets:
    def numbered_types() -> tuple[list[str], Array]:
        codes, numbers = np.unique(file_types(view).view(np.uint32), return_inverse=True)
        return [name.decode() for name in codes.view("S4")], numbers.astype(np.uint8)

    types, type_numbers = view.page_arrays.fetch("numbered file types", numbered_types)
    counted = {
        "site": _by_host(view, slots, insider),
        "folder": _by_folder(view, slots, insider, most),
        "filetype": _counts(types, type_numbers[slots]),
        "kind": _counts(KIND_NAMES, view.columns.kinds[slots]),
    }
    return {
        facet: dict(sorted(counts.items(), key=lambda item: -item[1])[:most])
        for facet, counts in counted.items()
    }


def _counts(names: list[str], numbers: Array) -> dict[str, int]:
    counts = np.bincount(numbers, minlength=len(names))
    return {names[n]: counts.item(n) for n in counts.nonzero()[0].tolist()}


def _by_host(view: View, slots: Array, insider: bool) -> dict[str, int]:
    """A page counts once on each host that has it or a copy of it, and on the domains above."""
    names, host_numbers = view.addresses.hosts
    hosts = host_numbers[view.index.page_rows[slots]]
    rows, copied = view.addresses.copies_of(slots, insider=insider)
    if len(rows):
        own = host_numbers[view.index.page_rows[copied]]
        pairs = copied.astype(np.int64) << 32 | host_numbers[rows]
        pairs = np.unique(pairs[host_numbers[rows] != own])
        slots, hosts = np.append(slots, pairs >> 32), np.append(hosts, pairs & 0xFFFFFFFF)
    counts = _counts(names, hosts)
    for name in counts:
        if len(under := view.addresses.hosts_under(name)) > 1:
            covered = slots[np.isin(hosts, under, kind="table")]
            counts[name] = len(np.unique(covered) if len(rows) else covered)
    return counts


def _by_folder(view: View, slots: Array, insider: bool, most: int) -> dict[str, int]:
    """Sites that share a host are told apart by their folders."""
    sites = view.site_names(insider).folders
    folders = list(sites)
    if len(folders) > most:  # only the likeliest are worth a mask
        _, site_ids = split_source(view.columns.sources[slots])
        own = np.bincount(site_ids, minlength=max(site.id for site in sites.values()) + 1)
        folders.sort(key=lambda folder: -own[sites[folder].id])
    masks = {one: mask_of(view, Filter("site", one, False, ""), insider) for one in folders[:most]}
    return {one: count for one, mask in masks.items() if (count := int(mask[slots].sum()))}
