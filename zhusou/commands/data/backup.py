"""`zhusou backup`."""

from pathlib import Path

import click

from indexer.base.errors import ZhusouError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
def command(file: Path, replace: bool) -> None:
    """Save everything to one file, while search and crawl go on."""
    from indexer.store.backup import write_backup
    from indexer.store.database import open_database

    if file.exists() and not file.is_file():
        raise ZhusouError(f"{file} is not a regular file")
    if file.exists() and not replace:
        raise ZhusouError(f"{file} exists; add --replace to overwrite it")
    if not file.parent.is_dir():
        raise ZhusouError(f"there is no folder {file.parent}")
    with open_database(create=False) as database:
        write_backup(database.engine, file.resolve())
    click.echo(f"Saved {file.stat().st_size:,} bytes to {click.format_filename(file)}.", err=True)
