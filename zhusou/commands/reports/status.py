"""`zhusou status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from zhusou.reports import as_json, local_time
from zhusou.terminal import counted, printable

if TYPE_CHECKING:
    from indexer.admin.reports.status import Counts, Status


@click.command()
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def command(wants_json: bool) -> None:
    """Show counts by state, each site's inclusion rate, the queue and sizes."""
    from indexer.admin.reports.status import load_status
    from indexer.store.database import open_database

    with open_database() as database, database.engine.begin() as conn:
        status = load_status(conn)
    click.echo(as_json(status) if wants_json else printable("\n".join(_lines(status))))


def _lines(status: "Status") -> Iterator[str]:
    from indexer.base.urls import readable

    sizes = (
        f"{name.replace('_', ' ')} {size / 1e6:,.1f} MB" for name, size in status.sizes.items()
    )
    crawl = "running" if status.crawling else "idle"
    if status.next_fetch_at and not status.queue:
        crawl += f"; next visit {local_time(status.next_fetch_at)}"
    empty = sum(site.advice is not None for site in status.sites)
    warning = f"; no searchable page on {empty:,} of {len(status.sites):,} sites" if empty else ""
    yield f"Searchable  {counted(status.pages, 'page')}, inclusion rate {_rate(status)}{warning}"
    yield f"URLs        {', '.join(f'{n:,} {state}' for state, n in status.states.items())}"
    yield (
        f"Queue       {status.queue:,} to fetch, {status.backlog:,} to index,"
        f" {status.submissions:,} submissions to review"
    )
    yield f"OCR         {_ocr(status)}"
    yield f"Crawl       {crawl}"
    yield f"Sizes       {', '.join(sizes)}"
    for site in status.sites:
        yield f"\n{readable(site.url)}  inclusion rate {_rate(site)}"
        for trouble in site.troubles:
            yield f"  Flagged since {local_time(trouble.since)}: {trouble.host}: {trouble.reason}"
            if trouble.kept_pages:
                yield f"    {trouble.kept_pages:,} pages are kept as they were: {trouble.cause}"
            if trouble.retry_at:
                yield f"    It is tried again at {local_time(trouble.retry_at)}"
        if site.kept_pages:
            yield f"  If they are gone for good: zhusou site confirm {site.id}"
        if site.advice:
            yield f"  What to do: {site.advice}"
        for each in site.reasons:
            yield f"{each.count:>10,}  {each.state}: {each.reason}"


def _ocr(status: "Status") -> str:
    waiting = f"{status.pictures:,} pictures to read"
    if not status.has_ocr:
        return f"{waiting}; the ocr extra is not installed: scripts/install ocr"
    if status.unreadable_pictures:
        return f"{waiting}, {status.unreadable_pictures:,} unreadable: zhusou ocr --retry"
    return waiting


def _rate(counts: "Counts") -> str:
    return "unknown" if counts.inclusion_rate is None else f"{counts.inclusion_rate:.1%}"
