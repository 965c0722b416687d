"""Bringing the ledger into line after a change of rules. All of it needs the writers' lock."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of
from indexer.ledger.control import note_site_change
from indexer.ledger.details import keep_messages
from indexer.ledger.frontier import STORED, UrlKind, requeue
from indexer.ledger.link_results import barred_link_results
from indexer.ledger.links import links_to
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Refusal, Scope, Site, matches_any
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import as_json, numbers, run, scalar

_ROWS_AT_ONCE = 10_000
_BY_RULE = (
    Reason.OUT_OF_SCOPE,
    Reason.EXCLUDED,
    Reason.NOT_INCLUDED,
    Reason.DEPTH,
    Reason.PRIVATE_ADDRESS,
)
# A rule does not replace these, as they will hold again when it is lifted.
_LASTING = (Reason.NOFOLLOW, Reason.TRAP, Reason.UNSUPPORTED, Reason.URL_LENGTH)


def apply_rules(conn: Connection, before: Policy, site_ids: Collection[int]) -> Policy:
    """Follow a change to some sites since `before`, and return today's policy.

    URLs move to the narrowest site that covers them. What the rules now bar is skipped and erased,
    and what they now allow is queued.
    """
    policy = Policy.load(conn)
    versions = (one.scope.sites.get(site_id) for site_id in site_ids for one in (before, policy))
    changed = Scope(filter(None, versions))
    scopes = [scope for site in changed.sites.values() for scope in site.scopes]
    allowed = []
    for rows in _rows_on(conn, scopes, site_ids):
        allowed += _sort_out(conn, before, policy, changed, rows)
    reopen(conn, allowed)
    erase_barred_links(conn, policy)
    follow_marks(conn, before, policy, scopes)
    for site_id in policy.scope.sites.keys() & site_ids:
        _apply_budget(conn, policy.scope.sites[site_id])
    note_site_change(conn)
    return policy


def follow_marks(conn: Connection, before: Policy, policy: Policy, scopes: Iterable[str]) -> None:
    """Take back what the pages that have just turned internal say of public ones."""
    hidden = [
        row.id
        for rows in ([] if policy.has_same_internal_urls(before) else _rows_on(conn, scopes))
        for row in rows
        if policy.is_internal(row.url, row.site_id)
        and not before.is_internal(
            row.url, row.site_id if row.site_id in before.scope.sites else None
        )
    ]
    _withdraw_links(conn, hidden, policy.is_internal)


def clear_site(conn: Connection, site: Site, others: Scope) -> None:
    """Erase a site's pages and forget its URLs, but for those that another site leads to."""
    rows = run(
        conn,
        "SELECT id, url, reason, depth, referrer FROM urls WHERE site_id = %(site)s",
        site=site.id,
    )
    ids, urls = [row.id for row in rows], {row.url for row in rows}
    _withdraw_links(conn, ids)
    erase_pages(conn, ids)
    covered = [row for row in rows if row.depth is not None and others.site_of(row.url)]
    starts = {start for other in others.sites.values() for start in other.starts}
    links = links_to(conn, [row.url for row in covered])
    reached = starts | {link.target_url for link in links if link.is_followed}
    kept = [row for row in covered if row.url in reached or (row.referrer or row.url) not in urls]
    refusal = Refusal(Reason.OUT_OF_SCOPE)
    skip(conn, {row.id: refusal for row in kept if row.reason != Reason.TAKEN_DOWN})
    run(
        conn,
        """DELETE FROM urls WHERE site_id IS NULL AND reason = %(reason)s
               AND referrer IN (SELECT url FROM urls WHERE site_id = %(site)s);
           UPDATE urls SET site_id = NULL, depth = greatest(depth, (url <> ALL(%(starts)s))::int)
           WHERE id = ANY(%(kept)s);
           DELETE FROM urls WHERE site_id = %(site)s""",
        site=site.id,
        reason=Reason.OUT_OF_SCOPE,
        starts=list(starts & urls),
        kept=numbers(row.id for row in kept),
    )


