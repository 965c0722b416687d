"""`zhusou serve`."""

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
def command(host: str, port: int) -> None:
    """Serve the search page, the API and the console."""
    from webapp.serving.server import serve

    serve(host, port)
