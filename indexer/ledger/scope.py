"""Which site an address belongs to, and whether that site's rules let it be fetched."""

import fnmatch
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, Self
from urllib.parse import unquote

from sqlalchemy import Connection, select

from indexer.base.reasons import Reason
from indexer.base.urls import folder_of, host_of, readable, registrable_domain
from indexer.store.schema.crawl import sites

if TYPE_CHECKING:
    pass

_SLASHES = re.compile(r"(?<!:)//+")


class Refusal(NamedTuple):
    reason: Reason
    detail: str | None = None


@dataclass(frozen=True)
class Site:
    """A row of `sites`."""

    id: int
    url: str
    starts: list[str]
    scopes: list[str]
    include: list[str]
    exclude: list[str]
    max_depth: int | None
    max_pages: int | None
    weight: float
    fixed_weight: float | None
    render: bool
    internal: bool
    private: bool | None
    certificate: str | None

    def refusal(self, url: str, depth: int | None, *, is_page: bool = True) -> Refusal | None:
        """Return the rule that bars an address. Only pages need to match an include rule."""
        if url in self.starts:
            return None
        if self.exclude or self.include:
            spellings = _spellings(url)
            for rule in self.exclude:
                if _matches(rule, spellings):
                    return Refusal(Reason.EXCLUDED, f"exclude {rule}")
            needs_match = self.include and is_page and depth != 0
            if needs_match and not any(_matches(rule, spellings) for rule in self.include):
                return Refusal(Reason.NOT_INCLUDED, f"include {' '.join(self.include)}")
        if self.max_depth is not None and (depth or 0) > self.max_depth:
            return Refusal(Reason.DEPTH, f"depth {self.max_depth}")
        return None


class Scope:
    """Every site, as of one moment."""

    def __init__(self, found: Iterable[Site]) -> None:
        self.sites = {site.id: site for site in found}
        self._folders: dict[str, list[tuple[str, Site]]] = {}
        self._domains: list[tuple[str, Site]] = []
        covered = [(prefix, site) for site in self.sites.values() for prefix in site.scopes]
        for prefix, site in sorted(covered, key=lambda pair: (-len(pair[0]), pair[1].id)):
            if prefix.startswith("*."):
                self._domains.append((prefix[1:], site))
            else:
                self._folders.setdefault(prefix.partition("/")[0], []).append((prefix, site))

    @classmethod
    def load(cls, conn: Connection) -> Self:
        columns = [sites.c[field.name] for field in fields(Site)]
        return cls(Site(*row) for row in conn.execute(select(*columns).order_by(sites.c.id)))

    def site_of(self, url: str) -> Site | None:
        """Return the narrowest site that covers a normalised address."""
        rest = url.partition("://")[2]
        host = rest.partition("/")[0]
        for prefix, site in self._folders.get(host, ()):
            if rest.startswith(prefix):
                return None if _climbs(rest) else site
        return self._domain_site(host)

    def has_host(self, host: str) -> bool:
        """Tell whether some site lives on a host, given with its port."""
        return host in self._folders or self._domain_site(host) is not None

    def is_sibling(self, url: str) -> bool:
        """Tell whether an address has the same registrable domain as some site."""
        return registrable_domain(host_of(url)) in self._registrable_domains

    @cached_property
    def _registrable_domains(self) -> set[str]:
        starts = (start for site in self.sites.values() for start in site.starts)
        return {registrable_domain(host_of(start)) for start in starts}

    def _domain_site(self, host: str) -> Site | None:
        for suffix, site in self._domains:
            if f".{host if ':' in suffix else host.partition(':')[0]}".endswith(suffix):
                return site
        return None


def default_scope(url: str) -> str:
    """Return the default scope of a start URL."""
    return folder_of(url).partition("://")[2]


def _climbs(url: str) -> bool:
    """Many servers decode %2F before they resolve `..`, which would leave the folder."""
    return ".." in url and bool(re.search(r"(/|%2F|%5C)\.\.(/|%2F|%5C|;)", url.partition("?")[0]))


def _spellings(url: str) -> set[str]:
    """Return the forms that a server may read as one, so that none slips past a rule."""
    return {url, _SLASHES.sub("/", unquote(readable(url)))}


def _matches(rule: str, spellings: set[str]) -> bool:
    return any(map(_compiled(rule).match, spellings))


@lru_cache(maxsize=1024)
def _compiled(rule: str) -> re.Pattern[str]:
    """A rule matches anywhere; `*` stands for any text, and a last `$` for the end."""
    anywhere = re.sub(r"^\^?(https?(?=://))?", "*", rule).replace(".*", "*")
    glob = anywhere[:-1] if anywhere.endswith("$") else anywhere + "*"
    return re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", glob)), re.IGNORECASE)
