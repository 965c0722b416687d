"""`zhusou site`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.base.errors import ZhusouError
from zhusou.reports import as_json
from zhusou.terminal import counted, one_line

if TYPE_CHECKING:
    from indexer.ledger.scope import Site
    from indexer.ledger.sites.lists import TypedSite

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PASSWORD = "ZHUSOU_LOGIN_PASSWORD"
_RULE = "Text in the URL; * is any text, and a last $ the end. Repeatable."
_RESET = {
    "name": "fixed_name",
    "include": "include",
    "exclude": "exclude",
    "no-trap": "no_trap",
    "revisit": "revisit_hours",
    "depth": "max_depth",
    "max-pages": "max_pages",
    "weight": "fixed_weight",
    "trust-cert": "certificate",
    "login": "login",
    "header": "headers",
    "proxy": "proxy",
}
_RULE_OPTIONS = [
    click.option("--name", "fixed_name", help="What visitors call it; else its home page says."),
    click.option("--include", multiple=True, metavar="RULE", help=f"Crawl only these. {_RULE}"),
    click.option("--exclude", multiple=True, metavar="RULE", help=f"Never crawl these. {_RULE}"),
    click.option("--no-trap", multiple=True, metavar="RULE", help=f"These are no trap. {_RULE}"),
    click.option(
        "--revisit",
        "revisit_hours",
        type=float,
        metavar="HOURS",
        help="The longest gap between visits.",
    ),
    click.option("--depth", "--max-depth", "max_depth", type=int, help="Links from the start."),
    click.option("--max-pages", "--budget", "max_pages", type=int, help="The page budget."),
    click.option("--weight", "fixed_weight", type=float, help="Its share of the crawl; usually 1."),
    click.option("--render/--no-render", default=None, help="Run its scripts in Chromium."),
    click.option("--internal/--public", default=None, help="Show it to insiders only."),
    click.option(
        "--allow-private/--no-allow-private",
        "private",
        default=None,
        help="Let its hosts have private addresses.",
    ),
    click.option("--trust-cert", "certificate", type=_FILE, help="A certificate to trust."),
    click.option("--old-tls/--no-old-tls", default=None, help="Allow TLS 1.0 and weak ciphers."),
    click.option("--login", metavar="URL", help="Sign in at this page's form, or by HTTP."),
    click.option("--user", help=f"Its user. The password is asked for, or is {_PASSWORD}."),
    click.option(
        "--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Send it. Repeatable."
    ),
    click.option("--proxy", metavar="URL", help="Reach it through this proxy."),
    click.option(
        "--reset", multiple=True, type=click.Choice(list(_RESET)), help="Clear a rule. Repeatable."
    ),
]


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
@click.option("--yes", "-y", is_flag=True, help="Do not ask before pages are erased.")
def add(sites: tuple[str, ...], reset: tuple[str, ...], yes: bool, **options: Any) -> None:
    """Add sites, or change their rules. A SITE is a URL, *.example.edu.cn, or a file of them.

    Include and exclude rules join those that a site has. What the rules now bar leaves the index.
    """
    from indexer.admin.sites import add_sites
    from indexer.indexing.run import catch_up
    from indexer.store.database import open_database
    from zhusou.erasing import count_first

    typed = [one for site in sites for one in _typed_sites(site)]
    rules = {name: value for name, value in options.items() if value not in (None, ())}
    if "fixed_name" in rules and len(typed) > 1:
        raise click.UsageError("--name is for one site. A list may have a name on each line.")
    if "certificate" in rules:
        rules["certificate"] = _certificates_in(rules["certificate"])
    if rules.get("login") or rules.get("user"):
        rules["password"] = _password()
    cleared = [_RESET[rule] for rule in reset]
    with open_database() as database:
        added = count_first(
            database, lambda conn: add_sites(conn, typed, cleared, **rules), yes=yes
        )
        catch_up(database)
    for site, is_new, notices in added:
        click.echo(_describe(site))
        if not (is_new or rules or reset):
            click.echo(f"Site {site.id} was there already.", err=True)
        for notice in notices:
            click.echo(one_line(notice), err=True)


@command.command("list")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def list_(wants_json: bool) -> None:
    """List the sites and their rules."""
    from indexer.admin.reports.advice import site_notices
    from indexer.ledger.policy import Policy
    from indexer.store.database import open_database

    with open_database() as database, database.engine.begin() as conn:
        policy = Policy.load(conn)
    sites = list(policy.scope.sites.values())
    for line in [as_json(sites)] if wants_json else map(_describe, sites):
        click.echo(line)
    for site in sites:
        for notice in site_notices(policy, site):
            click.echo(one_line(notice), err=True)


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
            click.confirm(
                f"Remove {site.url} and its {counted(pages, 'page')}?", abort=True, err=True
            )
        with database.engine.begin() as conn:
            notices = remove_site(conn, site.id)
        catch_up(database)
    click.echo(f"Removed {site.url} and its {counted(pages, 'page')}.")
    for notice in notices:
        click.echo(notice)


@command.command()
@click.argument("name", metavar="SITE")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def confirm(name: str, yes: bool) -> None:
    """Let go the pages that a site in trouble has kept: they are as they now answer."""
    from indexer.admin.sites import find_site
    from indexer.admin.suspects import confirm_losses, list_kept
    from indexer.indexing.run import catch_up
    from indexer.store.database import open_database

    with open_database() as database:
        with database.engine.begin() as conn:
            site = find_site(conn, name)
            pages = sum(kept.pages for kept in list_kept(conn) if kept.site_id == site.id)
        if not pages:
            raise ZhusouError(f"{site.url} has no pages that are being kept.")
        if not yes:
            question = f"Erase the stored versions of {counted(pages, 'page')} of {site.url}?"
            click.confirm(question, abort=True, err=True)
        with database.engine.begin() as conn:
            pages = confirm_losses(conn, site.id)
        catch_up(database)
    click.echo(f"Let go {counted(pages, 'page')} of {site.url}.")


def _certificates_in(path: Path) -> str:
    from indexer.base.certificates import as_pem, read_certificates

    content = path.read_bytes()
    if b"PRIVATE KEY" in content:
        raise ZhusouError("Give the certificate alone, without its private key.")
    if not (found := read_certificates(content)):
        raise ZhusouError(f"{path} holds no certificate in PEM, DER or PKCS #7.")
    return as_pem(found)


def _password() -> str:
    """Without a terminal, the password is the first line of standard input."""
    if given := os.environ.get(_PASSWORD):
        return given
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, err=True))
    if not (line := sys.stdin.readline().rstrip("\r\n")):
        raise ZhusouError(f"A login needs a password: set {_PASSWORD}, or use a terminal.")
    return line


def _typed_sites(site: str) -> list["TypedSite"]:
    """Return a site, or those in the file that it names."""
    from indexer.ledger.sites.lists import parse_site, parse_site_list

    path = Path(site)
    is_named_as_file = path.suffix in (".txt", ".csv") and (
        path.name == site or path.parent.is_dir()
    )
    if "://" in site or not (path.is_file() or is_named_as_file):
        return [parse_site(site)]
    from zhusou.text_files import read_text

    with path.open("rb") as file:
        text = read_text(file)
    try:
        return parse_site_list(text)
    except ZhusouError as error:
        raise ZhusouError(f"{site}: {error}") from error


def _describe(site: "Site") -> str:
    from indexer.base.urls import readable

    rules = [f"“{site.name}”"] if site.name else []
    rules += [f"weight {site.weight:g}" + (" (set)" if site.fixed_weight else "")]
    rules += [f"also {readable(scope)}" for scope in site.scopes[1:]]
    if not site.url.startswith("*."):
        rules += [f"start {readable(start)}" for start in site.starts[1:]]
    rules += [f"include {rule}" for rule in site.include]
    rules += [f"exclude {rule}" for rule in site.exclude]
    rules += [f"no-trap {rule}" for rule in site.no_trap]
    flags = {
        f"revisit {site.revisit_hours or 0:g} h": site.revisit_hours,
        f"depth {site.max_depth}": site.max_depth is not None,
        f"max-pages {site.max_pages}": site.max_pages,
        "render": site.render,
        "internal": site.internal,
        "own certificate": site.certificate,
        "old TLS": site.old_tls,
        f"login {readable(site.login or '')}": site.login,
        f"headers {' '.join(site.header_names)}": site.header_names,
        f"proxy {site.proxy}": site.proxy,
    }
    rules += [name for name, is_set in flags.items() if is_set]
    return f"{site.id:>3}  {readable(site.url)}  {one_line(', '.join(rules))}"
