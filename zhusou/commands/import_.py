"""`zhusou import`."""

from collections.abc import Iterator
from pathlib import Path

import click

_BAD_ROWS_NAMED = 10


@click.command()
@click.argument(
    "files",
    nargs=-1,
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
)
def command(files: tuple[Path, ...]) -> None:
    """Index pages from JSON Lines or WARC files, plain or compressed.

    Each line is {"url", "title", "text"} or {"url", "html"}. Nothing is fetched or queued.
    """
    from indexer.admin.importing import import_pages
    from indexer.admin.warc_jsonl import BadRow, Page, read_pages
    from indexer.base.errors import ZhusouError
    from indexer.store.database import open_database
    from zhusou.progress import counting_pages

    for path in files:
        if str(path) != "-" and not path.exists():
            raise ZhusouError(f"{path}: no such file")
    named: list[str] = []
    bad_rows = 0

    def pages() -> Iterator[Page]:
        nonlocal bad_rows
        for path in files:
            for row in read_pages(path):
                if not isinstance(row, BadRow):
                    yield row
                elif (bad_rows := bad_rows + 1) <= _BAD_ROWS_NAMED:
                    named.append(f"{path}, {row.where}: {row.cause}")

    with open_database() as database, counting_pages("Importing") as progress:
        tally = import_pages(database, pages(), progress)
    summary = f"{tally.changed:,} pages imported"
    summary += f", {tally.unchanged:,} unchanged" if tally.unchanged else ""
    summary += f", {len(tally.taken_down):,} left out as taken down" if tally.taken_down else ""
    if bad_rows:
        raise ZhusouError(f"{'; '.join(named)} ({bad_rows:,} left out; {summary})")
    click.echo(f"{summary}.")
