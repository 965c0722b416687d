"""`zhusou reindex`."""

import click

from zhusou.terminal import counted


@click.command()
@click.option("--pending", is_flag=True, help="Index only the pages that wait to be indexed.")
@click.option(
    "--purge", is_flag=True, help="With --pending, also erase all trace of removed pages."
)
def command(pending: bool, purge: bool) -> None:
    """Rebuild the index from the stored pages, while searches go on.

    Nothing is fetched. If it is stopped, the next crawl, import or reindex carries on.
    """
    from indexer.base.processes import Priority, lower_priority

    lower_priority(Priority.BACKGROUND)
    from indexer.indexing.run import catch_up, request_reindex
    from indexer.store.database import open_database
    from zhusou.progress import counting_pages

    with open_database() as database:
        if pending:
            catch_up(database, thorough=purge)
            return
        count = request_reindex(database)
        with counting_pages("Indexing", count) as progress:
            catch_up(database, progress, thorough=True)
    click.echo(f"{counted(count, 'page')} indexed again.")
