"""Gives each file the date of its notice, and the title too if it has none of its own."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.base.hashing import hash_text
from indexer.extract.metadata.attachments import Bond, carried_files
from indexer.extract.model.document import LINK_TYPE
from indexer.indexing.batch.pending import PendingPage
from indexer.ledger.policy import Policy
from indexer.store.copy import copy_rows
from indexer.store.raw_pages import add_to_backlog
from indexer.store.schema.attachments import attachment_links
from indexer.store.sql import numbers, run


class _Notice(NamedTuple):
    url_id: int
    bond: Bond
    title: str
    published: date | None

    @property
    def digest(self) -> int:
        return hash_text(f"{self.url_id} {self.bond} {self.published} {self.title}")


def inherit_from_notices(conn: Connection, pages: Sequence[PendingPage], policy: Policy) -> None:
    files = {page.url_id: page for page in pages if _is_file(page)}
    for url_id, notice in _notices(conn, files, policy).items():
        file, own = files[url_id], files[url_id].parsed
        file.notice = notice.url_id, int(notice.bond), notice.digest
        # To a reader of Chinese, a name such as tzgg-final.pdf says nothing either.
        is_mere_name = own.title.isascii() and own.title.endswith(f".{own.file_type}")
        is_untitled = own.is_untitled or (is_mere_name and not notice.title.isascii())
        title = notice.title if is_untitled and notice.title else own.title
        file.parsed = own._replace(title=title, published=notice.published or own.published)
        file.has_notices_title = title.removesuffix(f".{own.file_type}") in notice.title


def record_attachments(
    conn: Connection, pages: Sequence[PendingPage], policy: Policy, generation: int
) -> None:
    """Call once the pages have their rows. Files whose notice has changed go to the backlog."""
    ids = numbers(page.url_id for page in pages)
    run(
        conn,
        """DELETE FROM attachment_links WHERE url_id = ANY(%(ids)s);
           UPDATE attachments SET generation = %(generation)s, notice_id = 0, bond = 0, digest = 0
           WHERE url_id = ANY(%(ids)s)""",
        ids=ids,
        generation=generation,
    )
    links = [
        (page.url_id, url, int(bond if _may_be_a_notice(page) else Bond.LISTED))
        for page in pages
        for url, bond in page.carried.items()
    ]
    if links:
        copy_rows(conn, attachment_links, ["url_id", "url", "bond"], links)
    if rows := [(page.url_id, *page.notice) for page in pages if page.notice]:
        files, notices, bonds, digests = map(numbers, zip(*rows, strict=True))
        run(
            conn,
            """INSERT INTO attachments (generation, url_id, notice_id, bond, digest)
               SELECT %(generation)s, * FROM unnest(%(files)s::int[], %(notices)s::int[],
                                                    %(bonds)s::int[], %(digests)s::bigint[])
               ON CONFLICT (url_id) DO UPDATE SET generation = excluded.generation,
                   notice_id = excluded.notice_id, bond = excluded.bond,
                   digest = excluded.digest""",
            generation=generation,
            files=files,
            notices=notices,
            bonds=bonds,
            digests=digests,
        )
    concerned = run(
        conn,
        """WITH linked AS (SELECT id, redirect_to FROM urls WHERE url = ANY(%(urls)s::text[]))
           SELECT url_id, coalesce(a.digest, 0) AS digest
           FROM page_entries p LEFT JOIN attachments a USING (url_id)
           WHERE p.file_type NOT IN ('html', %(link)s) AND url_id = ANY(ARRAY(
               SELECT unnest(%(files)s::int[])
               UNION SELECT url_id FROM attachments WHERE notice_id = ANY(%(ids)s)
               UNION SELECT id FROM linked
               UNION SELECT u.id FROM linked JOIN urls u ON u.url = linked.redirect_to))""",
        link=LINK_TYPE,
        urls=[url for _, url, _ in links],
        files=numbers(page.url_id for page in pages if _is_file(page)),
        ids=ids,
    )
    _reindex_outdated(conn, dict(concerned), policy)


def reconsider_notices(conn: Connection) -> None:
    """Call when the rules have changed, as a file takes nothing from a page that fewer may see."""
    files = run(
        conn,
        """WITH linked AS (SELECT id, redirect_to FROM urls JOIN attachment_links USING (url))
           SELECT url_id, coalesce(a.digest, 0) AS digest
           FROM page_entries p LEFT JOIN attachments a USING (url_id)
           WHERE p.file_type NOT IN ('html', %(link)s) AND url_id IN (
               SELECT id FROM linked
               UNION SELECT u.id FROM linked JOIN urls u ON u.url = linked.redirect_to)""",
        link=LINK_TYPE,
    )
    _reindex_outdated(conn, dict(files), Policy.load(conn))


def _reindex_outdated(conn: Connection, taken: Mapping[int, int], policy: Policy) -> None:
    """`taken` has, by URL id, the digest of what each file last took from its notice."""
    due = {url_id: notice.digest for url_id, notice in _notices(conn, taken, policy).items()}
    if outdated := [url_id for url_id, digest in taken.items() if digest != due.get(url_id, 0)]:
        add_to_backlog(conn, outdated)


def find_carried_files(pages: Sequence[PendingPage]) -> None:
    """Call once the pages are labelled, and before the writers' lock is taken."""
    for page in pages:
        if page.parsed.file_type == "html" and not page.barred:
            page.carried = carried_files(page.parsed, page.labelled.labels, page.labelled.text)


def _may_be_a_notice(page: PendingPage) -> bool:
    """A home page is none, and the title of a page that expires must not outlast it in a file."""
    return not (page.is_start or page.parsed.expires)


def _is_file(page: PendingPage) -> bool:
    return page.parsed.file_type not in ("html", LINK_TYPE) and not page.barred


def _notices(conn: Connection, file_ids: Collection[int], policy: Policy) -> dict[int, _Notice]:
    """Of several pages that carry a file, the one that first published it is its notice."""
    if not file_ids:
        return {}
    rows = run(
        conn,
        """SELECT f.id AS file_id, f.url AS file_url, f.site_id AS file_site_id,
                  p.url_id, p.url, u.site_id, p.title, p.published, l.bond
           FROM urls f CROSS JOIN unnest(f.trail || f.url) AS link (url)
           JOIN attachment_links l ON l.url = link.url
           JOIN page_entries p ON p.url_id = l.url_id JOIN urls u ON u.id = l.url_id
           WHERE f.id = ANY(%(ids)s)
           ORDER BY l.bond = %(listed)s, p.published, l.bond DESC, p.url_id""",
        ids=numbers(file_ids),
        listed=int(Bond.LISTED),
    )
    notices: dict[int, _Notice] = {}
    for row in rows:
        if row.file_id in notices or policy.barred(row.url):
            continue
        audience = policy.audience(row.file_url, row.file_site_id, row.file_id)
        if policy.audience(row.url, row.site_id, row.url_id) <= audience:
            given = ("", None) if row.bond == Bond.LISTED else (row.title, row.published)
            notices[row.file_id] = _Notice(row.url_id, Bond(row.bond), *given)
    return notices
