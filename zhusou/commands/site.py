"""`zhusou site`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.base.errors import ZhusouError
from zhusou.reports import as_json
from zhusou.terminal import one_line

if TYPE_CHECKING:
    from indexer.ledger.scope import Site

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_RULE = "Text in the URL; * is any text, and a last $ the end. Repeatable."
_RULE_OPTIONS = [
    click.option("--include", multiple=True, metavar="RULE", help=f"Crawl only these. {_RULE}"),
    click.option("--exclude", multiple=True, metavar="RULE", help=f"Never crawl these. {_RULE}"),
    click.option("--depth", "--max-depth", "max_depth", type=int, help="Links from the start."),
    click.option("--max-pages", "--budget", "max_pages", type=int, help="The page budget."),
    click.option("--weight", "fixed_weight", type=float, help="Its share of the crawl; usually 1."),
    click.option("--render/--no-render", default=None, help="Run its scripts in Chromium."),
    click.option("--internal/--public", default=None, help="Show it to listed networks only."),
    click.option(
        "--allow-private/--no-allow-private",
        "private",
        default=None,
        help="Let its hosts have private addresses.",
    ),
    click.option("--trust-cert", "certificate", type=_FILE, help="A PEM certificate to trust."),
    click.option(
        "--reset",
        multiple=True,
        type=click.Choice(["include", "exclude", "depth", "max-pages", "weight", "trust-cert"]),
        help="Clear a rule. Repeatable.",
    ),
]
_CLEARED: dict[str, dict[str, Any]] = {
    "include": {"include": ()},
    "exclude": {"exclude": ()},
    "depth": {"max_depth": None},
    "max-pages": {"max_pages": None},
    "weight": {"fixed_weight": None},
    "trust-cert": {"certificate": None},
}


def _with_rules(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_RULE_OPTIONS):
        function = option(function)
    return function


@click.group()
def command() -> None:
    """Add, list and remove the sites to crawl."""


@command.command()
@click.argument("sites", nargs=-1, required=True, metavar="SITE...")
@_with_rules
def add(sites: tuple[str, ...], reset: tuple[str, ...], **options: Any) -> None:
    """Add sites, or change their rules. A SITE is a URL, *.example.edu.cn, or a file of them.

    Include and exclude rules join those that a site has. What the rules now bar leaves the index.
    """
    from indexer.admin.sites import add_site, edit_site
    from indexer.indexing.run import catch_up
    from indexer.store.database import open_database

    typed = [address for site in sites for address in _addresses(site)]
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if "certificate" in given:
        given["certificate"] = given["certificate"].read_text("utf-8-sig", "replace")
    cleared = {name: value for rule in reset for name, value in _CLEARED[rule].items()}
    added = []
    with open_database() as database:
        with database.engine.begin() as conn:
            for address in typed:
                site = add_site(conn, address)
                rules = cleared | given
                for name in {"include", "exclude"} & given.keys() - cleared.keys():
                    rules[name] = [*getattr(site, name), *given[name]]
                added.append(edit_site(conn, site.id, **rules) if rules else site)
        catch_up(database)
    for site in added:
        click.echo(_describe(site))


@command.command("list")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def list_(wants_json: bool) -> None:
    """List the sites and their rules."""
    from indexer.admin.sites import list_sites
    from indexer.store.database import open_database

    with open_database() as database, database.engine.begin() as conn:
        sites = list_sites(conn)
    for line in [as_json(sites)] if wants_json else map(_describe, sites):
        click.echo(line)


@command.command()
@click.argument("name", metavar="SITE")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def remove(name: str, yes: bool) -> None:
    """Remove a site, named by address or number, with all its pages."""
    from indexer.admin.rescope import count_stored
    from indexer.admin.sites import find_site, remove_site
    from indexer.indexing.run import catch_up
    from indexer.store.database import open_database

    with open_database() as database:
        with database.engine.begin() as conn:
            site = find_site(conn, name)
            pages = count_stored(conn, site.id)
        if not yes:
            click.confirm(f"Remove {site.url} and its {pages:,} pages?", abort=True, err=True)
        with database.engine.begin() as conn:
            remove_site(conn, site.id)
        catch_up(database)
    click.echo(f"Removed {site.url}")


def _addresses(site: str) -> Iterator[str]:
    """Yield a site, or the lines of the file that it names."""
    from indexer.admin.sites import parse_site

    path = Path(site)
    if "://" in site or not (path.is_file() or (path.suffix == ".txt" and path.name == site)):
        parse_site(site)
        yield site
        return
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise ZhusouError(f"{site} is not UTF-8 text") from error
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            try:
                parse_site(line)
            except ZhusouError as error:
                raise ZhusouError(f"{site}, line {number}: {error}") from error
            yield line


def _describe(site: "Site") -> str:
    from indexer.base.urls import readable

    rules = [f"weight {site.weight:g}" + (" (set)" if site.fixed_weight else "")]
    rules += [f"also {readable(scope)}" for scope in site.scopes[1:]]
    if not site.url.startswith("*."):
        rules += [f"start {readable(start)}" for start in site.starts[1:]]
    rules += [f"include {rule}" for rule in site.include]
    rules += [f"exclude {rule}" for rule in site.exclude]
    flags = {
        f"depth {site.max_depth}": site.max_depth is not None,
        f"max-pages {site.max_pages}": site.max_pages,
        "render": site.render,
        "internal": site.internal,
        "own certificate": site.certificate,
    }
    rules += [name for name, is_set in flags.items() if is_set]
    return f"{site.id:>3}  {readable(site.url)}  {one_line(', '.join(rules))}"
