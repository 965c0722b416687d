"""`zhusou password`."""

import os

import click

from indexer.base.errors import ZhusouError


@click.command("password")
@click.option("--choose", is_flag=True, help="Ask for a password instead of generating one.")
def command(choose: bool) -> None:
    """Reset the console's password, and sign every browser out."""
    from indexer.store.database import open_database
    from webapp.core.secrets import PASSWORD_VARIABLE, new_password, set_password

    if os.environ.get(PASSWORD_VARIABLE):
        raise ZhusouError(f"{PASSWORD_VARIABLE} sets the password; change or unset it.")
    if choose:
        password = click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = new_password()
    with open_database() as database, database.engine.begin() as conn:
        set_password(conn, password)
    if not choose:
        click.echo(password)
    click.echo("The console's password is changed.", err=True)
