"""Adding, changing and removing sites. The index needs a catch-up afterwards."""

from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection

from indexer.admin.reports.advice import site_notices
from indexer.admin.rescope import apply_rules, clear_site
from indexer.admin.site_access import change_access
from indexer.base.errors import ZhusouError
from indexer.base.messages import Message
from indexer.base.networks import is_private, look_up
from indexer.base.urls import host_of, readable
from indexer.ledger.control import end_rests, note_site_change
from indexer.ledger.frontier import queue_first, shorten_waits
from indexer.ledger.policy import Policy
from indexer.ledger.scope import SITE_COLUMNS, Scope, Site, default_scope, start_scope
from indexer.ledger.sites.lists import TypedSite, parse_site
from indexer.ledger.sites.rendering import NO_RENDER_EXTRA, can_render
from indexer.ledger.sites.rules import PATTERN_RULES, Rules, checked_rules
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import run, scalar

START_RESTS_SECONDS = 60
"""Adding a site again fetches its start page, unless that was fetched this recently."""
_LOOK_UPS_AT_ONCE = 16


class Added(NamedTuple):
    site: Site
    is_new: bool
    notices: list[Message]  # what the operator may not expect


def list_sites(conn: Connection) -> list[Site]:
    return list(Scope.load(conn).sites.values())


def find_site(conn: Connection, name: str | int) -> Site:
    """Return the site with this number or URL."""
    known = Scope.load(conn).sites
    if str(name).isdecimal():
        site = known.get(int(name))
    else:
        site = _Directory(known.values()).find(parse_site(str(name)))
    if site is None:
        raise ZhusouError(
            "There is no site %(name)s; `zhusou site list` shows them.", name=str(name)
        )
    return site


def add_site(conn: Connection, typed: str, **rules: Any) -> Site:
    return add_sites(conn, [parse_site(typed)], **rules)[0].site


def add_sites(
    conn: Connection, typed: Sequence[TypedSite], reset: Collection[str] = (), **rules: Any
) -> list[Added]:
    """Add sites and queue their starts. `reset` and `rules` name fields of `Rules`.

    A site that exists gains the start URL and the rules. Its include and exclude rules and its
    headers stay, unless they are reset.
    """
    hosts = list({host_of(start) for one in typed for start in one.starts})
    with ThreadPoolExecutor(_LOOK_UPS_AT_ONCE) as pool:
        addresses = dict(zip(hosts, pool.map(look_up, hosts), strict=True))
    lock_writers(conn)
    before = Policy.load(conn)
    known = _Directory(before.scope.sites.values())
    starts: dict[int, list[str]] = {}
    ruled = set()
    for one in typed:
        # A domain may lack www, or a host of its own name.
        located = [start for start in one.starts if addresses[host_of(start)]]
        one = one._replace(starts=located or one.starts)
        if (site := known.find(one)) is None:
            private = is_private(addresses[host_of(located[0])][0]) if located else None
            site = _insert(conn, one, private, before.scope)
        given = {name: getattr(Rules, name) for name in reset} | rules
        given |= {"fixed_name": one.name} if one.name and "fixed_name" not in rules else {}
        for kind in PATTERN_RULES & rules.keys() - set(reset):
            given[kind] = [*getattr(site, kind), *rules[kind]]
        if "headers" in rules and "headers" not in reset:
            given["headers"] = [*(f"{name}:" for name in site.header_names), *rules["headers"]]
        if given or site.id not in before.scope.sites:
            ruled.add(site.id)
        site = _update(conn, site, starts=list(dict.fromkeys(site.starts + one.starts)))
        known.add(_edit(conn, site, given))
        starts.setdefault(site.id, []).extend(one.starts)
    policy = apply_rules(conn, before, ruled)
    added = []
    for site_id, urls in starts.items():
        site = policy.scope.sites[site_id]
        for url in urls:
            queue_first(conn, url, policy.scope.site_of(url) or site, "seed", START_RESTS_SECONDS)
        end_rests(conn, site_id)
        is_new = site_id not in before.scope.sites
        has_turned = is_new or site.internal > before.scope.sites[site_id].internal
        is_unasked = has_turned and rules.get("internal") is None
        added.append(Added(site, is_new, site_notices(policy, site, is_unasked)))
    every_start = [url for urls in starts.values() for url in urls]
    run(conn, "DELETE FROM submissions WHERE url = ANY(%(urls)s)", urls=every_start)
    return added


def edit_site(conn: Connection, site_id: int, **rules: Any) -> Site:
    """Change the given fields of `Rules`. What they now bar leaves the index at once."""
    lock_writers(conn)
    before = Policy.load(conn)
    site = _edit(conn, find_site(conn, site_id), rules)
    apply_rules(conn, before, [site.id])
    end_rests(conn, site.id)
    return site


