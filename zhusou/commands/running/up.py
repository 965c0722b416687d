"""`zhusou up`."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from zhusou.commands.running.serve import address_options


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--demo", is_flag=True, help="Use a small example site, and a throwaway database.")
@address_options
def command(urls: tuple[str, ...], demo: bool, host: str, port: int) -> None:
    """Serve at once, crawl beside it, and keep revisiting."""
    from indexer.admin.submissions import queue_seeds
    from indexer.store.database import open_database
    from zhusou.supervisor import Helper, Supervisor

    if demo and urls:
        raise click.UsageError("Give URLs or --demo, not both.")
    with ExitStack() as stack:
        supervisor = Supervisor()
        if demo:
            stack.enter_context(_demo())
        engine = stack.enter_context(open_database()).engine
        with engine.begin() as connection:
            for notice in queue_seeds(connection, urls).notices:
                click.echo(notice, err=True)
        engine.dispose()
        # Only the first crawler gets the URLs: a later one would bring back a removed site.
        crawler = Helper("crawler", ["crawl", "--forever"], ["--", *urls])
        ended_well = supervisor.run(host, port, crawler)
    sys.exit(0 if ended_well else 1)


@contextmanager
def _demo() -> Iterator[None]:
    """Serve the example site, and point this process and its children away from real data."""
    from tempfile import TemporaryDirectory

    from indexer.store.database import open_database
    from zhusou.demo.setup import set_up_demo
    from zhusou.demo.site import serve_demo

    with (
        TemporaryDirectory(prefix="zhusou-demo-", ignore_cleanup_errors=True) as data,
        serve_demo() as url,
    ):
        os.environ.pop("ZHUSOU_DATABASE_URL", None)
        os.environ.pop("ZHUSOU_REDIS_URL", None)
        os.environ.update(ZHUSOU_DATA=data, no_proxy="127.0.0.1")
        click.echo(
            f"Example site: {url} (search it for 寒假, 图书馆 开放时间 or 国际论坛)", err=True
        )
        click.echo(f"Other commands reach its index with ZHUSOU_DATA={data}", err=True)
        with open_database() as database:
            with database.engine.begin() as connection:
                set_up_demo(connection, url)
            database.engine.dispose()
            yield