def skip(conn: Connection, refusals: dict[int, Refusal]) -> None:
    """Mark URLs as barred, and erase their pages."""
    if not refusals:
        return
    hiding = (Reason.EXCLUDED, Reason.TAKEN_DOWN)
    _withdraw_links(conn, [url_id for url_id, why in refusals.items() if why.reason in hiding])
    erase_pages(conn, list(refusals))
    keep_messages(conn, (why.detail for why in refusals.values()))
    run(
        conn,
        """UPDATE urls u SET state = 'skipped', reason = r.reason, detail = r.detail,
               next_fetch_at = NULL, etag = NULL, last_modified = NULL, body_digest = NULL
           FROM json_to_recordset(%(rows)s) AS r (id int, reason text, detail text)
           WHERE u.id = r.id AND NOT (u.reason IN %(lasting)s AND u.fetched_at IS NULL);
           DELETE FROM frontier WHERE url_id = ANY(%(ids)s)""",
        rows=as_json({"id": url_id, **why._asdict()} for url_id, why in refusals.items()),
        ids=numbers(refusals),
        lasting=_LASTING,
    )


def reopen(conn: Connection, url_ids: Collection[int]) -> None:
    """Put URLs that a rule barred back as they would be had there never been one."""
    if not url_ids:
        return
    unfetched = run(
        conn,
        """DELETE FROM urls WHERE id = ANY(%(ids)s) AND depth IS NULL;
           SELECT id, url, reason, referrer FROM urls
           WHERE id = ANY(%(ids)s) AND fetched_at IS NULL AND found_by = 'link'""",
        ids=numbers(url_ids),
    )
    # The page on which a URL was found mostly settles it, and spares reading every page's links.
    first = links_to(conn, [row.url for row in unfetched], {row.referrer for row in unfetched})
    doubted = {link.target_url for link in first if not link.is_followed}
    doubted |= {row.url for row in unfetched if row.reason == Reason.NOFOLLOW}
    doubted -= {link.target_url for link in links_to(conn, doubted) if link.is_followed}
    nofollow = {row.id: Refusal(Reason.NOFOLLOW) for row in unfetched if row.url in doubted}
    skip(conn, nofollow)
    requeue(conn, "u.id = ANY(%(ids)s)", ids=list(set(url_ids) - nofollow.keys()))


def erase_barred_links(conn: Connection, policy: Policy) -> list[str]:
    """Erase the link results whose targets are now barred, and return those."""
    if barred := barred_link_results(conn, policy):
        from indexer.indexing.deletes import drop_link_results

        drop_link_results(conn, barred)
    return list(barred.values())


def erase_pages(conn: Connection, url_ids: list[int]) -> None:
    """Erase what is stored of these URLs, if anything."""
    if _is_any_stored(conn, url_ids):
        from indexer.indexing.deletes import drop_pages

        drop_pages(conn, url_ids)


def over_budget(site: Site) -> Refusal:
    return Refusal(Reason.BUDGET, Message("%(count)s pages", count=site.max_pages))


def count_stored(conn: Connection, site_id: int) -> int:
    statement = f"SELECT count(*) FROM urls WHERE site_id = %(site)s AND state IN {STORED}"
    return int(scalar(conn, statement, site=site_id))


def _is_any_stored(conn: Connection, url_ids: list[int]) -> bool:
    """Asked first, as the index's code is slow to load."""
    statement = "SELECT EXISTS (SELECT FROM raw_pages WHERE url_id = ANY(%(ids)s))"
    return bool(url_ids and scalar(conn, statement, ids=numbers(url_ids)))


def _withdraw_links(
    conn: Connection, url_ids: list[int], is_spared: Callable[[str, int | None], bool] | None = None
) -> None:
    if _is_any_stored(conn, url_ids):
        from indexer.indexing.links.hidden_sources import withdraw_links

        withdraw_links(conn, url_ids, is_spared)


