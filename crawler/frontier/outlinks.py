"""Entering the URLs that a group of pages led to. Needs the writers' lock."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection

from crawler.items import CrawlTask, FetchResult, Outlink
from indexer.base.messages import Message
from indexer.base.reasons import Reason, State
from indexer.base.urls import MAX_URL_CHARS
from indexer.extract.model.packed_links import packed_target
from indexer.ledger.details import keep_messages
from indexer.ledger.frontier import FIRST, Order, UrlKind
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Refusal, Site
from indexer.store.sql import as_json, run, scalar

_AT_ONCE = 5000
_LATELY = timedelta(minutes=10)
_KEPT_CHARS = MAX_URL_CHARS + 100  # PostgreSQL cannot index a much longer URL
# Refusals that hold for one way to a URL, and may not for the next.
_PASSING = (Reason.OUT_OF_SCOPE, Reason.NOFOLLOW, Reason.DEPTH, Reason.NOT_INCLUDED)

_ROWS = """
    SELECT * FROM json_to_recordset(%(rows)s) AS r (
        url text, site_id int, state text, reason text, detail text, depth int, kind text,
        found_by text, referrer text, anchor text, trail text[], priority float8,
        rereads bool)"""
_KNOWN = """
    SELECT u.url, u.state, u.reason, u.depth, u.fetched_at, u.kind
    FROM json_array_elements_text(%(urls)s) AS r (url) JOIN urls u USING (url)"""
_INSERT = f"""
    WITH r AS MATERIALIZED (
        SELECT nextval('urls_id_seq') AS id, * FROM ({_ROWS}) r
    ), entered AS (
        INSERT INTO urls (id, url, site_id, state, reason, detail, depth, kind, found_by, referrer,
                          anchor, trail)
        SELECT id, url, site_id, state, reason, detail, depth, kind, found_by, referrer, anchor,
               trail FROM r)
    INSERT INTO frontier (url_id, host, priority)
    SELECT id, split_part(url, '/', 3), priority FROM r WHERE state = 'queued'"""
_REOPEN = f"""
    WITH r AS ({_ROWS}), entered AS (
        UPDATE urls u SET site_id = r.site_id, kind = r.kind, depth = least(u.depth, r.depth),
            state = coalesce(r.state, u.state), reason = coalesce(r.reason, u.reason),
            detail = CASE WHEN r.state IS NULL THEN u.detail END, trail = r.trail,
            referrer = coalesce(r.referrer, u.referrer), anchor = coalesce(r.anchor, u.anchor),
            found_by = coalesce(r.found_by, u.found_by),
            etag = CASE WHEN r.rereads THEN NULL ELSE u.etag END,
            last_modified = CASE WHEN r.rereads THEN NULL ELSE u.last_modified END,
            body_digest = CASE WHEN r.rereads THEN NULL ELSE u.body_digest END
        FROM r WHERE u.url = r.url RETURNING u.id, u.url, r.priority)
    INSERT INTO frontier (url_id, host, priority)
    SELECT id, split_part(url, '/', 3), priority FROM entered ON CONFLICT DO NOTHING"""
_LOWER = """
    UPDATE urls u SET depth = r.depth FROM json_to_recordset(%(rows)s) AS r (url text, depth int)
    WHERE u.url = r.url"""
# Not a join: the planner takes the unclaimed rows to be few, and would pair each with every row.
_RAISE = """
    WITH raised AS MATERIALIZED (
        SELECT array_agg(id) AS ids, jsonb_object_agg(id, priority) AS priorities
        FROM json_to_recordset(%(rows)s) AS r (url text, priority float8) JOIN urls USING (url))
    UPDATE frontier f SET priority = (
        SELECT CASE WHEN %(adds)s THEN f.priority + given ELSE greatest(f.priority, given) END
        FROM raised, CAST(priorities -> f.url_id::text AS float8) AS given)
    WHERE url_id = ANY (CAST((SELECT ids FROM raised) AS int[])) AND worker IS NULL"""


class _Lead(NamedTuple):
    found: Outlink
    site: Site | None
    depth: int
    source: CrawlTask
    refusal: Refusal | None


class OutlinkWriter:
    """One group's new URLs. Ids follow the order of links, which breadth-first relies on."""

    def __init__(self, policy: Policy, order: Order, max_depth: int, began_at: datetime) -> None:
        self._policy, self._scope = policy, policy.scope
        self._order = order
        self._max_depth = max_depth
        self._lately = max(began_at, datetime.now(UTC) - _LATELY)
        self._raised: dict[str, float] = {}

    def enter(self, conn: Connection, results: list[FetchResult], depths: dict[int, int]) -> int:
        """Return how many URLs joined the frontier."""
        queued = 0
        leads = self._leads(results, depths)
        while some := list(islice(leads, _AT_ONCE)):
            queued += self._enter(conn, some)
        for result in results:
            for url, priority in result.raised.items():
                self._raise(url, priority)
        if self._raised:
            rows = as_json({"url": url, "priority": p} for url, p in self._raised.items())
            run(conn, _RAISE, rows=rows, adds=self._order is Order.BEST)
        return queued

    def _leads(self, results: list[FetchResult], depths: dict[int, int]) -> Iterator[_Lead]:
        for result in results:
            task = result.task
            for found in result.found:
                # The sites may have changed since the link was admitted.
                site = None
                if found.site_id is not None:
                    site = self._scope.site_of(found.url) or self._scope.sites.get(found.site_id)
                    if site is None:
                        continue
                depth = min(task.depth, depths.get(task.id) or task.depth) + found.steps
                yield _Lead(found, site, depth, task, self._refusal(found, site, depth))

    def _refusal(self, found: Outlink, site: Site | None, depth: int) -> Refusal | None:
        if self._policy.takedowns.covers(found.url):
            return Refusal(Reason.TAKEN_DOWN)
        if len(found.url) > MAX_URL_CHARS:
            return Refusal(Reason.URL_LENGTH, Message("%(count)s characters", count=MAX_URL_CHARS))
        if 0 < self._max_depth < depth and not found.refusal:
            return Refusal(Reason.DEPTH, f"DEPTH_LIMIT {self._max_depth}")
        if found.refusal or site is None:
            return found.refusal
        return self._policy.refusal(found.url, site, depth, is_page=found.kind == UrlKind.PAGE)

    def _enter(self, conn: Connection, leads: list[_Lead]) -> int:
        best: dict[str, _Lead] = {}
        for lead in leads:
            url = lead.found.url[:_KEPT_CHARS]
            first = best.setdefault(url, lead)
            if (bool(lead.refusal), lead.depth) < (bool(first.refusal), first.depth):
                best[url] = lead
        reopened, lowered = [], []
        for row in run(conn, _KNOWN, urls=as_json(best)):
            lead = best.pop(row.url)
            if reopening := self._reopening(conn, row, lead):
                reopened.append(reopening)
                continue
            if row.depth is not None and lead.depth < row.depth and not lead.refusal:
                lowered.append({"url": row.url, "depth": lead.depth})
            if row.state == State.QUEUED and not lead.refusal:
                self._raise(row.url, lead.found.priority)
        if best:
            keep_messages(conn, (lead.refusal.detail for lead in best.values() if lead.refusal))
            run(conn, _INSERT, rows=as_json(_row(*pair) for pair in best.items()))
        if reopened:
            run(conn, _REOPEN, rows=as_json(reopened))
        if lowered:
            run(conn, _LOWER, rows=as_json(lowered))
        return sum(not lead.refusal for lead in best.values()) + len(reopened)

    def _reopening(self, conn: Connection, row: Any, lead: _Lead) -> dict[str, Any] | None:
        """Return the new row of a known URL, if this lead makes it due."""
        if lead.refusal or lead.site is None or row.reason == Reason.TAKEN_DOWN:
            return None
        # A page that was asked for by name gives a second chance to what was taken for a trap.
        is_trusted = row.reason == Reason.TRAP and lead.source.priority >= FIRST
        is_picture = row.reason == Reason.UNSUPPORTED and lead.found.found_by == "picture"
        is_passing = row.reason in _PASSING or is_trusted or is_picture
        if row.state == State.SKIPPED and is_passing and row.fetched_at is None:
            return _row(row.url, lead)
        again = _row(row.url, lead) | {"state": None, "reason": None, "kind": row.kind}
        # A shorter way to a page may bring its links within the depth limit.
        is_limited = self._max_depth or lead.site.max_depth is not None
        if row.depth is None or (
            is_limited and lead.depth < row.depth and row.state == State.INDEXED
        ):
            return again | {"rereads": True}
        changed_at = lead.found.changed_at
        is_held_back = row.reason in (Reason.BUDGET, Reason.RETRY_AFTER)
        has_changed = changed_at and row.fetched_at and changed_at > row.fetched_at
        if (has_changed and not is_held_back) or self._is_linked_anew(conn, row, lead):
            return again | dict.fromkeys(["referrer", "anchor", "found_by"])
        return None

    def _is_linked_anew(self, conn: Connection, row: Any, lead: _Lead) -> bool:
        """Tell whether a page that was gone has a link that it had not."""
        if row.state != State.GONE or lead.found.found_by != "link" or row.fetched_at is None:
            return False
        if not lead.source.is_stored:  # each new page repeats the broken links of its template
            return bool(row.fetched_at < self._lately)
        query = "SELECT position(%(target)s IN packed) > 0 FROM page_links WHERE url_id = %(id)s"
        return not scalar(conn, query, target=packed_target(row.url), id=lead.source.id)

    def _raise(self, url: str, priority: float) -> None:
        if self._order is Order.BEST:
            priority += self._raised.get(url, 0)
        self._raised[url] = max(priority, self._raised.get(url, priority))


def _priority(lead: _Lead) -> float:
    return FIRST if lead.depth == 0 else lead.found.priority


def _row(url: str, lead: _Lead) -> dict[str, Any]:
    found = lead.found
    reason, detail = lead.refusal or (Reason.WAITING, None)
    return {
        "url": url,
        "site_id": lead.site.id if lead.site else None,
        "state": State.SKIPPED if lead.refusal else State.QUEUED,
        "reason": reason,
        "detail": detail,
        # Depth 0 marks a start page.
        "depth": max(lead.depth, 1) if lead.refusal else lead.depth,
        "kind": found.kind,
        "found_by": found.found_by,
        "referrer": found.referrer or lead.source.url,
        "anchor": found.anchor,
        "trail": found.trail,
        "priority": _priority(lead),
    }
