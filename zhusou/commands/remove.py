"""`zhusou remove`."""

import click

from zhusou.terminal import one_line


@click.command()
@click.argument("url", metavar="URL_OR_PREFIX")
@click.option("--undo", is_flag=True, help="Lift a takedown, so that crawls may fetch it again.")
def command(url: str, undo: bool) -> None:
    """Take a page down for good, with its equal copies. End with / or * for a prefix.

    The stored bytes are erased, and no crawl, import or reindex brings the page back.
    """
    from indexer.admin.takedown import lift_takedown, take_down
    from indexer.base.urls import readable
    from indexer.store.database import open_database

    with open_database() as database:
        if undo:
            lift_takedown(database, url)
            click.echo(f"{one_line(url)} may be crawled again.")
            return
        removal = take_down(database, url)
    if not removal.removed:
        click.echo("No stored page matched. Such pages will not be stored from now on.")
    for heading, addresses in (
        ("Removed:", removal.removed),
        ("Attachments that remain:", removal.attachments),
        ("Near-copies that remain:", removal.near_copies),
    ):
        if addresses:
            click.echo("\n  ".join([heading, *(one_line(readable(each)) for each in addresses)]))
