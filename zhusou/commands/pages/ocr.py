"""`zhusou ocr`."""

import click

from zhusou.terminal import printable


@click.command()
@click.option("--retry", is_flag=True, help="Also try again the pictures that could not be read.")
@click.option("--quiet", is_flag=True, help="Print nothing but errors.")
def command(retry: bool, quiet: bool) -> None:
    """Read the scans and pictures that wait, and make their text searchable.

    Under `zhusou up` and `zhusou serve` this happens by itself. If it is stopped, nothing that
    it has read is lost.
    """
    from indexer.base.processes import Priority, lower_priority

    lower_priority(Priority.BACKGROUND)
    from indexer.indexing.run import catch_up
    from indexer.ocr.run import read_waiting_pictures
    from indexer.store.database import open_database
    from indexer.store.pictures import count_waiting_pictures, retry_unreadable_pictures
    from zhusou.progress import counting_pages

    with open_database() as database:
        with database.engine.begin() as conn:
            if retry:
                retry_unreadable_pictures(conn)
            waiting = count_waiting_pictures(conn)
        with counting_pages("Reading", waiting, is_shown=not quiet) as progress:
            report = read_waiting_pictures(database, progress)
        if report.read or not quiet:  # the worker's run may have read them, a moment ago
            catch_up(database)
    for url in dict.fromkeys(report.unreadable):
        click.echo(printable(f"{url}: a picture could not be read"), err=True)
    if not quiet:
        click.echo(f"{report.read:,} pictures read." if waiting else "No picture waits to be read.")
