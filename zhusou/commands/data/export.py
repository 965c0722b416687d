"""`zhusou export`."""

from pathlib import Path

import click

from zhusou.terminal import counted


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write every stored page to a WARC file, compressed if its name ends in .gz."""
    from indexer.admin.importing import stored_pages
    from indexer.admin.page_files.warc import write_warc
    from indexer.base.errors import ZhusouError
    from indexer.store.database import open_database

    if not file.parent.is_dir():
        raise ZhusouError(f"{file.parent}: no such folder")
    draft = file.with_name(f"{file.name}.part")  # so that a failure spoils no earlier export
    try:
        with open_database() as database, draft.open("wb") as stream:
            count = write_warc(stream, stored_pages(database), gzip=file.suffix == ".gz")
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    click.echo(f"{counted(count, 'page')} exported.")
