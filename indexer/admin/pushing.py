"""What a site's CMS tells us: a page as it now is, a URL to fetch, or a page that has gone.

Nothing here indexes or fetches; that is left to the resident worker.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection

from indexer.admin.importing import Tally, store_batch
from indexer.admin.page_files.jsonl import page_of_record
from indexer.admin.page_files.rows import Page, page_url
from indexer.admin.rescope import erase_pages
from indexer.admin.submissions import SubmissionResult, queue_page
from indexer.admin.suspects import release_holds
from indexer.base.messages import Message, as_text
from indexer.base.reasons import Reason, State
from indexer.ledger.control import is_crawling_stopped
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Refusal
from indexer.store.jobs import Job, request_job
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import Origin
from indexer.store.sql import numbers, run, scalar

_STOPPED = Message("The operator has stopped crawling; it is fetched when that resumes.")
_OTHER_SITE = Message("This URL is outside the key's site.")
_NO_SITE = Message("No site covers this URL, so it is not fetched.")


class PushStatus(StrEnum):
    STORED = "stored"
    UNCHANGED = "unchanged"
    QUEUED = "queued"
    REMOVED = "removed"
    INVALID = "invalid"
    FORBIDDEN = "forbidden"  # outside the key's site
    REFUSED = "refused"  # by a site's rules or a takedown
    NOT_FOUND = "not_found"


class PushResult(NamedTuple):
    url: str | None
    status: PushStatus
    detail: str | None = None


def push(conn: Connection, items: Sequence[object], site_id: int | None) -> list[PushResult]:
    """Store each row, and queue each bare URL, as far as they lie on that site, if one is given."""
    wishes = list(map(_read, items))
    lock_writers(conn)
    policy, is_stopped = Policy.load(conn), is_crawling_stopped(conn)
    results: dict[int, PushResult] = {}
    pages: dict[int, Page] = {}
    for number, wish in enumerate(wishes):
        if isinstance(wish, PushResult):
            results[number] = wish
        elif not _is_on_site(policy, url := _url_of(wish), site_id):
            results[number] = PushResult(url, PushStatus.FORBIDDEN, _OTHER_SITE)
        elif isinstance(wish, str):
            results[number] = _queue(conn, policy, url, is_stopped)
        elif refusal := policy.barred(url):
            results[number] = _refused(url, refusal)
        else:
            pages[number] = wish
    if any(result.status is PushStatus.QUEUED for result in results.values()):
        request_job(conn, Job.CRAWL)
    changed = _store(conn, list(pages.values())) if pages else set()
    for number, page in pages.items():
        url = page.body.url
        results[number] = PushResult(
            url, PushStatus.STORED if url in changed else PushStatus.UNCHANGED
        )
    return [results[number] for number in range(len(wishes))]


def remove_page(conn: Connection, given: str, site_id: int | None) -> PushResult:
    """Erase a stored page. Unlike a takedown, this lets a push or a crawl restore it."""
    if isinstance(wish := _read(given), PushResult):
        return wish
    lock_writers(conn)
    if not _is_on_site(Policy.load(conn), url := _url_of(wish), site_id):
        return PushResult(url, PushStatus.FORBIDDEN, _OTHER_SITE)
    query = "SELECT u.id FROM urls u JOIN raw_pages r ON r.url_id = u.id WHERE u.url = %(url)s"
    if (url_id := scalar(conn, query, url=url)) is None:
        return PushResult(url, PushStatus.NOT_FOUND, Message("No page is stored at this URL."))
    erase_pages(conn, [url_id])
    run(
        conn,
        """UPDATE urls SET state = %(state)s, reason = %(reason)s, detail = NULL,
               etag = NULL, last_modified = NULL, body_digest = NULL WHERE id = %(id)s;
           DELETE FROM frontier WHERE url_id = %(id)s""",
        id=url_id,
        state=State.GONE,
        reason=Reason.REMOVED,
    )
    request_job(conn, Job.INDEX)  # an equal copy may take its place
    return PushResult(url, PushStatus.REMOVED)


def _read(item: object) -> str | Page | PushResult:
    """Return the URL to fetch, the page to store, or why the item is neither."""
    given = item.get("url") if isinstance(item, Mapping) else item
    try:
        is_row = isinstance(item, Mapping) and item.keys() != {"url"}
        return _page_of_row(item) if is_row else page_url(given)
    except ValueError as error:
        url = given if isinstance(given, str) else None
        return PushResult(url, PushStatus.INVALID, as_text(error))


def _page_of_row(row: Any) -> Page:
    page = page_of_record(row)
    if not any((row.get(name) or "").strip() for name in ("html", "title", "text")):
        raise ValueError(Message("This page is empty. To remove one, use DELETE."))
    return page


def _url_of(wish: str | Page) -> str:
    return wish if isinstance(wish, str) else wish.body.url


def _is_on_site(policy: Policy, url: str, site_id: int | None) -> bool:
    """A site inside another is not part of it: it may well be the internal one."""
    site = policy.scope.site_of(url)
    return site_id is None or (site is not None and site.id == site_id)


def _refused(url: str, refusal: Refusal) -> PushResult:
    detail = Message("The operator has ruled this URL out: %(reason)s.", reason=refusal.reason)
    return PushResult(url, PushStatus.REFUSED, detail)


def _queue(conn: Connection, policy: Policy, url: str, is_stopped: bool) -> PushResult:
    if (site := policy.scope.site_of(url)) is None:
        return PushResult(url, PushStatus.FORBIDDEN, _NO_SITE)
    if refusal := policy.refusal(url, site, depth=1):
        return _refused(url, refusal)
    run(  # whoever pushed a page may hand it back to the crawler
        conn,
        """WITH handed AS (UPDATE raw_pages r SET origin = %(imported)s FROM urls u
                           WHERE u.url = %(url)s AND url_id = u.id AND origin = %(pushed)s
                           RETURNING url_id)
           UPDATE urls SET etag = NULL, last_modified = NULL, body_digest = NULL
           WHERE id = (SELECT url_id FROM handed)""",
        url=url,
        pushed=Origin.PUSH,
        imported=Origin.IMPORT,
    )
    receipt = queue_page(conn, url, site)
    if is_stopped:
        return PushResult(url, PushStatus.QUEUED, _STOPPED)
    is_put_off = receipt.result is SubmissionResult.PUT_OFF
    return PushResult(url, PushStatus.QUEUED, receipt.message if is_put_off else None)


def _store(conn: Connection, pages: Sequence[Page]) -> set[str]:
    """Return the URLs of those that are new or changed."""
    now = datetime.now(UTC)  # under the lock, so that nothing stored can seem newer
    changed = store_batch(conn, [Page(page.body, now) for page in pages], Tally(), Origin.PUSH)
    run(  # what the crawler last made of these URLs no longer counts
        conn,
        "DELETE FROM suspects USING urls u WHERE url_id = u.id AND u.url = ANY(%(urls)s)",
        urls=[page.body.url for page in pages],
    )
    release_holds(conn)
    if changed:
        request_job(conn, Job.INDEX)
    rows = run(conn, "SELECT url FROM urls WHERE id = ANY(%(ids)s)", ids=numbers(changed))
    return {row.url for row in rows}
