"""Plain text: what may stand in a block, and how much of it."""

import re
from collections.abc import Sequence
from operator import itemgetter

from indexer.base.reasons import Reason
from indexer.extract.model.document import ParsedDocument, TextBlock
from indexer.extract.model.pictures import MAX_PICTURES

MAX_TEXT_CHARS = 2_000_000
MAX_BLOCKS = 200_000
MAX_TITLE_CHARS = 300
LITTLE_TEXT = 200  # in characters

_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")


def storable(text: str) -> str:
    """Drop NULs, lone surrogates, terminal controls and the invisible marks that split words."""
    return text if text.isprintable() else _UNSTORABLE.sub("", text)


def one_line(text: str, limit: int = MAX_TITLE_CHARS) -> str:
    """Return storable text with its whitespace collapsed, cut at `limit` characters."""
    if len(text) <= limit and "  " not in text and text.isprintable():
        return text.strip()
    return " ".join(storable(text[: 20 * limit]).split())[:limit].rstrip()


def paragraphs(text: str) -> list[TextBlock]:
    """Part text at blank lines. Joining the blocks with newlines gives the text back."""
    text = text[: MAX_TEXT_CHARS + 1].strip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.replace("\n", "").isprintable():
        text = storable(text)
    # Of a blank line's two newlines, one stays in the block before it.
    pieces = text.replace("\n\n", "\n\0").split("\0")
    return [TextBlock(piece) for piece in pieces if piece and not piece.isspace()]


def has_little_text(blocks: Sequence[TextBlock]) -> bool:
    """Whether a page or a document says so little that its pictures are worth reading."""
    return sum(len(block.text) for block in blocks[:LITTLE_TEXT]) < LITTLE_TEXT


def cut_to_limits(parsed: ParsedDocument) -> None:
    """Keep the start of a text that is over the limits, and say so in `problem`."""
    del parsed.pictures[MAX_PICTURES:]
    blocks = parsed.blocks
    chars = sum(map(len, map(itemgetter(0), blocks))) + len(blocks)
    if len(blocks) <= MAX_BLOCKS and chars <= MAX_TEXT_CHARS:
        return
    room = MAX_TEXT_CHARS
    kept: list[TextBlock] = []
    for block in blocks[:MAX_BLOCKS]:
        if room <= 0:
            break
        kept.append(block if len(block.text) <= room else TextBlock(block.text[:room], block.style))
        room -= len(block.text) + 1
    count = len(kept)
    parsed.blocks = kept
    parsed.regions = [(a, min(b, count), marks) for a, b, marks in parsed.regions if a < count]
    parsed.links = [
        link if link.block < count else link._replace(block=-1) for link in parsed.links
    ]
    parsed.fragments = [(block, name) for block, name in parsed.fragments if block < count]
    parsed.row_continuations = [block for block in parsed.row_continuations if block < count]
    parsed.unquotable = [block for block in parsed.unquotable if block < count]
    parsed.problem = Reason.TEXT_CUT
