"""`zhusou crawl`."""

import click

from indexer.base.errors import ZhusouError
from indexer.base.processes import (
    Priority,
    collect_garbage_rarely,
    lower_priority,
    pause_garbage_collection,
)


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in given if "=" not in pair]:
        raise click.BadParameter(f"write {wrong[0]!r} as NAME=VALUE")
    return dict(pair.split("=", 1) for pair in given)


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--order", type=click.Choice(["best", "bfs", "dfs"]), default="best")
@click.option(
    "--recrawl", is_flag=True, help="Revisit every page now, or those of the URLs' sites."
)
@click.option("--forever", is_flag=True, help="Keep revisiting, and take up new sites.")
@click.option(
    "-o",
    "--output",
    "feeds",
    multiple=True,
    metavar="FILE",
    help="Append the pages to a feed, such as pages.jsonl.",
)
@click.option(
    "-s",
    "--set",
    "overrides",
    multiple=True,
    callback=_pairs,
    metavar="NAME=VALUE",
    help="Override a Scrapy setting.",
)
def command(
    urls: tuple[str, ...],
    order: str,
    recrawl: bool,
    forever: bool,
    feeds: tuple[str, ...],
    overrides: dict[str, str],
) -> None:
    """Fetch these URLs, and whatever else is queued or due.

    A URL that no site covers becomes the start of a new one.
    """
    lower_priority(Priority.BACKGROUND)
    pause_garbage_collection()  # until the scheduler starts
    from crawler.processes import WorkerProcesses

    processes = WorkerProcesses()  # they start up while Scrapy is imported
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.exceptions import UsageError
    from scrapy.settings import Settings
    from scrapy.utils.conf import feed_process_params_from_cli

    from crawler.components import check_settings

    settings = Settings()
    settings.setmodule("crawler.settings", priority="project")
    for name, value in overrides.items():
        try:
            settings.set(name, value, priority="cmdline")
        except (AttributeError, ValueError):
            raise click.UsageError(f"{name} must be a JSON object") from None
    try:
        if feeds:
            chosen = feed_process_params_from_cli(settings, list(feeds))
            settings.set("FEEDS", chosen, priority="cmdline")
        check_settings(settings)
    except (UsageError, ZhusouError) as error:
        raise click.UsageError(str(error)) from error
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("site")
    process.crawl(
        crawler,
        processes,
        url=list(urls),
        order=order,
        recrawl="all" if recrawl else "",
        forever="yes" if forever else "",
    )
    process.start()
    collect_garbage_rarely()  # or leaving would search everything for garbage
    if process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"):
        raise SystemExit(1)
