"""Noticing the pages that have gained links to new pages, as a list of notices does."""

from collections.abc import Mapping

from sqlalchemy import Connection

from crawler.items import FetchResult
from indexer.extract.model.document import Template
from indexer.indexing.batch.template_store import template_key
from indexer.ledger.scope import Scope
from indexer.store.sql import numbers, run

_FEWEST_ENTRIES = 5


def mark_gains(
    conn: Connection, scope: Scope, templates: Mapping[str, Template], results: list[FetchResult]
) -> None:
    """Set `has_gained`. Call this before the results and their links are recorded.

    The first page to show a link always counts. A later one counts only if it is a list with that
    link among its entries, or every page with a sidebar of recent news would.
    """
    changed = {r.task.id: r for r in results if _is_new_version(r)}
    if not changed:
        return
    query = """SELECT id, fetched_at, coalesce(targets, '') AS targets FROM urls
               LEFT JOIN page_links ON url_id = id WHERE id = ANY(%(ids)s)"""
    for before in run(conn, query, ids=numbers(changed)):
        result = changed[before.id]
        assert result.parsed
        anchors = {url: anchor for url, anchor, *_ in result.parsed.links()}
        added = [url for url in anchors.keys() - before.targets.split("\n") if scope.site_of(url)]
        if not added:
            continue
        query = "SELECT url, found_at FROM urls WHERE url = ANY(%(urls)s)"
        found_at = dict(run(conn, query, urls=added))
        if len(found_at) < len(added):
            result.has_gained = True
        elif recent := {url for url in added if found_at[url] > before.fetched_at}:
            template = templates.get(template_key(result.task.site.id, result.task.url))
            entries = _entries(result, anchors, template or Template())
            result.has_gained = len(entries) >= _FEWEST_ENTRIES and not recent.isdisjoint(entries)


def _is_new_version(result: FetchResult) -> bool:
    was_crawled = result.task.is_stored and result.task.text_digest is not None
    return was_crawled and result.parsed is not None and result.has_changed


def _entries(result: FetchResult, anchors: dict[str, str], template: Template) -> list[str]:
    """Return the URLs of the links in a page's content."""
    from indexer.extract.content.labelled import label

    assert result.parsed
    content = label(result.parsed, template).text
    return [url for url, anchor in anchors.items() if anchor and anchor in content]
