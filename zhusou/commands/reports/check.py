"""`zhusou check`."""

import click

from zhusou.terminal import one_line

_FAULTS_SHOWN = 50


@click.command()
def command() -> None:
    """Verify the index against the stored pages. Nothing is changed."""
    from indexer.admin.check import check_index
    from indexer.base.errors import ZhusouError
    from indexer.store.database import open_database
    from zhusou.progress import counting_pages

    with open_database() as database, counting_pages("Checking") as progress:
        pages, waiting, faults = check_index(database, progress)
    for fault in faults[:_FAULTS_SHOWN]:
        click.echo(one_line(fault))
    if faults:
        raise ZhusouError(f"{len(faults):,} faults; `zhusou reindex` rebuilds the index")
    later = f" {waiting:,} more wait for the next crawl, import or reindex." if waiting else ""
    click.echo(f"The index agrees with all {pages:,} pages.{later}")
