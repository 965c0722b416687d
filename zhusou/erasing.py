"""Making a change that may erase pages, with their count shown first."""

import sys
from collections.abc import Callable
from typing import TypeVar

import click
from sqlalchemy import Connection

from indexer.admin.erasing import WouldErase, erasing_at_most
from indexer.store.database import Database

Outcome = TypeVar("Outcome")


def count_first(
    database: Database, change: Callable[[Connection], Outcome], *, yes: bool, expected: int = 0
) -> Outcome:
    """If more pages would go than `expected`, say how many. At a terminal, ask too."""
    while True:
        try:
            with database.engine.begin() as conn, erasing_at_most(conn, expected):
                return change(conn)
        except WouldErase as warning:
            click.echo(warning, err=True)
            if not yes and sys.stdin.isatty():
                click.confirm("Go on?", abort=True, err=True)
                expected = warning.pages
            else:
                expected = sys.maxsize
