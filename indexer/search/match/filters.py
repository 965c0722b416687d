"""Which pages a visitor and a query's filters allow."""

from collections.abc import Iterable
from functools import reduce
from urllib.parse import quote

import numpy as np

from indexer.base.arrays import Array
from indexer.base.urls import normalise
from indexer.extract.metadata.kinds import KINDS_BY_NAME
from indexer.search.query.ast import Filter
from indexer.search.query.syntax import ALTERNATIVE_FILTERS
from indexer.search.reader.view import View

_SAME_TYPES = {"htm": "html", "shtml": "html"}


def on_site(view: View, typed: str) -> Array:
    """Return, for each entry, whether its URL is one that `site:` takes."""

    def make() -> Array:
        url = typed if "://" in typed else f"http://{typed.lstrip('*.')}"
        _, _, host, path = (normalise(url) or "http://-/").lower().split("/", 3)
        mask = view.addresses.on_host(host.removesuffix(":443"))
        return mask & view.addresses.with_path(path) if path else mask

    return view.page_arrays.fetch(("on site", typed), make)


def file_types(view: View) -> Array:
    return view.page_arrays.fetch("file types", lambda: view.index.by_slot("file_type"))


def _passes(view: View, operator: str, value: str, insider: bool) -> Array:
    """Return, by slot, whether a page passes one filter."""
    if operator == "filetype":
        name = value.lstrip(".")
        mask: Array = file_types(view) == _SAME_TYPES.get(name, name).encode()
    elif operator == "kind":
        mask = view.columns.kinds == KINDS_BY_NAME[value]
    elif operator == "after":
        mask = view.index.published >= int(value)
    elif operator == "before":
        mask = (view.index.published < int(value)) & (view.index.published > 0)
    elif operator == "site":
        mask = view.addresses.pages(on_site(view, value), insider=insider)
    else:
        needle = quote(value, safe="!#$%&'()*+,/:;=?@[]").lower()
        mask = view.addresses.pages(view.addresses.containing(needle), insider=insider)
    return mask


def mask_of(view: View, one: Filter, insider: bool) -> Array:
    def make() -> Array:
        mask = _passes(view, one.operator, one.value, insider)
        return ~mask if one.negated else mask

    return view.page_arrays.fetch((one[:3], insider), make)


def filter_groups(filters: Iterable[Filter]) -> list[list[Filter]]:
    """A page must pass one filter of each group: several sites, types or kinds are alternatives."""
    groups: dict[object, list[Filter]] = {}
    for one in filters:
        is_alternative = one.operator in ALTERNATIVE_FILTERS and not one.negated
        groups.setdefault(one.operator if is_alternative else one, []).append(one)
    return list(groups.values())


def allowed(view: View, filters: Iterable[Filter], insider: bool) -> Array | None:
    """Return a mask by slot, or None if every page is allowed."""
    masks = [
        reduce(np.logical_or, (mask_of(view, one, insider) for one in group))
        for group in filter_groups(filters)
    ]
    if (visible := view.visible(insider)) is not None:
        masks.append(visible)
    return reduce(np.logical_and, masks) if masks else None
