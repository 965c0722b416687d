"""Which links become results, and from which of the pages that carry them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.analysis.masking import count_personal_details, has_mobile_number
from indexer.base.arrays import Array, locate, ranges
from indexer.base.hashing import hash_text
from indexer.base.reasons import Reason
from indexer.base.urls import MAX_URL_CHARS, authority_of
from indexer.extract.metadata.titles import is_worth_showing
from indexer.extract.model.packed_links import LINK_FIELDS, NOFOLLOW, UNVOUCHED
from indexer.index.reader import IndexReader
from indexer.indexing.links.anchor_text import MAX_TARGETS, naming_part
from indexer.ledger.link_results import is_barred, link_url
from indexer.ledger.policy import Policy
from indexer.ledger.restrictions import Audience
from indexer.ledger.robots_files import robots_rules
from indexer.store.copy import read_bytes
from indexer.store.sql import numbers, run

UNREADABLE = (Reason.LOGIN, Reason.RESTRICTED, Reason.UNSUPPORTED, Reason.TOO_LARGE)

_LINK = np.dtype(LINK_FIELDS)
_PAGES_AT_ONCE = 2000
_HEADLINE_BYTES = 30  # ten Chinese characters
_RUNNING_TEXT = re.compile(r"[，。；！？]|\b[a-z]+,? [a-z]+\b")
_ONLY_A_URL = re.compile(r"(?:https?://|www\.)\S*|[\W\d]*|.", re.IGNORECASE)

# A page that limits its snippets has not agreed to have its lines shown as results.
_CARRIERS = """
    SELECT url_id, entry, u.url, site_id, mobile_numbers
    FROM page_entries p JOIN urls u ON id = url_id
    WHERE file_type = 'html' AND max_snippet IS NULL AND reason <> %(garbled)s
      AND url_id IN (SELECT url_id FROM page_links) ORDER BY url_id"""
_TEXTS = r"""
    SELECT url_id, u.url AS carrier, site_id, split.targets[line] AS target,
           split.anchors[line] AS anchor, split.contexts[line] AS context
    FROM (SELECT url_id, array_agg(line) AS lines
          FROM unnest(%(ids)s::int[], %(lines)s::int[]) w (url_id, line) GROUP BY 1) w
    JOIN page_links l USING (url_id) JOIN urls u ON id = url_id,
    LATERAL (SELECT string_to_array(l.targets, E'\n'), string_to_array(l.anchors, E'\n'),
                    string_to_array(l.contexts, E'\n') OFFSET 0) split (targets, anchors, contexts),
    unnest(lines) line"""


class CarriedLink(NamedTuple):
    carrier_id: int
    carrier: str
    site_id: int | None
    target: str
    anchor: str
    context: str | None


class _Ledger:
    """What the crawl knows of the URLs that links lead to."""

    def __init__(self, conn: Connection, policy: Policy) -> None:
        self._policy = policy
        self._barring_rule = robots_rules(conn)
        rows = run(
            conn,
            """SELECT url, state, reason, redirect_to, site_id FROM urls u
               WHERE reason <> %(outside)s AND kind <> 'link'""",
            outside=Reason.OUT_OF_SCOPE,
        )
        self._hosts = {authority_of(row.url) for row in rows}
        self._known = {row.url for row in rows}
        self._redirects = {row.url: row.redirect_to for row in rows if row.state == "redirected"}
        self._unreadable = {
            row.url: row.site_id
            for row in rows
            if row.state == "skipped" and row.reason in UNREADABLE
        }

    def settled_hashes(self) -> Array:
        """Return the hashes of the URLs that surely make no link result, in order."""
        settled = self._known - self._unreadable.keys() - self._redirects.keys()
        return np.sort(np.fromiter(map(hash_text, settled), np.int64, len(settled)))

    def admits(self, link: CarriedLink) -> bool:
        policy, chain = self._policy, [link.target]
        while (further := self._redirects.get(chain[-1])) and further not in chain:
            chain.append(further)
        end = chain[-1]
        if end in self._unreadable:
            is_hidden = policy.is_internal(end, self._unreadable[end])
            is_wanted = not is_hidden or policy.is_internal(link.carrier, link.site_id)
        else:
            host = authority_of(end)
            is_foreign = host not in self._hosts and not policy.scope.has_host(host)
            is_wanted = is_foreign and _is_entry(link)
        return is_wanted and not any(
            is_barred(policy, url, link.site_id) or self._barring_rule(url) for url in chain
        )


def choose_links(conn: Connection, policy: Policy) -> list[CarriedLink]:
    """Return one link for each target: the most visible, and then the one that says most."""
    ledger = _Ledger(conn, policy)
    carriers = _carriers(conn, policy)
    audiences = {page.url_id: policy.audience(page.url, page.site_id) for page in carriers}
    links = [
        link._replace(anchor=text)
        for link in _loose_links(conn, audiences, ledger.settled_hashes())
        if _names_something(text := naming_part(link.anchor).strip())
        and len(link_url(link.carrier, link.target)) <= MAX_URL_CHARS
        and ledger.admits(link)
    ]
    links = _without_rosters(links, {page.url_id for page in carriers if page.mobile_numbers})
    spread = Counter(anchor for anchor, _ in {(link.anchor, link.target) for link in links})
    links.sort(
        key=lambda link: (
            audiences[link.carrier_id],
            link.anchor.endswith(("...", "…")),
            -len(link.anchor),
            link.carrier_id,
        )
    )
    best: dict[str, CarriedLink] = {}
    for link in links:
        if spread[link.anchor] <= MAX_TARGETS:
            best.setdefault(link.target, link)
    return list(best.values())


def _carriers(conn: Connection, policy: Policy) -> list[Any]:
    pages = run(conn, _CARRIERS, garbled=Reason.GARBLED)
    if not pages:
        return []
    index = IndexReader(conn)
    expiring = set(index.column("entry")[index.column("expires") > 0].tolist())
    return [p for p in pages if p.entry not in expiring and p.url_id not in policy.restrictions]


def _loose_links(
    conn: Connection, audiences: dict[int, Audience], settled: Array
) -> Iterator[CarriedLink]:
    """Yield the links to other URLs than the settled: of equal ones, that of the oldest page."""
    seen: set[tuple[int, int, int]] = set()
    page_ids = list(audiences)
    for first in range(0, len(page_ids), _PAGES_AT_ONCE):
        query = "SELECT url_id, packed FROM page_links WHERE url_id = ANY(%(ids)s) ORDER BY url_id"
        rows = read_bytes(conn, query, ids=numbers(page_ids[first : first + _PAGES_AT_ONCE]))
        links = np.frombuffer(b"".join([packed for _, packed in rows]), _LINK)
        counts = np.array([len(packed) // _LINK.itemsize for _, packed in rows], np.int64)
        ids = np.array([int.from_bytes(url_id) for url_id, _ in rows], np.int64)
        is_loose = ~locate(settled, links["target"])[1] & (links["anchor"] != 0)
        loose = (is_loose & (links["flags"] & (NOFOLLOW | UNVOUCHED) == 0)).nonzero()[0]
        sources, lines = ids.repeat(counts)[loose], ranges(np.zeros_like(counts), counts)[loose]
        keys = zip(
            links["target"][loose].tolist(),
            links["anchor"][loose].tolist(),
            map(audiences.__getitem__, sources.tolist()),
            strict=True,
        )
        firsts: dict[tuple[int, int, int], int] = {}
        for n, key in enumerate(keys):
            firsts.setdefault(key, n)
        new = [n for key, n in firsts.items() if key not in seen]
        seen.update(firsts)
        if new:
            texts = run(conn, _TEXTS, ids=numbers(sources[new]), lines=numbers(lines[new] + 1))
            yield from map(CarriedLink._make, texts)


def _without_rosters(links: list[CarriedLink], rosters: set[int]) -> list[CarriedLink]:
    """Leave out the links that hold a roster's numbers, as one number alone is not masked.

    `rosters` are the pages whose content is one. The links in a sidebar may be one too.
    """
    numbered = defaultdict(list)
    for link in links:
        if has_mobile_number(link.anchor):
            numbered[link.carrier_id].append(link)
    private: set[CarriedLink] = set()
    for carrier_id, own in numbered.items():
        text = "\n".join(link.anchor for link in own)
        if carrier_id in rosters or count_personal_details(text).mobile_numbers:
            private.update(own)
    return [link for link in links if link not in private]


def _names_something(anchor: str) -> bool:
    return is_worth_showing(anchor) and not _ONLY_A_URL.fullmatch(anchor)


def _is_entry(link: CarriedLink) -> bool:
    """Tell an entry of a list or a menu from a few linked words in a sentence."""
    is_headline = len(link.anchor.encode()) >= _HEADLINE_BYTES
    return is_headline or not _RUNNING_TEXT.search(link.context or "")
