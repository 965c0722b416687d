"""`zhusou sql`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import click

from zhusou.terminal import one_line, printable

_MEASURED_ROWS = 1000  # columns are sized to these; later rows stream past
_MAX_PADDED_WIDTH = 80  # a longer cell is shown whole, and pushes its row out


@click.command()
@click.argument("statement", required=False)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a header row.")
@click.option("--write", is_flag=True, help="Allow changes.")
def command(statement: str | None, as_csv: bool, write: bool) -> None:
    """Run one SQL statement, or open psql. Read-only by default."""
    from indexer.admin.reports.csv_export import csv_lines
    from indexer.store.database import open_database
    from indexer.store.sql_shell import run_statement
    from zhusou.psql import run_psql

    if statement is None and as_csv:
        raise click.UsageError("--csv needs a statement.")
    if statement is not None and not statement.strip():
        raise click.UsageError("The statement is empty.")
    with open_database() as database:
        if statement is None:
            sys.exit(1 if run_psql(database, write=write) else 0)
        with run_statement(database.engine, statement, write=write) as answer:
            if answer.status:
                click.echo(answer.status)
            elif as_csv:
                sys.stdout.writelines(map(printable, csv_lines(answer.columns, answer.rows)))
            else:
                sys.stdout.writelines(_table(answer.columns, answer.rows))
            sys.stdout.flush()


def _table(header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> Iterator[str]:
    from rich.cells import cell_len

    shown = ([one_line(cell or "") for cell in row] for row in chain([header], rows))
    first = list(islice(shown, 1 + _MEASURED_ROWS))
    columns = zip(*first, strict=True)
    widths = [min(max(map(cell_len, column)), _MAX_PADDED_WIDTH) for column in columns]
    first.insert(1, ["-" * width for width in widths])
    for row in chain(first, shown):
        cells = zip(row, widths, strict=True)
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in cells)
        yield " | ".join(padded).rstrip() + "\n"