def _rows_on(
    conn: Connection, scopes: Iterable[str], site_ids: Collection[int] = ()
) -> Iterator[Sequence[Any]]:
    """Yield the URLs on the hosts of some scopes, and those of some sites."""
    hosts = {scope.partition("/")[0] for scope in scopes}
    after = 0
    while hosts and (
        rows := run(
            conn,
            """SELECT id, url, site_id, state, reason, detail, depth, kind FROM urls
               WHERE id > %(after)s AND (site_id = ANY(%(sites)s) OR url LIKE ANY(%(domains)s)
                                         OR split_part(url, '/', 3) = ANY(%(hosts)s))
               ORDER BY id LIMIT %(limit)s""",
            sites=numbers(site_ids),
            hosts=list(hosts),
            domains=[f"%{host[2:]}%" for host in hosts if host.startswith("*.")],
            after=after,
            limit=_ROWS_AT_ONCE,
        )
    ):
        yield rows
        after = rows[-1].id


def _sort_out(
    conn: Connection, before: Policy, policy: Policy, changed: Scope, rows: Sequence[Any]
) -> list[int]:
    """Move and skip URLs, and return those to reopen."""
    scope = policy.scope
    moved: list[dict[str, Any]] = []
    barred: dict[int, Refusal] = {}
    allowed: list[int] = []
    for row in rows:
        owner = covering = scope.site_of(row.url)
        if row.kind != UrlKind.PAGE and scope.has_host(authority_of(row.url)):
            owner = owner or scope.sites.get(row.site_id)
        if owner is None:
            continue
        if owner.id != row.site_id:
            kind = UrlKind.PAGE if row.kind == UrlKind.ATTACHMENT else row.kind
            moved.append({"id": row.id, "site_id": owner.id, "kind": kind})
        is_bound = row.site_id in changed.sites or any(changed.covering(row.url))
        if row.reason == Reason.TAKEN_DOWN or not is_bound:
            continue
        if row.depth is None:  # it was imported, so it needs no way in for the crawler
            refusal = policy.barred(row.url, owner)
        else:
            refusal = policy.refusal(row.url, owner, row.depth, is_page=row.kind == UrlKind.PAGE)
        if refusal:
            if refusal != (row.reason, row.detail):
                barred[row.id] = refusal
        elif _is_lifted(row, owner, before) and (covering or row.reason != Reason.OUT_OF_SCOPE):
            allowed.append(row.id)
    _move(conn, moved)
    skip(conn, barred)
    return allowed


def _is_lifted(row: Any, site: Site, before: Policy) -> bool:
    """Tell whether a URL that no rule bars was held back by one."""
    if row.reason == Reason.NOFOLLOW:  # a followed link may have been found meanwhile
        return before.barred(row.url) is not None
    if row.reason == Reason.TRAP:
        former = before.scope.sites.get(site.id)
        named = {*former.include, *former.no_trap} if former else set()
        return matches_any({*site.include, *site.no_trap} - named, row.url)
    return row.reason in _BY_RULE


def _move(conn: Connection, moved: list[dict[str, Any]]) -> None:
    run(
        conn,
        """UPDATE urls u SET site_id = m.site_id, kind = m.kind
           FROM json_to_recordset(%(rows)s) AS m (id int, site_id int, kind text)
           WHERE u.id = m.id""",
        rows=as_json(moved),
    )
    add_to_backlog(conn, [row["id"] for row in moved])


def _apply_budget(conn: Connection, site: Site) -> None:
    if site.max_pages is None or count_stored(conn, site.id) < site.max_pages:
        condition = "u.site_id = %(site)s AND u.state = 'skipped' AND u.reason = %(budget)s"
        requeue(conn, condition, site=site.id, budget=Reason.BUDGET)
        return
    farthest = run(
        conn,
        f"""SELECT id FROM urls WHERE site_id = %(site)s AND state IN {STORED}
            AND depth IS NOT NULL ORDER BY depth, id OFFSET %(budget)s""",
        site=site.id,
        budget=site.max_pages,
    )
    skip(conn, {row.id: over_budget(site) for row in farthest})
