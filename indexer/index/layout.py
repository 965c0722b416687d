"""A page's layout: where its blocks lie among its positions and among its characters.

It is stored with the page, and is all that cutting passages and marking terms need beside the
text. Packed, it is one Zstandard frame:

    | count, 4 bytes | a BLOCK for each block | a width for each character that is shown |

The title and the content that may be shown come first, each block followed by a newline. A width
is twice the number of units that start at the character, plus 1 if it is part of a unit.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import zstandard

from indexer.analysis.analyzer import Analysis
from indexer.analysis.fields import SHOWN, FieldText
from indexer.base.arrays import Array, starts_of, with_zero

BLOCK = np.dtype([("start", "<i4"), ("characters", "<i4"), ("field", "u1"), ("flags", "u1")])
_COUNT_BYTES = 4


def character_widths(analysis: Analysis) -> Array:
    positions, is_in_unit = analysis.characters
    starting = np.diff(positions, append=positions.dtype.type(analysis.starts[-1]))
    widths: Array = np.minimum(starting, 127).astype(np.uint8) << 1 | is_in_unit
    return widths


def pack_layouts(
    analysis: Analysis, pages: Sequence[Sequence[FieldText]], flags: Sequence[bytes]
) -> list[bytes]:
    """Take each page's blocks and their flags. A block with no flags is not shown."""
    counts = np.fromiter(map(len, pages), np.intp, len(pages))
    firsts = starts_of(counts)
    blocks = np.zeros(counts.sum(), BLOCK)
    blocks["characters"] = [len(block[0]) + 1 for page in pages for block in page]
    blocks["field"] = np.frombuffer(bytes([block[1] for page in pages for block in page]), np.uint8)
    padded = b"".join([own.ljust(len(page), b"\0") for own, page in zip(flags, pages, strict=True)])
    blocks["flags"] = np.frombuffer(padded, np.uint8)
    offsets = starts_of(blocks["characters"].astype(np.int64))
    blocks["start"] = analysis.characters.positions[offsets] - analysis.starts[:-1].repeat(counts)
    shown = np.add.reduceat(blocks["characters"] * (blocks["flags"] & SHOWN != 0), firsts)

    records, widths = blocks.tobytes(), character_widths(analysis).tobytes()
    compress, size = zstandard.ZstdCompressor(level=1).compress, BLOCK.itemsize
    spans = zip(offsets[firsts].tolist(), shown.tolist(), strict=True)
    return [
        compress(
            (end - first).to_bytes(_COUNT_BYTES)
            + records[size * first : size * end]
            + widths[start : start + length]
        )
        for (first, end), (start, length) in zip(
            pairwise(with_zero(counts.cumsum()).tolist()), spans, strict=True
        )
    ]


def split_layout(unpacked: bytes) -> tuple[bytes, bytes]:
    """Return the blocks and the widths of a layout that has been decompressed."""
    end = _COUNT_BYTES + BLOCK.itemsize * int.from_bytes(unpacked[:_COUNT_BYTES])
    return unpacked[_COUNT_BYTES:end], unpacked[end:]
