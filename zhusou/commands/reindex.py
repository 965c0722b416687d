"""`zhusou reindex`."""

import click


@click.command()
def command() -> None:
    """Rebuild the index from the stored pages, while searches go on.

    Nothing is fetched. If it is stopped, the next crawl, import or reindex carries on.
    """
    from indexer.indexing.run import catch_up, request_reindex
    from indexer.store.database import open_database
    from zhusou.progress import counting_pages

    with open_database() as database:
        count = request_reindex(database)
        with counting_pages("Indexing", count) as progress:
            catch_up(database, progress, thorough=True)
    click.echo(f"{count:,} pages indexed again.")
