"""`zhusou password`."""

import click

choose_option = click.option(
    "--choose", is_flag=True, help="Ask for a password instead of generating one."
)


def ask_for_password() -> str:
    return str(click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True))


@click.command("password")
@click.argument("name", required=False)
@choose_option
def command(name: str | None, choose: bool) -> None:
    """Reset an account's password, by default admin's, and sign it out of every browser."""
    from indexer.store.database import open_database
    from webapp.auth.accounts import FIRST_ADMIN, new_password, set_password
    from webapp.core.rate_limit import LOGIN

    name = name or FIRST_ADMIN
    password = ask_for_password() if choose else new_password()
    with open_database() as database, database.engine.begin() as conn:
        set_password(conn, name, password)
        LOGIN.lift(conn)
    if not choose:
        click.echo(password)
    click.echo(f"The password of {name} is changed.", err=True)
