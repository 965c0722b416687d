"""`zhusou import`."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from indexer.base.processes import collect_garbage_rarely, pause_garbage_collection
from zhusou.terminal import counted, one_line

_BAD_ROWS_NAMED = 10


@click.command()
@click.argument(
    "files",
    nargs=-1,
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
)
def command(files: tuple[Path, ...]) -> None:
    """Index pages from JSON Lines, WARC or WACZ files, plain or compressed.

    Each line is {"url", "title", "text"} or {"url", "html"}. Nothing is fetched or queued.
    """
    pause_garbage_collection()
    from indexer.admin.importing import import_pages
    from indexer.admin.page_files.reader import read_pages
    from indexer.admin.page_files.rows import BadRow, Page
    from indexer.base.errors import ZhusouError
    from indexer.store.database import open_database
    from zhusou.progress import counting_pages

    collect_garbage_rarely()
    for path in files:
        if str(path) != "-" and not path.exists():
            raise ZhusouError(f"{path}: no such file")
    named: dict[str, str] = {}  # causes, by place
    bad_rows = 0
    omitted = Counter[str]()

    def pages() -> Iterator[Page]:
        nonlocal bad_rows
        for row in read_pages(files):
            if isinstance(row, Page):
                yield row
            elif not isinstance(row, BadRow):
                omitted[row] += 1
            else:
                bad_rows += not row.ends_file
                if len(named) < _BAD_ROWS_NAMED or row.ends_file:
                    named[row.where] = row.cause

    with open_database() as database, counting_pages("Importing") as progress:
        tally = import_pages(database, pages(), progress)
    counts = {"unchanged": tally.unchanged, "older than another version": tally.superseded}
    counts |= Counter(f"left out as {reason}" for reason in tally.barred.values()) | omitted
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    summary = ", ".join([f"{counted(len(tally.changed), 'page')} imported", *parts])
    if named:
        places = groupby(named, named.get)
        causes = "; ".join(f"{_joined(list(group))}: {cause}" for cause, group in places)
        left_out = f"{bad_rows:,} left out; " if bad_rows else ""
        raise ZhusouError(one_line(f"{causes} ({left_out}{summary})"))
    click.echo(f"{summary}.")


def _joined(places: list[str]) -> str:
    """Name a file once for all its places."""
    file = places[0].rpartition(", ")[0]
    return ", ".join([places[0], *(place.removeprefix(f"{file}, ") for place in places[1:])])
