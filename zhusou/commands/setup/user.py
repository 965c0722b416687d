"""`zhusou user`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from zhusou.commands.setup.password import ask_for_password, choose_option
from zhusou.reports import as_json

if TYPE_CHECKING:
    from webapp.auth.accounts import Account


@click.group()
def command() -> None:
    """Add, list and remove the console's accounts."""


@command.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(["admin", "editor", "viewer"]))
@click.option(
    "--site", "sites", multiple=True, metavar="SITE", help="Bind it to this site. Repeatable."
)
@choose_option
def add(name: str, role: str, sites: tuple[str, ...], choose: bool) -> None:
    """Add an account and print its password, or change an account's role and sites.

    An admin does everything. An editor tends cards, words and fetches. A viewer reads reports.
    Without --site, an editor or a viewer has every site.
    """
    from indexer.admin.sites import find_site
    from indexer.store.database import open_database
    from webapp.auth.accounts import Role, new_password, save_account, set_password

    password = ask_for_password() if choose else new_password()
    with open_database() as database, database.engine.begin() as conn:
        bound = {site.id: site.url for site in (find_site(conn, each) for each in sites)}
        account, is_new = save_account(conn, name, Role[role.upper()], bound)
        if is_new or choose:
            set_password(conn, account.name, password)
    click.echo(f"{'Added' if is_new else 'Changed'} {_describe(account, bound)}", err=True)
    if is_new and not choose:
        click.echo("Its password is shown once:", err=True)
        click.echo(password)


@command.command("list")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def list_(wants_json: bool) -> None:
    """List the accounts, with their roles and sites."""
    from indexer.admin.sites import list_sites
    from indexer.store.database import open_database
    from webapp.auth.accounts import list_accounts

    with open_database() as database, database.engine.begin() as conn:
        accounts = list_accounts(conn)
        urls = {site.id: site.url for site in list_sites(conn)}
    if wants_json:
        rows = [{"name": a.name, "role": str(a.role), "sites": _sites(a, urls)} for a in accounts]
        click.echo(as_json(rows))
        return
    for account in accounts:
        click.echo(_describe(account, urls))


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account, and sign it out."""
    from indexer.store.database import open_database
    from webapp.auth.accounts import remove_account

    with open_database() as database, database.engine.begin() as conn:
        remove_account(conn, name)
    click.echo(f"Removed {name}")


def _sites(account: "Account", urls: Mapping[int, str]) -> list[str] | None:
    if not account.is_bound:
        return None
    return [url for site_id, url in urls.items() if account.has_site(site_id)]


def _describe(account: "Account", urls: Mapping[int, str]) -> str:
    sites = _sites(account, urls)
    where = "all sites" if sites is None else ", ".join(sites) or "no site any more"
    return f"{account.name}: {account.role}, {where}"
