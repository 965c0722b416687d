"""What anydoc leaves out of a DOC file: headers, text boxes and numerals. See [MS-DOC]."""

import re
import struct
from collections.abc import Iterator
from itertools import accumulate

import olefile

from indexer.extract.formats.errors import blaming_the_file
from indexer.extract.formats.numbering import Level

# The file's text is eight stories end to end. These are the headers and footers, the text boxes,
# and the text boxes in headers.
_OUTSIDE_THE_FLOW = (2, 6, 7)
_STORY_LENGTHS, _PIECE_TABLE, _LISTS = 0x4C, 0x1A2, 0x2E2  # offsets in the file's header
_SECOND_TABLE = 0x200
_ONE_BYTE_TEXT = 1 << 30
_FIELD = re.compile("\x13[^\x13\x14\x15]*(?:\x14([^\x13\x15]*))?\x15")  # its code, then its result
_LIST_BYTES = _LEVEL_BYTES = 28


def read_margins(content: bytes) -> tuple[list[str], list[Level]]:
    """Return the paragraphs outside the body's flow, and the levels of the lists."""
    with blaming_the_file(), olefile.OleFileIO(content) as ole:
        document = ole.openstream("WordDocument").read()
        (flags,) = struct.unpack_from("<H", document, 0x0A)
        table = ole.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
        edges = [0, *accumulate(struct.unpack_from("<8I", document, _STORY_LENGTHS))]
        stories = [_text(document, table, edges[n], edges[n + 1]) for n in _OUTSIDE_THE_FLOW]
        levels = list(_levels(document, table))
    text, count = "\r".join(stories), 1
    while count:  # fields nest
        text, count = _FIELD.subn(lambda field: field[1] or "", text)
    return re.split("[\r\x07\x0c]", text.replace("\x0b", "\n")), levels


def _text(document: bytes, table: bytes, start: int, end: int) -> str:
    """Gather a range of the text from the pieces in which it is stored."""
    (at,) = struct.unpack_from("<I", document, _PIECE_TABLE)
    while table[at] == 1:  # formatting comes first
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    count = (struct.unpack_from("<I", table, at + 1)[0] - 4) // 12
    edges = struct.unpack_from(f"<{count + 1}I", table, at + 5)
    parts = []
    for n in range(count):
        first, last = max(start, edges[n]) - edges[n], min(end, edges[n + 1]) - edges[n]
        if first < last:
            (place,) = struct.unpack_from("<I", table, at + 9 + 4 * count + 8 * n + 2)
            width, codec = (1, "cp1252") if place & _ONE_BYTE_TEXT else (2, "utf-16-le")
            place = (place & ~_ONE_BYTE_TEXT) * width // 2
            parts.append(
                document[place + first * width : place + last * width].decode(codec, "ignore")
            )
    return "".join(parts)


def _levels(document: bytes, table: bytes) -> Iterator[Level]:
    start, size = struct.unpack_from("<2I", document, _LISTS)
    count = struct.unpack_from("<H", table, start)[0] if size else 0
    at = start + 2 + count * _LIST_BYTES
    for n in range(count):
        has_one_level = table[start + 2 + n * _LIST_BYTES + 26] & 1
        for depth in range(1 if has_one_level else 9):
            numerals = table[at + 4]
            at += _LEVEL_BYTES + table[at + 24] + table[at + 25]
            (length,) = struct.unpack_from("<H", table, at)
            template = table[at + 2 : at + 2 + 2 * length].decode("utf-16-le", "ignore")
            at += 2 + 2 * length
            yield Level(depth, re.sub("[\0-\x08]", "%1", template), str(numerals))
