"""Labels each block of a page as content, doubtful or boilerplate."""

from collections.abc import Container, Sequence

from indexer.extract.marks import FURNITURE
from indexer.extract.reading import Label, Reading, Style


def label_blocks(reading: Reading, repeated: Container[str] = frozenset()) -> list[Label]:
    """Return a label for each block. `repeated` holds the texts that stand all over the site."""
    labels = [Label.CONTENT] * len(reading.blocks)
    for first, end, marks in reading.regions:
        if marks & FURNITURE:
            labels[first:end] = [Label.BOILERPLATE] * (end - first)
    if reading.regions:
        for index, block in enumerate(reading.blocks):
            if block.text in repeated:
                labels[index] = Label.BOILERPLATE
    return labels


def content_text(reading: Reading, labels: Sequence[Label]) -> str:
    """Return the visible content, a block to a line."""
    pairs = zip(reading.blocks, labels, strict=True)
    last_visible, content = Style.H3, Label.CONTENT
    return "\n".join([b.text for b, label in pairs if label == content and b.style <= last_visible])
