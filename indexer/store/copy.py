"""Rows in and out through binary COPY, which spares the server parsing and hex-encoding."""

import io
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Table, types

from indexer.store.sql import numbers, run

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_NULL = b"\xff\xff\xff\xff"
_TRAILER = b"\xff\xff"
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_INT4_OID = 23
_LENGTH = struct.Struct(">i")


def _int_array(values: Sequence[int]) -> bytes:
    items = b"".join([struct.pack(">ii", 4, value) for value in values])
    return struct.pack(">5i", 1, 0, _INT4_OID, len(values), 1) + items


def _date(value: date) -> bytes:
    return _LENGTH.pack((value - _EPOCH.date()).days)


def _moment(value: datetime) -> bytes:
    return struct.pack(">q", (value - _EPOCH) // timedelta(microseconds=1))


_ENCODERS: dict[type, Callable[[Any], bytes]] = {
    types.Text: str.encode,
    types.LargeBinary: bytes,
    types.Boolean: struct.Struct("?").pack,
    types.SmallInteger: struct.Struct(">h").pack,
    types.Integer: _LENGTH.pack,
    types.BigInteger: struct.Struct(">q").pack,
    types.REAL: struct.Struct(">f").pack,
    types.Float: struct.Struct(">d").pack,
    types.Date: _date,
    types.DateTime: _moment,
    types.ARRAY: _int_array,
}


def _encoder(kind: types.TypeEngine[Any]) -> Callable[[Any], bytes]:
    return next(_ENCODERS[base] for base in type(kind).__mro__ if base in _ENCODERS)


def copy_rows(
    conn: Connection, table: Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert rows, each with a value for each of the named columns."""
    encoders = [_encoder(table.c[name].type) for name in columns]
    field_count = struct.pack(">h", len(columns))
    length = _LENGTH.pack
    pieces = [_HEADER]
    for row in rows:
        pieces.append(field_count)
        for encode, value in zip(encoders, row, strict=True):
            if value is None:
                pieces.append(_NULL)
            else:
                field = encode(value)
                pieces += (length(len(field)), field)
    if len(pieces) > 1:
        statement = f"COPY {table.name} ({', '.join(columns)}) FROM STDIN BINARY"
        stream = io.BytesIO(b"".join([*pieces, _TRAILER]))
        conn.connection.cursor().copy_expert(statement, stream, 1 << 20)


def replace_rows(conn: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
    """Write whole rows of a table whose first column is `url_id`, over any that are there."""
    delete_rows(conn, table, [row[0] for row in rows])
    copy_rows(conn, table, table.c.keys(), rows)


def delete_rows(conn: Connection, table: Table, url_ids: Iterable[int]) -> None:
    run(conn, f"DELETE FROM {table.name} WHERE url_id = ANY(%(ids)s)", ids=numbers(url_ids))


def _copy_out(conn: Connection, query: str, parameters: Mapping[str, Any]) -> memoryview:
    cursor = conn.connection.cursor()
    stream = io.BytesIO()
    cursor.copy_expert(cursor.mogrify(f"COPY ({query}) TO STDOUT BINARY", parameters), stream)
    return stream.getbuffer()[len(_HEADER) : -len(_TRAILER)]


def read_bytes(conn: Connection, query: str, **parameters: Any) -> list[list[memoryview]]:
    """Return each row's fields in binary form. A null is empty."""
    data = _copy_out(conn, query, parameters)
    rows, at = [], 0
    while at < len(data):
        row = []
        field_count = data[at + 1]
        at += 2
        for _ in range(field_count):
            start = at + 4
            at = start + max(_LENGTH.unpack_from(data, at)[0], 0)
            row.append(data[start:at])
        rows.append(row)
    return rows


def read_columns(conn: Connection, query: str, kinds: str, **parameters: Any) -> list[Any]:
    """Return an array for each column of a query with no nulls. `kinds` is like "i4 f4 i8"."""
    import numpy as np  # not at the top, as the crawler only writes

    names = kinds.split()
    record = np.dtype(",".join([">i2", *(f">i4,>{kind}" for kind in names)]))
    rows = np.frombuffer(_copy_out(conn, query, parameters), record)
    return [rows[f"f{2 * n + 2}"].astype(kind) for n, kind in enumerate(names)]
