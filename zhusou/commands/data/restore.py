"""`zhusou restore`."""

from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard what the database holds now.")
def command(file: Path, replace: bool) -> None:
    """Load a backup, wholly or not at all."""
    from indexer.store.backup import restore_backup
    from indexer.store.database import open_unmigrated

    with open_unmigrated() as database:
        restore_backup(database.engine, file, replace=replace)
    click.echo(f"Restored {click.format_filename(file)}.", err=True)
