"""Choose the one address at which equal pages are found."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.indexing.batch.pending import PendingPage
from indexer.ledger.visibility import Privacy
from indexer.store.copy import numbers, run
from indexer.store.raw_pages import add_to_backlog
from indexer.store.settings import load_settings

_INTERNAL = 2  # added to an address's standing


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


def address_of(page: PendingPage, privacy: Privacy) -> Address:
    """Public addresses come first, then those that name no other page as canonical."""
    defers = page.parsed.canonical not in (None, page.url)
    standing = _INTERNAL * privacy.hides(page.url, page.site_id) + defers
    return Address(page.url_id, page.url, page.site_id, page.digest, standing)


def reconsider_keepers(conn: Connection) -> None:
    """Choose again among equal pages, some of which have turned internal or public since."""
    query = "SELECT revision <> ranked_revision FROM index_state, revisions"
    if not run(conn, query)[0][0]:
        return
    privacy = Privacy.load(conn, load_settings(conn))
    rows = run(
        conn,
        """SELECT p.url_id, p.url, keeper.site_id, standing, copy.id, copy.url, copy.site_id
           FROM copies c JOIN page_entries p USING (digest)
           JOIN urls keeper ON keeper.id = p.url_id JOIN urls copy ON copy.id = c.url_id""",
    )
    due = set()
    for keeper_id, url, site_id, standing, copy_id, copy_url, copy_site_id in rows:
        is_hidden = privacy.hides(url, site_id)
        if is_hidden != (standing >= _INTERNAL) or is_hidden > privacy.hides(
            copy_url, copy_site_id
        ):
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
