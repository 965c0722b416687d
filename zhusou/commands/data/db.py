"""`zhusou db`."""

from typing import TYPE_CHECKING

import click

from indexer.base.errors import ZhusouError

if TYPE_CHECKING:
    from indexer.store.embedded.server import EmbeddedServer


@click.group()
def command() -> None:
    """Keep the embedded PostgreSQL up for other SQL clients."""


@command.command()
def start() -> None:
    """Start it, keep it running, and print its URL."""
    from indexer.store.database import open_database

    server = _embedded()
    with open_database() as database:
        server.pin()
        click.echo(database.url)


@command.command()
def stop() -> None:
    """Stop it, unless another zhusou command is using it."""
    if not _embedded().unpin():
        raise ZhusouError(
            "the server is in use by another zhusou command, and stops when that ends"
        )


@command.command()
def url() -> None:
    """Print the database's URL, for psql and other clients."""
    from indexer.store.database import external_url

    if external := external_url():
        click.echo(external)
        return
    server = _embedded()
    click.echo(server.url)
    if not server.is_running():
        click.echo("The server is not running; `zhusou db start` starts it.", err=True)


def _embedded() -> "EmbeddedServer":
    from indexer.store.database import external_url
    from indexer.store.embedded.server import EmbeddedServer, data_folder

    if external_url():
        raise ZhusouError("ZHUSOU_DATABASE_URL names a server that zhusou does not start or stop")
    return EmbeddedServer(data_folder())
