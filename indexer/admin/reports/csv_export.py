"""CSV that a spreadsheet shows as text and never runs."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from indexer.analysis.masking import mask

# Spreadsheets skip leading blanks, and those for East Asia take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?")


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """The header, then each row, as RFC 4180 records. None is an empty cell; text is masked."""
    record = io.StringIO()
    writer = csv.writer(record)
    for row in chain([header], rows):
        writer.writerow(map(_inert, row))
        yield record.getvalue()
        record.seek(0)
        record.truncate()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    is_formula = _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return "'" * bool(is_formula) + mask(cell)
