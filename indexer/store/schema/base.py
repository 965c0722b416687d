"""The metadata that all tables share, and a short way to declare a column."""

from typing import Any

from sqlalchemy import Column, DateTime, MetaData, text
from sqlalchemy.schema import SchemaItem

metadata = MetaData()
Moment = DateTime(timezone=True)


def column(
    name: str,
    kind: Any,
    comment: str,
    *constraints: SchemaItem,
    null: bool = False,
    default: str | None = None,
    **options: Any,
) -> Column[Any]:
    """Declare a column, NOT NULL unless `null`. `default` is an SQL expression."""
    if default is not None:
        options["server_default"] = text(default)
    return Column(name, kind, *constraints, comment=comment, nullable=null, **options)
