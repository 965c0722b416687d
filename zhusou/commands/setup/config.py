"""`zhusou config`."""

import sys
import textwrap
from typing import TYPE_CHECKING

import click

from zhusou.terminal import one_line, printable

if TYPE_CHECKING:
    from indexer.store.database import Database

_LISTED_VALUE_WIDTH = 30


# Unknown options are let through, so that a negative value is refused for its range.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--reset", is_flag=True, help="Put the setting back to its default.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before logs are erased.")
def command(name: str | None, value: str | None, reset: bool, yes: bool) -> None:
    """List the settings, print one, or set one.

    Running servers and crawlers follow a change by themselves.
    """
    from indexer.admin.settings import change_settings
    from indexer.store.database import open_database
    from indexer.store.settings import (
        SETTINGS,
        find_setting,
        load_settings,
        spell_setting,
    )

    if name and name.startswith("-"):
        raise click.NoSuchOption(name)
    if reset and (name is None or value is not None):
        raise click.UsageError("--reset takes a name and no value.")
    if name is not None:
        setting = find_setting(name)
        value = spell_setting(setting.default) if reset else value

    with open_database() as database:
        if name is not None and value is not None:
            if name == "privacy.log_days":
                _warn_of_erasure(database, value, asks=not yes and sys.stdin.isatty())
            with database.engine.begin() as connection:
                notices = change_settings(connection, {name: value})
            for notice in notices:
                click.echo(one_line(notice))
            if setting.needs_catch_up:
                from indexer.indexing.run import catch_up

                catch_up(database)
            return
        with database.engine.connect() as connection:
            values = load_settings(connection)

    if name is not None:
        click.echo(printable(spell_setting(values[name])))
        return
    width = max(map(len, SETTINGS))
    for name, setting in SETTINGS.items():
        click.echo(f"{name:{width}}  {_brief(values[name]):{_LISTED_VALUE_WIDTH}}  {setting.help}")


def _warn_of_erasure(database: "Database", typed_days: str, asks: bool) -> None:
    from webapp.core.query_log import erasure_warning

    with database.engine.connect() as connection:
        warning = erasure_warning(connection, typed_days)
    if warning:
        click.echo(warning, err=True)
        if asks:
            click.confirm("Go on?", abort=True, err=True)


def _brief(value: object) -> str:
    if isinstance(value, list):
        return f"(list of {len(value)})"
    return textwrap.shorten(one_line(str(value)), _LISTED_VALUE_WIDTH, placeholder="…")
