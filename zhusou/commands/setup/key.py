"""`zhusou key`."""

import click

from zhusou.reports import as_json, local_time


@click.group()
def command() -> None:
    """Add, list and remove the API keys with which a CMS pushes pages."""


@command.command()
@click.argument("name")
@click.option("--site", metavar="SITE", help="Let it change this site's pages only.")
def add(name: str, site: str | None) -> None:
    """Add a key, and print it once."""
    from indexer.admin.sites import find_site
    from indexer.store.database import open_database
    from webapp.auth.keys import add_key

    with open_database() as database, database.engine.begin() as conn:
        bound = None if site is None else find_site(conn, site)
        secret = add_key(conn, name, bound.id if bound else None)
    click.echo(
        f"Added {name}, for {bound.url if bound else 'all sites'}. It is shown once:", err=True
    )
    click.echo(secret)


@command.command("list")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def list_(wants_json: bool) -> None:
    """List the keys, with their sites and when each was last used."""
    from indexer.store.database import open_database
    from webapp.auth.keys import list_keys

    with open_database() as database, database.engine.begin() as conn:
        keys = list_keys(conn)
    if wants_json:
        click.echo(as_json([key._asdict() for key in keys]))
        return
    for key in keys:
        used = f"last used {local_time(key.used_at)}" if key.used_at else "never used"
        click.echo(f"{key.name}: {key.site or 'all sites'}, {used}")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Revoke a key at once. The pages that it pushed stay."""
    from indexer.store.database import open_database
    from webapp.auth.keys import remove_key

    with open_database() as database, database.engine.begin() as conn:
        remove_key(conn, name)
    click.echo(f"Removed {name}")
