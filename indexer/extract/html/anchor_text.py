"""The text of a link, and the words around it."""

import re
from collections.abc import Iterable

from turbohtml import Element

from indexer.extract.model.document import Style, TextBlock
from indexer.extract.model.memo import Memo
from indexer.extract.model.text import one_line

ANCHOR_CHARS = 200
_CONTEXT_CHARS = 24  # on each side

_NOFOLLOW = re.compile(r"\b(?:nofollow|ugc|sponsored)\b", re.IGNORECASE)
_is_nofollow = Memo(lambda rel: bool(_NOFOLLOW.search(rel)), 256)
_ALT = Style.ALT

Sighting = tuple[Element, str, int, int, int, int]
"""A link's element and `href`, the block and offset where its text starts, and where it ends."""

Anchor = tuple[str, str, str, bool, int]
"""A link's `href`, text and context, whether it is nofollow, and the block where it starts."""


def describe(sightings: Iterable[Sighting], blocks: list[TextBlock]) -> list[Anchor]:
    """The blocks that hold the links must be complete."""
    anchors = []
    for element, href, block, start, last_block, end in sightings:
        text = context = ""
        if block != last_block:
            parts = [each[0] for each in blocks[block:last_block] if each[1] != _ALT]
            if end:
                parts.append(blocks[last_block][0][:end])
            text = one_line(" ".join(parts)[start:], ANCHOR_CHARS)
        elif end > start:
            text = whole = blocks[block][0]
            if end - start < len(whole):
                text = whole[start:end].lstrip()
                before = whole[start - _CONTEXT_CHARS if start > _CONTEXT_CHARS else 0 : start]
                context = " ".join(f"{before} {whole[end : end + _CONTEXT_CHARS]}".split())
            if "\n" in text or len(text) > ANCHOR_CHARS:
                text = text[:ANCHOR_CHARS].replace("\n", " ")
        if not text or (text[-1] in ".…" and text.endswith(("...", "…"))):
            text = _label(element) or text
        rel = element.attr("rel")
        anchors.append((href, text, context, _is_nofollow[rel] if rel else False, block))
    return anchors


def _label(anchor: Element) -> str:
    """Return what stands for a link's text. Lists cut long titles short, and keep them here."""
    label = anchor.attr("title") or anchor.attr("alt")
    if not label and (image := next(anchor.iter_elements("img"), None)) is not None:
        label = image.attr("alt")
    return one_line(label, ANCHOR_CHARS) if label else ""
