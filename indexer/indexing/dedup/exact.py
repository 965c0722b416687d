"""Choose the one address at which equal pages are found."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.indexing.batch.pending import PendingPage
from indexer.ledger.policy import Policy
from indexer.store.copy import numbers, run
from indexer.store.raw_pages import add_to_backlog

_AUDIENCE_STEP = 2  # added to a URL's standing for each step that its audience is narrower


class Address(NamedTuple):
    url_id: int
    url: str
    site_id: int
    digest: int
    standing: int

    def preference(self) -> tuple[int, int, bool, str]:
        """Sorts the best first. It does not depend on the order of arrival."""
        is_plain = self.url.startswith("http:")
        return self.standing, len(self.url) + is_plain, is_plain, self.url


def address_of(page: PendingPage, policy: Policy) -> Address:
    """Public addresses come first, then those that name no other page as canonical."""
    defers = page.parsed.canonical not in (None, page.url)
    standing = _AUDIENCE_STEP * policy.audience(page.url, page.site_id, page.url_id) + defers
    return Address(page.url_id, page.url, page.site_id, page.digest, standing)


def reconsider_keepers(conn: Connection) -> None:
    """Choose again among equal pages, some of which have turned internal or public since."""
    query = "SELECT revision <> ranked_revision FROM index_state, revisions"
    if not run(conn, query)[0][0]:
        return
    policy = Policy.load(conn)
    rows = run(
        conn,
        """SELECT p.url_id, p.url, keeper.site_id, standing, copy.id, copy.url, copy.site_id
           FROM copies c JOIN page_entries p USING (digest)
           JOIN urls keeper ON keeper.id = p.url_id JOIN urls copy ON copy.id = c.url_id""",
    )
    due = set()
    for keeper_id, url, site_id, standing, copy_id, copy_url, copy_site_id in rows:
        audience = policy.audience(url, site_id, keeper_id)
        is_beaten = audience > policy.audience(copy_url, copy_site_id, copy_id)
        if is_beaten or audience != standing // _AUDIENCE_STEP:
            due |= {keeper_id, copy_id}
    add_to_backlog(conn, due)


def choose_keepers(
    conn: Connection, arriving: Sequence[Address]
) -> tuple[dict[int, Address], list[Address]]:
    """Return the best address for each digest, and the others, published or arriving."""
    published = run(
        conn,
        """SELECT url_id, p.url, coalesce(site_id, 0), digest, standing
           FROM page_entries p JOIN urls ON id = url_id WHERE digest = ANY(%(digests)s)""",
        digests=numbers(address.digest for address in arriving),
    )
    keepers: dict[int, Address] = {}
    others = []
    for address in [*map(Address._make, published), *arriving]:
        rival = keepers.setdefault(address.digest, address)
        if rival is not address:
            keepers[address.digest], loser = sorted((rival, address), key=Address.preference)
            others.append(loser)
    return keepers, others
