"""`python -m benchmarks DATA`."""

import os
import platform
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import psutil

from benchmarks.bench import SKIPPABLE, Bench

_SPEED = {"crawl": "crawl", "import": "import_", "match": "match", "api": "api", "rest": "rest"}
_QUALITY = ("extraction", "relevance")
PARTS = (*_SPEED, *_QUALITY)
_LIBRARIES = ("scrapy", "jieba", "tantivy", "resiliparse", "pagefind-bin-extended")


def _names(
    option: str, choices: tuple[str, ...], default: tuple[str, ...], what: str
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def parse(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
        names = [name for typed in given for name in typed.split(",")] or default
        return [click.Choice(choices)(name) for name in names]

    text = f"{what}: {', '.join(choices)}."
    return click.option(option, multiple=True, callback=parse, metavar="NAME,…", help=text)


def _run(part: str, bench: Bench) -> None:
    if part in _SPEED:
        import_module(f"benchmarks.parts.{_SPEED[part]}").run(bench)
    else:
        import_module(f"benchmarks.{part}").run(bench.data)


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_names("--only", PARTS, PARTS, "Parts to run")
@_names("--skip", SKIPPABLE, (), "Peers and slow steps to leave out")
@click.option("--scale", type=click.FloatRange(0.001, 1), default=1.0, help="Share of full size.")
@click.option("--seed", default=0, help="Picks the queries and the pages.")
@click.option(
    "--patience",
    type=click.FloatRange(1),
    default=60.0,
    help="Seconds that CrawlSpider gets for a site; past them its time is projected.",
)
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep corpora and indexes here. Delete zhusou-* in it when the index format changes.",
)
def main(data: Path, only: list[str], work: Path | None, **options: Any) -> None:
    """Measure Zhusou and its peers on the articles, pages and judgements in DATA."""
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    print(
        f"# Benchmarks\n\n{platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, load {os.getloadavg()[0]:.1f} at the "
        f"start; Python {platform.python_version()}, {libraries}. Scale {options['scale']:g}, "
        f"seed {options['seed']}. A ratio is the peer's cost over Zhusou's: above 1, Zhusou wins."
    )
    failed = []
    with TemporaryDirectory(prefix="zhusou-bench-") as temporary:
        bench = Bench(data, (work or Path(temporary)).resolve(), **options)
        bench.work.mkdir(parents=True, exist_ok=True)
        for part in only:
            print(f"\n## {part.capitalize()}\n", flush=True)
            started = time.monotonic()
            try:
                _run(part, bench)
            except Exception:  # the other parts are still worth their time
                traceback.print_exc()
                failed.append(part)
            print(f"\nThis part took {time.monotonic() - started:.0f} s.", flush=True)
    if failed:
        raise click.ClickException(f"these parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
