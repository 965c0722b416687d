"""Adding, changing and removing sites. Call `catch_up` afterwards, outside the transaction."""

import ssl
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, delete, insert, text, update

from indexer.admin.rescope import apply_rules
from indexer.base.errors import ZhusouError
from indexer.base.networks import is_private, look_up
from indexer.base.urls import MAX_URL_CHARS, authority_of, host_of, parse_address, readable
from indexer.ledger.control import end_rests, note_site_change
from indexer.ledger.frontier import queue_first
from indexer.ledger.rendering import NO_RENDER_EXTRA, can_render
from indexer.ledger.scope import Scope, Site, default_scope
from indexer.store.locks import lock_writers
from indexer.store.schema.crawl import sites, submissions

MAX_RULES = 1000
MAX_WEIGHT = 100
START_RESTS_SECONDS = 60
"""Adding a site again fetches its start page, unless that was fetched this recently."""
_MAX_INTEGER = 2**31 - 1


@dataclass(frozen=True)
class Rules:
    """What an operator may set. None means no limit, or that Zhusou decides."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_depth: int | None = None
    max_pages: int | None = None
    fixed_weight: float | None = None
    render: bool = False
    internal: bool | None = None
    private: bool | None = None
    certificate: str | None = None

    @classmethod
    def of(cls, site: Site) -> Self:
        return cls(**{field.name: getattr(site, field.name) for field in fields(cls)})


class Typed(NamedTuple):
    """A site as a person typed it."""

    url: str
    scope: str
    starts: list[str]


def list_sites(conn: Connection) -> list[Site]:
    return list(Scope.load(conn).sites.values())


def find_site(conn: Connection, name: str | int) -> Site:
    """Return the site with this number or address."""
    known = list_sites(conn)
    if str(name).isdecimal():
        site = next((site for site in known if site.id == int(name)), None)
    else:
        site = _same_site(known, parse_site(str(name)).scope)
    if site is None:
        raise ZhusouError(f"There is no site {name}; `zhusou site list` shows them.")
    return site


def add_site(conn: Connection, typed: str, **rules: Any) -> Site:
    """Add a start URL or a *.domain, and queue its start. `rules` are fields of `Rules`.

    If a site with that scope exists, it gains the start URL and the given rules.
    """
    url, scope, starts = parse_site(typed)
    located = {start: addresses for start in starts if (addresses := look_up(host_of(start)))}
    private = next((is_private(addresses[0]) for addresses in located.values()), None)
    starts = list(located) or starts  # a domain may lack www, or a host of its own name
    lock_writers(conn)
    before = Scope.load(conn)
    site = _same_site(list(before.sites.values()), scope)
    if site is None:
        outer = before.site_of(starts[0])
        internal = bool(private or (outer and outer.internal))
        row = {"url": url, "scopes": [scope], "private": private, "internal": internal}
        site_id = conn.scalar(insert(sites).values(starts=starts, **row).returning(sites.c.id))
        assert site_id is not None
    else:
        site_id = site.id
        if added := [start for start in starts if start not in site.starts]:
            _update(conn, site_id, starts=site.starts + added)
            note_site_change(conn)
    if site is None or rules:
        edit_site(conn, site_id, **rules)
    after = Scope.load(conn)
    site = after.sites[site_id]
    for start in starts:
        queue_first(conn, start, after.site_of(start) or site, "seed", START_RESTS_SECONDS)
    end_rests(conn, site_id)
    conn.execute(delete(submissions).where(submissions.c.url.in_(starts)))
    return site


def edit_site(conn: Connection, site_id: int, **rules: Any) -> Site:
    """Change the given fields of `Rules`. What they now bar leaves the index at once."""
    lock_writers(conn)
    site = find_site(conn, site_id)
    if rules.get("render") and not site.render and not can_render():
        raise ZhusouError(NO_RENDER_EXTRA)
    if values := _checked(rules):
        _update(conn, site.id, **values)
    if values.get("render", site.render) != site.render:
        conn.execute(
            text("""UPDATE urls SET etag = NULL, last_modified = NULL, next_fetch_at = now()
                    WHERE site_id = :site AND next_fetch_at IS NOT NULL"""),
            {"site": site.id},
        )
    apply_rules(conn, site.id)
    end_rests(conn, site.id)
    return find_site(conn, site.id)


def remove_site(conn: Connection, site_id: int) -> None:
    """Erase a site with its addresses and pages, but for those that another site covers."""
    lock_writers(conn)
    apply_rules(conn, find_site(conn, site_id).id, leaving=True)
    conn.execute(delete(sites).where(sites.c.id == site_id))


def widen_site(conn: Connection, site: Site, url: str) -> None:
    """Let a site cover the folder of the address to which its start redirects."""
    _update(conn, site.id, scopes=[*site.scopes, default_scope(url)])
    apply_rules(conn, site.id)


def settle_privacy(conn: Connection, site_id: int, private: bool) -> None:
    """Record where a site is, if its name had no address when it was added."""
    unsettled = update(sites).where(sites.c.id == site_id, sites.c.private.is_(None))
    conn.execute(unsettled.values(private=private, internal=sites.c.internal | private))
    note_site_change(conn)


def _update(conn: Connection, site_id: int, **values: Any) -> None:
    conn.execute(update(sites).where(sites.c.id == site_id).values(**values))


def _same_site(known: list[Site], scope: str) -> Site | None:
    owners = [site for site in known if scope in site.scopes]
    return min(owners, key=lambda site: site.scopes.index(scope), default=None)


def parse_site(typed: str) -> Typed:
    before, star, domain = typed.strip().partition("*.")
    if not star or before not in ("", "http://", "https://"):
        url = parse_address(typed)
        if len(url) > MAX_URL_CHARS:
            raise ZhusouError(f"An address may have {MAX_URL_CHARS} characters at most.")
        return Typed(url, default_scope(url), [url])
    bare = parse_address(before + domain)
    host = authority_of(bare)
    if not bare.endswith(f"//{host}/") or not host_of(bare)[-1].isalpha() or "[" in host:
        raise ZhusouError(f"{readable(typed)}: write a whole domain as *.example.edu.cn")
    return Typed(f"*.{host}", f"*.{host}", [bare.replace("//", "//www.", 1), bare])


def _checked(rules: dict[str, Any]) -> dict[str, Any]:
    given = Rules(**rules)
    values = dict(rules)
    for name in {"include", "exclude"} & values.keys():
        values[name] = list(dict.fromkeys(filter(None, map(str.strip, values[name]))))
        if len(values[name]) > MAX_RULES or not all(map(str.isprintable, values[name])):
            raise ZhusouError(f"Give up to {MAX_RULES} {name} rules, each one printable line.")
    if given.max_depth is not None and not 0 <= given.max_depth <= _MAX_INTEGER:
        raise ZhusouError(f"The depth must be from 0 to {_MAX_INTEGER}.")
    if given.max_pages is not None and not 1 <= given.max_pages <= _MAX_INTEGER:
        raise ZhusouError(f"The page budget must be from 1 to {_MAX_INTEGER}.")
    if given.fixed_weight is not None:
        if not 0 < given.fixed_weight <= MAX_WEIGHT:
            raise ZhusouError(f"The weight must be above 0 and at most {MAX_WEIGHT}.")
        values["weight"] = given.fixed_weight
    if given.certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=given.certificate)
        except (ssl.SSLError, TypeError, ValueError) as error:
            raise ZhusouError("The certificate is not in PEM format.") from error
        if "PRIVATE KEY" in given.certificate:
            raise ZhusouError("Give the certificate alone, without its private key.")
    undecided = {name for name in ("internal", "private") if getattr(given, name) is None}
    return {name: value for name, value in values.items() if name not in undecided}
