"""`zhusou export`."""

from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write every stored page to a WARC file, compressed if its name ends in .gz."""
    import os
    from tempfile import NamedTemporaryFile

    from indexer.index.importing import stored_pages
    from indexer.index.page_files import write_warc
    from indexer.store.database import open_database

    # Written beside its place and then moved, so that a failure spoils no earlier export.
    with open_database() as database, NamedTemporaryFile(dir=file.parent) as draft:
        count = write_warc(draft, stored_pages(database), gzip=file.suffix == ".gz")
        draft.flush()
        os.link(draft.name, done := f"{draft.name}.done")
        Path(done).replace(file)
    click.echo(f"{count:,} pages exported.")
