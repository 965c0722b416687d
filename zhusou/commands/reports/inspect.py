"""`zhusou inspect`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from indexer.base.errors import ZhusouError
from zhusou.reports import as_json, local_time
from zhusou.terminal import counted, one_line

if TYPE_CHECKING:
    from indexer.admin.reports.inspection import Inspection

_SHOWN_LINKS = 20


@click.command()
@click.argument("url")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
@click.option("--raw", is_flag=True, help="Write the bytes as they were fetched.")
def command(url: str, wants_json: bool, raw: bool) -> None:
    """Tell whether a URL is indexed, and why."""
    from indexer.admin.reports.inspection import inspect_url
    from indexer.store.database import open_database
    from indexer.store.raw_pages import load_page

    if wants_json and raw:
        raise click.UsageError("Give --json or --raw, not both.")
    with open_database() as database, database.engine.begin() as conn:
        report = inspect_url(conn, url)
        page = load_page(conn, report.id) if raw and report.id else None
    if page:
        click.echo(page.body.content, nl=False)
    elif raw:
        raise ZhusouError(f"{report.url} is not stored: {report.reason}")
    elif wants_json:
        click.echo(as_json(report))
    else:
        for label, value in _rows(report):
            if value:
                click.echo(f"{label:<12}{one_line(value)}")


def _rows(report: "Inspection") -> Iterator[tuple[str, str | None]]:
    from indexer.base.urls import readable

    yield "URL", readable(report.url)
    yield "State", report.state
    yield "Reason", f"{report.reason} ({report.detail})" if report.detail else report.reason
    yield "Indexed as", report.indexed_as and readable(report.indexed_as)
    yield "Link result", report.linked_on and f"found by its link on {readable(report.linked_on)}"
    yield "Visible to", report.visible_to
    yield "Title", report.title
    yield "Site", report.site
    if report.found_at:
        source = f", from {readable(report.referrer)}" if report.referrer else ""
        yield "Found", f"{local_time(report.found_at)} by {report.found_by}{source}"
    yield "Depth", None if report.depth is None else str(report.depth)
    yield "PageRank", None if report.page_rank is None else f"{report.page_rank:.2f}"
    yield "Stored", None if report.size is None else f"{report.size:,} bytes {report.content_type}"
    later = local_time(report.next_fetch_at) if report.next_fetch_at else "none planned"
    yield "Next visit", "now" if report.due else later
    for number, fetch in enumerate(report.fetches):
        line = f"{local_time(fetch.at)}, {fetch.http_status or 'no answer'}, {fetch.result}"
        yield "" if number else "Fetches", line
    yield "Linked from", counted(report.incoming_count, "link")
    for link in report.incoming_links[:_SHOWN_LINKS]:
        yield "", f"{readable(link.source_url)} {link.anchor}"
