"""`zhusou analyze`."""

import click

from zhusou.terminal import one_line


@click.command()
@click.argument("text", nargs=-1, required=True)
def command(text: tuple[str, ...]) -> None:
    """Print the terms that a text becomes, one to a line."""
    from indexer.analysis.tokenizer import segmenter_for
    from indexer.search.query.parser import Parser
    from indexer.store.database import open_database
    from indexer.store.settings import load_settings

    with open_database() as database, database.engine.connect() as conn:
        parser = Parser(segmenter_for(load_settings(conn)))
    for term in parser.terms_of(" ".join(text)):
        click.echo(one_line(term))
