"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flask import request
from sqlalchemy import Connection, Select

from webapp.core.parameters import Parameters

ROWS = 50


class Paged(NamedTuple):
    rows: Sequence[Any]
    number: int
    has_next: bool


def paged(conn: Connection, statement: Select[*tuple[Any, ...]]) -> Paged:
    return _paged(conn.execute(statement.offset(_offset()).limit(ROWS + 1)).all())


def paged_list(rows: Sequence[Any]) -> Paged:
    return _paged(rows[_offset() :])


def _paged(rest: Sequence[Any]) -> Paged:
    return Paged(rest[:ROWS], _offset() // ROWS + 1, len(rest) > ROWS)


def _offset() -> int:
    number = Parameters(request.environ).number("page", 1)
    return max(0, number - 1) * ROWS
