"""`zhusou remove`."""

import click

from zhusou.terminal import one_line


@click.command()
@click.argument("url", metavar="URL_OR_PREFIX")
@click.option("--undo", is_flag=True, help="Lift a takedown, so that crawls may fetch it again.")
@click.option("--page", is_flag=True, help="Take a URL that ends in / as one page, not a prefix.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def command(url: str, undo: bool, page: bool, yes: bool) -> None:
    """Take a page down for good, with its equal copies. End with / or * for a prefix.

    The stored bytes are erased, and no crawl, import or reindex brings the page back.
    """
    from indexer.admin.takedown import Target, lift_takedown, parse_target, take_down
    from indexer.base.urls import parse_url, readable
    from indexer.indexing.run import catch_up
    from indexer.store.database import open_database
    from zhusou.erasing import count_first

    if page and url.endswith("*"):
        raise click.UsageError("--page takes one URL, with no *.")
    with open_database() as database:
        if undo:
            with database.engine.begin() as conn:
                lift_takedown(conn, url)
            click.echo(f"{one_line(url)} may be crawled again.")
            return
        catch_up(database)  # a page that waits to be indexed may have equal copies
        with database.engine.connect() as conn:
            target = Target(parse_url(url), False) if page else parse_target(conn, url)
        expected = 0 if target.is_prefix else 1
        removal = count_first(
            database, lambda conn: take_down(conn, target), yes=yes, expected=expected
        )
        catch_up(database, thorough=True)
    if not removal.removed:
        click.echo(
            "Warning: no stored page matched. None will be stored there from now on.", err=True
        )
    for heading, urls in (
        ("Removed:", removal.removed),
        ("Attachments that remain:", removal.attachments),
        ("Near-copies that remain:", removal.near_copies),
    ):
        if urls:
            click.echo("\n  ".join([heading, *(one_line(readable(each)) for each in urls)]))