def remove_site(conn: Connection, site_id: int) -> list[Message]:
    """Erase a site and its pages. What was internal stays so; return a notice of that, if any."""
    lock_writers(conn)
    before, site = Policy.load(conn), find_site(conn, site_id)
    others = Scope(other for other in before.scope.sites.values() if other.id != site.id)
    clear_site(conn, site, others)
    run(conn, "DELETE FROM sites WHERE id = %(id)s", id=site.id)
    kept = _keep_internal(conn, site, others) if site.internal else []
    apply_rules(conn, before, [site.id])
    return [
        Message(
            "%(folder)s stays internal, until it is added again as a public site.",
            folder=readable(scope),
        )
        for scope in kept
    ]


def widen_site(conn: Connection, site: Site, url: str) -> None:
    """Let a site cover the folder of the URL to which its start redirects."""
    _rescope(conn, site, [*site.scopes, start_scope(url)])


def widen_to_folder(conn: Connection, site: Site, page: str) -> None:
    """Let a site cover the folder around a start that was taken for a folder, and is a page."""
    guessed, folder = start_scope(page), default_scope(page)
    is_taken = scalar(conn, "SELECT true FROM sites WHERE %(folder)s = ANY(scopes)", folder=folder)
    if guessed in site.scopes and not is_taken:
        _rescope(conn, site, [folder if scope == guessed else scope for scope in site.scopes])


def settle_privacy(conn: Connection, site_id: int, private: bool) -> None:
    """Record where a site is, if its name had no address when it was added."""
    run(
        conn,
        """UPDATE sites SET private = %(private)s, internal = internal OR %(private)s
           WHERE id = %(id)s AND private IS NULL""",
        id=site_id,
        private=private,
    )
    note_site_change(conn)


class _Directory:
    """Sites by the ways in which they are typed."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self._by_start: dict[str, Site] = {}
        self._by_scope: dict[str, Site] = {}
        for site in sites:
            self.add(site)

    def add(self, site: Site) -> None:
        if not site.url.startswith("*."):
            self._by_start |= dict.fromkeys(site.starts, site)
        for scope in site.scopes:
            holder = self._by_scope.get(scope, site)
            if holder.id == site.id or scope == site.scopes[0]:
                self._by_scope[scope] = site

    def find(self, typed: TypedSite) -> Site | None:
        return self._by_start.get(typed.url) or self._by_scope.get(typed.scope)


def _insert(conn: Connection, typed: TypedSite, private: bool | None, others: Scope) -> Site:
    outer = others.site_around(typed.scope)
    statement = "DELETE FROM internal_folders WHERE scope = %(scope)s RETURNING true"
    was_internal = scalar(conn, statement, scope=typed.scope)
    [row] = run(
        conn,
        f"""INSERT INTO sites (url, starts, scopes, private, internal)
            VALUES (%(url)s, %(starts)s, %(scopes)s, %(private)s, %(internal)s)
            RETURNING {SITE_COLUMNS}""",
        url=typed.url,
        starts=typed.starts,
        scopes=[typed.scope],
        private=private,
        internal=bool(private or was_internal or (outer and outer.internal)),
    )
    return Site(**row._asdict())


def _edit(conn: Connection, site: Site, rules: dict[str, Any]) -> Site:
    if rules.get("render") and not site.render and not can_render():
        raise ZhusouError(NO_RENDER_EXTRA)
    edited = _update(conn, site, **checked_rules(rules) | change_access(conn, site, rules))
    if edited.render != site.render:
        run(
            conn,
            """UPDATE urls SET etag = NULL, last_modified = NULL, next_fetch_at = now()
               WHERE site_id = %(site)s AND next_fetch_at IS NOT NULL""",
            site=site.id,
        )
    if edited.revisit_hours and edited.revisit_hours != site.revisit_hours:
        shorten_waits(conn, edited)
    if site.fixed_name and not edited.fixed_name:  # its home page names it again
        query = "SELECT ARRAY(SELECT id FROM urls WHERE site_id = %(site)s AND depth = 0)"
        add_to_backlog(conn, scalar(conn, query, site=site.id))
        edited = _update(conn, edited, name="")
    return edited


def _update(conn: Connection, site: Site, **values: Any) -> Site:
    if changed := {name: value for name, value in values.items() if value != getattr(site, name)}:
        columns = ", ".join(f"{name} = %({name})s" for name in changed)
        run(conn, f"UPDATE sites SET {columns} WHERE id = %(id)s", id=site.id, **changed)
    return replace(site, **changed)


def _rescope(conn: Connection, site: Site, scopes: list[str]) -> None:
    before = Policy.load(conn)
    _update(conn, site, scopes=scopes)
    apply_rules(conn, before, [site.id])


def _keep_internal(conn: Connection, site: Site, others: Scope) -> list[str]:
    """Pass a removed site's mark to the sites inside it and to its folders, and return those.

    A whole private host needs none, as any site that is added there starts internal.
    """
    alone = Scope([site])
    for inner in others.sites.values():
        if alone.site_around(inner.scopes[0]):
            _update(conn, inner, internal=True)
    is_alone = site.private and not any(map(others.site_around, site.scopes))
    kept = [scope for scope in site.scopes if scope.partition("/")[2] or not is_alone]
    statement = (
        "INSERT INTO internal_folders SELECT unnest(%(kept)s::text[]) ON CONFLICT DO NOTHING"
    )
    run(conn, statement, kept=kept)
    return kept
