"""What one kind of visitor is told that sites and hosts are called."""

from functools import cached_property

import numpy as np

from indexer.base.arrays import Array, run_starts
from indexer.base.urls import authority_of, readable
from indexer.index.reader import IndexReader
from indexer.ledger.scope import Scope, Site
from indexer.search.reader.columns import Columns, StoredColumns, split_source


class SiteNames:
    def __init__(
        self,
        index: IndexReader,
        stored: StoredColumns,
        columns: Columns,
        scope: Scope,
        hosts: list[str],
        visible_slots: Array,
    ) -> None:
        self._index, self._stored, self._sources = index, stored, columns.sources
        self._scope, self._hosts = scope, hosts
        self._slots = visible_slots
        self._by_source: dict[int, str] = {}

    def of_source(self, source: int) -> str:
        if (name := self._by_source.get(source)) is None:
            host, site_id = split_source(source)
            name = self._by_source[source] = self.of_page(self._hosts[host], site_id)
        return name

    def of_page(self, host: str, site_id: int) -> str:
        """A site that is a whole domain has hosts with names of their own."""
        site = self._scope.sites.get(site_id)
        if site and site.name and _is_main_host(site, host):
            return site.name
        return self._own_names.get(host) or (site and site.name) or readable(f"//{host}")[2:]

    def of_operand(self, operand: str) -> str:
        """Name what `site:` was given. A host that several sites share goes by its home page."""
        if operand in self.folders:
            return self.folders[operand].name or operand
        if not (site_ids := self._site_ids.get(operand)):
            return operand
        if len(site_ids) == 1:
            return self.of_page(operand, site_ids[0])
        root = self._scope.site_of(f"http://{operand}/")
        return self.of_page(operand, root.id if root and root.id in site_ids else 0)

    @cached_property
    def folders(self) -> dict[str, Site]:
        """The sites that have only a folder of a shared host, by that folder."""
        return {
            scope.lower(): site
            for host, site_ids in self._site_ids.items()
            for site in map(self._scope.sites.get, site_ids if len(site_ids) > 1 else ())
            if site
            for scope in site.scopes[:1]
            if scope.startswith(f"{host}/") and scope != f"{host}/"
        }

    @cached_property
    def _site_ids(self) -> dict[str, list[int]]:
        """By host, the sites of its visible pages."""
        sources = self._sources[self._slots]
        found: dict[str, list[int]] = {}
        for host, site_id in map(split_source, np.unique(sources[run_starts(sources)]).tolist()):
            found.setdefault(self._hosts[host], []).append(site_id)
        return found

    @cached_property
    def _own_names(self) -> dict[str, str]:
        """What each host's home page calls it, or else what another of its pages does."""
        said = self._stored.rows["site_name"][self._index.page_ids]
        slots = self._slots[said[self._slots] > 0]
        by_host = np.zeros(len(self._hosts), np.int32)
        for some in (slots, slots[self._index.by_slot("is_home")[slots] > 0]):
            by_host[split_source(self._sources[some])[0]] = said[some]
        names = list(self._stored.numbers)
        return {self._hosts[host]: names[by_host[host]] for host in by_host.nonzero()[0].tolist()}


def _is_main_host(site: Site, host: str) -> bool:
    is_domain = any(scope.startswith("*.") for scope in site.scopes)
    return not is_domain or host in map(authority_of, site.starts[:1])
