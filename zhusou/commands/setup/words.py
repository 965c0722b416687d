"""`zhusou words`."""

from typing import IO

import click

from zhusou.terminal import counted, one_line

_LIST = click.argument("name", type=click.Choice(["dictionary", "stop", "synonyms"]))


@click.group()
def command() -> None:
    """Edit the dictionary, stop words and synonyms, or have new words proposed."""


def _save(name: str, lines: str, *, append: bool) -> None:
    from indexer.store.database import open_database
    from indexer.store.settings import add_to_list, load_settings, save_setting, spell_setting

    setting = f"words.{name}"
    with open_database() as database, database.engine.begin() as conn:
        before = spell_setting(load_settings(conn)[setting])
        (add_to_list if append else save_setting)(conn, setting, lines)
        after = load_settings(conn)[setting]
    change = "is unchanged, with" if spell_setting(after) == before else "has"
    click.echo(f"{setting} {change} {counted(len(after), 'entry', 'entries')}.")


@command.command()
@_LIST
@click.argument("lines", nargs=-1, required=True)
def add(name: str, lines: tuple[str, ...]) -> None:
    """Add entries to a list."""
    _save(name, "\n".join(lines), append=True)


@command.command()
@_LIST
@click.argument("file", type=click.File("rb"))
def load(name: str, file: IO[bytes]) -> None:
    """Replace a list with the lines of a text or CSV file."""
    from indexer.base.errors import ZhusouError
    from zhusou.text_files import read_text

    lines = read_text(file)
    if not lines.strip():
        raise ZhusouError(f"{file.name} is empty; `zhusou config words.{name} ''` clears the list")
    _save(name, lines, append=False)


@command.command()
@click.argument("word", default="")
def vocabulary(word: str) -> None:
    """Print the synonyms that come with Zhusou, or those that hold WORD."""
    from indexer.search.query.synonyms import shipped_entries

    for typed, found in shipped_entries(word):
        click.echo(", ".join(typed) + ("" if typed == found else f" => {', '.join(found)}"))


@command.command()
@click.option("--limit", default=50, type=click.IntRange(1), help="The most words to print.")
def propose(limit: int) -> None:
    """Print words that the pages use and the dictionary lacks, with pages and occurrences."""
    from indexer.indexing.dictionary.word_discovery import propose_words
    from indexer.store.database import open_database

    with open_database() as database:
        for word, pages, count in propose_words(database, limit):
            click.echo(f"{one_line(word)}\t{pages}\t{count}")
