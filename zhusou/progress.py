"""A running count of pages on standard error, shown only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn


@contextmanager
def counting_pages(
    label: str, total: int | None = None, *, is_shown: bool = True
) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    columns = TextColumn(label), BarColumn(), TextColumn("{task.completed:,} pages")
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not (is_shown and console.is_terminal),
    ) as progress:
        task = progress.add_task(label, total=total)
        yield lambda pages: progress.advance(task, pages)
