"""The operator's say in the column and the kind of the pages under a URL prefix."""

from typing import NamedTuple, Self

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.base.urls import parse_url
from indexer.extract.metadata.kinds import KINDS_BY_NAME
from indexer.store.sql import run

MAX_NAME_LENGTH = 30
MAX_RULES = 500


class ColumnRule(NamedTuple):
    """A row of `column_rules`. What it leaves empty is still guessed."""

    prefix: str  # of a URL without its scheme, in lower case
    name: str
    kind: str

    @classmethod
    def parse(cls, prefix: str, name: str, kind: str) -> Self:
        start = parse_url(prefix.strip().removesuffix("*")).partition("://")[2].lower()
        name = " ".join(name.split())
        if "*" in start:
            raise ZhusouError("Give the start of the addresses, with no * in it.")
        if len(name) > MAX_NAME_LENGTH:
            raise ZhusouError("A column's name may have %(most)s characters.", most=MAX_NAME_LENGTH)
        if kind not in KINDS_BY_NAME and (kind or not name):
            raise ZhusouError("Give a column's name, a kind, or both.")
        return cls(start, name, kind)


def load_column_rules(conn: Connection) -> list[ColumnRule]:
    """A rule comes after every wider one that it overrides."""
    return sorted(
        ColumnRule(*row) for row in run(conn, "SELECT prefix, name, kind FROM column_rules")
    )


def save_column_rule(conn: Connection, rule: ColumnRule) -> None:
    """Add a rule, or replace the one with its prefix."""
    run(
        conn,
        """INSERT INTO column_rules VALUES (%(prefix)s, %(name)s, %(kind)s)
           ON CONFLICT (prefix) DO UPDATE SET name = excluded.name, kind = excluded.kind""",
        **rule._asdict(),
    )
    if len(load_column_rules(conn)) > MAX_RULES:
        raise ZhusouError("There may be %(most)s rules.", most=MAX_RULES)


def remove_column_rule(conn: Connection, prefix: str) -> None:
    if not run(
        conn, "DELETE FROM column_rules WHERE prefix = %(prefix)s RETURNING 1", prefix=prefix
    ):
        raise ZhusouError("This rule has been removed.")
