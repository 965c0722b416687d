"""`zhusou serve`."""

import sys
from collections.abc import Callable

import click


def address_options(function: Callable[..., None]) -> Callable[..., None]:
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
    )
    port = click.option(
        "--port",
        default=8000,
        show_default=True,
        type=click.IntRange(0, 65535),
        help="The port to listen on; 0 takes any free one.",
    )
    return host(port(function))


@click.command("serve")
@address_options
@click.option("--no-worker", is_flag=True, help="Leave background work to another machine.")
def command(host: str, port: int, no_worker: bool) -> None:
    """Serve the search page, the API and the console."""
    if no_worker:
        from webapp.serving.server import serve

        serve(host, port)
        return
    from indexer.store.database import open_database
    from zhusou.supervisor import Supervisor

    supervisor = Supervisor()
    with open_database() as database:  # which fails once, rather than in each child
        database.engine.dispose()
        ended_well = supervisor.run(host, port)
    sys.exit(0 if ended_well else 1)
