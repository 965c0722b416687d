"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flask import request
from sqlalchemy import Connection

from indexer.store.sql import run
from webapp.core.parameters import Parameters

ROWS = 50


class Paged(NamedTuple):
    rows: Sequence[Any]
    number: int
    has_next: bool


def paged(conn: Connection, query: str, **parameters: Any) -> Paged:
    return _paged(run(conn, f"{query} OFFSET {_offset()} LIMIT {ROWS + 1}", **parameters))


def paged_list(rows: Sequence[Any]) -> Paged:
    return _paged(rows[_offset() :])


def _paged(rest: Sequence[Any]) -> Paged:
    return Paged(rest[:ROWS], _offset() // ROWS + 1, len(rest) > ROWS)


def _offset() -> int:
    number = Parameters(request.environ).number("page", 1)
    return max(0, number - 1) * ROWS
