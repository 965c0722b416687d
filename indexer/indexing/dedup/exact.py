"""Choose the one URL at which equal pages are found."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.indexing.batch.pending import PendingPage
from indexer.ledger.policy import Policy
from indexer.store.raw_pages import add_to_backlog
from indexer.store.sql import numbers, run, scalar

# The bits of a standing:
_DEFERS = 1  # the page names another as canonical
_IS_DOWN = 2  # when last compared, it or its host did not answer

_DOWN = """(u.failures > 0 OR (u.site_id, split_part(u.url, '/', 3)) IN (
               SELECT site_id, host FROM troubles)) IS TRUE"""
_HOLDERS = """(SELECT url_id, digest, standing, true AS is_keeper FROM page_entries
               UNION ALL SELECT url_id, digest, standing, false FROM copies)"""


class Candidate(NamedTuple):
    url_id: int
    url: str
    site_id: int
    digest: int
    standing: int


def candidate_of(page: PendingPage) -> Candidate:
    defers = page.parsed.canonical not in (None, page.url)
    return Candidate(page.url_id, page.url, page.site_id, page.digest, _DEFERS * defers)


def choose_keepers(
    conn: Connection, arriving: Sequence[Candidate], policy: Policy
) -> tuple[dict[int, Candidate], list[Candidate]]:
    """Return the best URL for each digest, and the others, published or arriving."""
    published = run(
        conn,
        """SELECT url_id, p.url, coalesce(site_id, 0), digest, standing
           FROM page_entries p JOIN urls ON id = url_id WHERE digest = ANY(%(digests)s)""",
        digests=numbers(candidate.digest for candidate in arriving),
    )
    groups = _grouped([*map(Candidate._make, published), *arriving])
    keepers = {digest: group[0] for digest, group in groups.items()}
    others = []
    for best, *rest in _ranked(conn, [group for group in groups.values() if group[1:]], policy):
        keepers[best.digest] = best
        others += rest
    return keepers, others


def reconsider_keepers(conn: Connection, *, rules_changed: bool) -> None:
    """Choose again among equal pages whose audience has changed, or that went down or came up."""
    rows = run(
        conn,
        f"""WITH holders AS MATERIALIZED (
                SELECT h.*, u.url, coalesce(u.site_id, 0) AS site_id,
                       {_DOWN} <> (standing & {_IS_DOWN} > 0) AS has_turned
                FROM {_HOLDERS} h JOIN urls u ON u.id = h.url_id
                WHERE digest IN (SELECT digest FROM copies))
            SELECT * FROM holders
            WHERE %(all)s OR digest IN (SELECT digest FROM holders WHERE has_turned)""",
        all=rules_changed,
    )
    if not rows:
        return
    holders = (
        Candidate(row.url_id, row.url, row.site_id, row.digest, row.standing) for row in rows
    )
    ranked = _ranked(conn, list(_grouped(holders).values()), Policy.load(conn))
    keepers = {row.url_id for row in rows if row.is_keeper}
    add_to_backlog(conn, [best.url_id for best, *_ in ranked if best.url_id not in keepers])
    for table in ("page_entries", "copies"):
        run(
            conn,
            f"UPDATE {table} SET standing = standing # {_IS_DOWN} WHERE url_id = ANY(%(ids)s)",
            ids=numbers(row.url_id for row in rows if row.has_turned),
        )


def _grouped(candidates: Iterable[Candidate]) -> dict[int, list[Candidate]]:
    groups: dict[int, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(candidate.digest, []).append(candidate)
    return groups


def _ranked(
    conn: Connection, groups: list[list[Candidate]], policy: Policy
) -> list[list[Candidate]]:
    """Sort each group, the best first. The order does not depend on that of arrival."""
    if not groups:
        return []
    down = set(
        scalar(
            conn,
            f"SELECT ARRAY(SELECT id FROM urls u WHERE id = ANY(%(ids)s) AND {_DOWN})",
            ids=numbers(candidate.url_id for group in groups for candidate in group),
        )
    )

    def as_of_now(one: Candidate) -> Candidate:
        return one._replace(standing=one.standing & _DEFERS | _IS_DOWN * (one.url_id in down))

    def preference(one: Candidate) -> tuple[int, int, int, bool, str]:
        audience = policy.audience(one.url, one.site_id, one.url_id)
        is_plain = one.url.startswith("http:")
        return audience, one.standing, len(one.url) + is_plain, is_plain, one.url

    return [sorted(map(as_of_now, group), key=preference) for group in groups]
