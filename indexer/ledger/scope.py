"""Which sites cover a URL, and what each site's own rules say of it."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property, lru_cache
from typing import NamedTuple, Self
from urllib.parse import unquote

from sqlalchemy import Connection

from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.base.urls import folder_of, host_of, readable, registrable_domain
from indexer.store.sql import run

_EXTENSION = re.compile(r"\.[a-z]\w{0,5}$", re.IGNORECASE)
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
    name: str = ""
    fixed_name: str | None = None
    login: str | None = None
    header_names: Sequence[str] = ()
    proxy: str | None = None
    old_tls: bool = False
    renewed_at: datetime | None = None
    revisit_hours: float | None = None
    no_trap: Sequence[str] = ()

    @property
    def has_credentials(self) -> bool:
        return bool(self.login or self.header_names)

    def exclusion(self, url: str) -> Refusal | None:
        if self.exclude and url not in self.starts:
            spellings = _spellings(url)
            for rule in self.exclude:
                if _matches(rule, spellings):
                    return Refusal(Reason.EXCLUDED, Message("exclude %(rule)s", rule=rule))
        return None

    def beyond_reach(self, url: str, depth: int | None, *, is_page: bool) -> Refusal | None:
        """Return the include rule or depth limit that a URL misses. These bind no other site."""
        if url in self.starts:
            return None
        if self.include and is_page and depth != 0 and not matches_any(self.include, url):
            return Refusal(
                Reason.NOT_INCLUDED, Message("include %(rules)s", rules=" ".join(self.include))
            )
        if self.max_depth is not None and (depth or 0) > self.max_depth:
            return Refusal(Reason.DEPTH, Message("depth %(depth)s", depth=self.max_depth))
        return None


SITE_COLUMNS = ", ".join(field.name for field in fields(Site))


class Scope:
    """Every site, as of one moment."""

    def __init__(self, found: Iterable[Site]) -> None:
        self.sites = {site.id: site for site in found}
        self.has_exclusions = any(site.exclude for site in self.sites.values())
        self._by_scope: dict[str, list[Site]] = {}
        lengths: dict[str, set[int]] = {}
        for site in self.sites.values():
            for prefix in site.scopes:
                self._by_scope.setdefault(prefix, []).append(site)
                lengths.setdefault(prefix.partition("/")[0], set()).add(len(prefix))
        self._folder_lengths = {host: sorted(some, reverse=True) for host, some in lengths.items()}

    @classmethod
    def load(cls, conn: Connection) -> Self:
        return cls(
            Site(**row._asdict())
            for row in run(conn, f"SELECT {SITE_COLUMNS} FROM sites ORDER BY id")
        )

    def covering(self, url: str) -> Iterator[Site]:
        """Yield the sites that cover a normalised URL, the narrowest first."""
        rest = url.partition("://")[2] + "/"  # a folder may be named without its last slash
        host = rest.partition("/")[0]
        for length in self._folder_lengths.get(host, ()):
            if length <= len(rest):
                yield from self._by_scope.get(rest[:length], ())
        for domain in domain_scopes(host):
            yield from self._by_scope.get(domain, ())

    def site_of(self, url: str) -> Site | None:
        """Return the narrowest site that covers a normalised URL."""
        for site in self.covering(url):
            return None if _climbs(url) else site
        return None

    def site_around(self, scope: str) -> Site | None:
        """Return the narrowest site that covers the whole of a scope."""
        return next(self.covering(f"http://{scope}"), None)

    def has_host(self, host: str) -> bool:
        """Tell whether some site lives on a host, given with its port."""
        return host in self._folder_lengths or any(d in self._by_scope for d in domain_scopes(host))

    def is_sibling(self, url: str) -> bool:
        """Tell whether a URL has the same registrable domain as some site."""
        return registrable_domain(host_of(url)) in self._registrable_domains

    @cached_property
    def _registrable_domains(self) -> set[str]:
        starts = (start for site in self.sites.values() for start in site.starts)
        return {registrable_domain(host_of(start)) for start in starts}


@lru_cache(maxsize=4096)
def domain_scopes(host: str) -> tuple[str, ...]:
    """Return every `*.domain` that covers a host, given with its port, the narrowest first."""
    name, colon, port = host.partition(":")
    labels = name.split(".")
    domains = [f"*.{'.'.join(labels[first:])}" for first in range(len(labels))]
    return tuple(domain + end for domain in domains for end in dict.fromkeys([colon + port, ""]))


def default_scope(url: str) -> str:
    """Return the scope of the folder that holds a URL."""
    return folder_of(url).partition("://")[2]


def start_scope(url: str) -> str:
    """Return the scope of a start URL that has yet to be fetched.

    One such as /school is taken for a folder, until it answers with a page instead of a redirect.
    """
    name = url.removeprefix(folder_of(url))
    is_page = not name or "?" in name or _EXTENSION.search(name)
    return default_scope(url if is_page else f"{url}/")


def matches_any(rules: Iterable[str], url: str) -> bool:
    spellings = _spellings(url)
    return any(_matches(rule, spellings) for rule in rules)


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
