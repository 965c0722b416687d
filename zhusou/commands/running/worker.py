"""`zhusou worker`."""

from contextlib import closing, suppress

import click


@click.command()
def command() -> None:
    """Do the work that the console and the API leave. `serve` and `up` run this for you."""
    from indexer.base.processes import exit_on_sigterm
    from indexer.store.database import open_database
    from zhusou.worker import Worker

    exit_on_sigterm()
    with (
        suppress(KeyboardInterrupt),
        open_database() as database,
        closing(Worker(database)) as worker,
    ):
        worker.run()
