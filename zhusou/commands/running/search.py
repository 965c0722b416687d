"""`zhusou search`."""

import html
from typing import TYPE_CHECKING

import click

from indexer.base.processes import collect_garbage_rarely, pause_garbage_collection
from zhusou.reports import as_json
from zhusou.terminal import one_line

if TYPE_CHECKING:
    from indexer.search.types import Hit


# Unknown options are let through, as `-word` is query syntax.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--json", "wants_json", is_flag=True, help="Print the API's answer.")
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
@click.option("--page", default=1, help="The page of results.")
@click.option("--size", default=10, help="Results on a page.")
@click.option("--sort", type=click.Choice(["relevance", "date"]), default="relevance")
def command(
    query: tuple[str, ...], wants_json: bool, explain: bool, page: int, size: int, sort: str
) -> None:
    """Search from the terminal, internal pages included."""
    pause_garbage_collection()
    from indexer.search.searcher import Searcher
    from indexer.search.types import SearchRequest
    from indexer.store.database import open_database

    collect_garbage_rarely()
    if unknown := [word for word in query if word.startswith("--") and " " not in word]:
        raise click.NoSuchOption(unknown[0])
    request = SearchRequest(" ".join(query), page, size, sort, explain, insider=True)
    with open_database() as database:
        answer = Searcher(database).search(request)
    collect_garbage_rarely()  # or leaving would search all that Numba has loaded
    if wants_json:
        click.echo(as_json(answer.as_json()))
        return
    pages = "page holds" if answer.total == 1 else "pages hold"
    click.echo(one_line(f"{answer.total:,} {pages} {' + '.join(answer.terms) or 'that'}"))
    if answer.correction:
        click.echo(one_line(f"Did you mean: {answer.correction}"))
    for card in answer.cards:
        click.secho("\n" + one_line(f"* {card.title}  {card.url}  {card.description}"), bold=True)
    for result in answer.leading:
        _show("~", result)
    for number, result in enumerate(answer.results, (page - 1) * size + 1):
        _show(f"{number}.", result)
    if answer.partial:
        click.secho("\nPartial matches, which lack some terms:", bold=True)
    for result in answer.partial:
        _show("~", result)


def _marked(snippet: str) -> str:
    pieces = one_line(snippet).replace("</mark>", "<mark>").split("<mark>")
    return "".join(
        click.style(html.unescape(piece), fg="red") if n % 2 else html.unescape(piece)
        for n, piece in enumerate(pieces)
    )


def _show(bullet: str, result: "Hit") -> None:
    click.echo(f"\n{bullet} {_marked(result.marked_title)}")
    notes = [
        " › ".join(filter(None, [result.site, result.column])),
        str(result.published or ""),
        f"{len(result.similar)} similar" if result.similar else "",
        f"attached to {result.attached_to.url}" if result.attached_to else "",
    ]
    click.secho("   " + one_line(" · ".join(filter(None, [result.url, *notes]))), fg="green")
    if result.snippet:
        click.echo(f"   {_marked(result.snippet)}")
    if parts := result.explain:
        sums = " + ".join(f"{part} {parts[part]:.3f}" for part in ("term", "link", "user"))
        click.echo(f"   score {result.score:.3f} = {sums}")
        for detail in parts["details"]:
            what = one_line(f"{detail['signal']} {detail.get('term', '')}")
            click.secho(f"     {detail['value']:.4f}  {detail['part']}  {what}", dim=True)
