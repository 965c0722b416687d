"""Labels each block of a page as content, doubtful or boilerplate."""

from collections.abc import Container, Sequence
from itertools import accumulate

from indexer.extract.article import find_article, is_byline
from indexer.extract.marks import (
    ARTICLE,
    CODE,
    FURNITURE,
    LANDMARK,
    MAIN,
    NOISE,
    PARAGRAPH,
    TEMPLATE,
)
from indexer.extract.outline import Outline
from indexer.extract.reading import Genre, Label, Reading, Style
from indexer.extract.template import enclosed_template, mark_template

_NOT_PROSE = 0.3  # what a link or a short line is worth beside prose
_BULK_SHARE = 0.9
_NAMED_BULK_SHARE = 0.6  # for a region that is named as main and holds the headline


def label_blocks(reading: Reading, repeated: Container[str] = frozenset()) -> list[Label]:
    """Return a label for each block. `repeated` holds the texts that stand all over the site."""
    blocks = reading.blocks
    if not reading.regions:
        return [Label.CONTENT] * len(blocks)
    is_repeated = [block[0] in repeated for block in blocks] if repeated else [False] * len(blocks)
    outline = Outline(reading, is_repeated)
    if has_template := any(is_repeated):
        mark_template(outline, is_repeated)

    if reading.genre == Genre.THREAD:
        content = _posts(outline, _bulk(outline))
    else:
        content = find_article(outline) or _bulk(outline)
    if has_template:
        content += enclosed_template(outline, content)
    if outline.headline >= 0 and not outline.marks[outline.headline] & LANDMARK:
        content.append(outline.headline)

    doubtful, boilerplate, kept = Label.DOUBTFUL, Label.BOILERPLATE, Label.CONTENT
    site_wide = FURNITURE | TEMPLATE
    labels = [
        boilerplate if again or marks & site_wide else doubtful
        for again, marks in zip(is_repeated, outline.marks, strict=True)
    ]
    for index in content:
        labels[index] = kept
    for index in range(max(len(blocks) - 2, 0), len(blocks)):
        if blocks[index].style in (Style.DESCRIPTION, Style.KEYWORDS):
            labels[index] = boilerplate if is_repeated[index] else kept
    return labels


def content_text(reading: Reading, labels: Sequence[Label]) -> str:
    """Return the visible content, a block to a line."""
    pairs = zip(reading.blocks, labels, strict=True)
    last_visible, content = Style.H3, Label.CONTENT
    return "\n".join([b.text for b, label in pairs if label == content and b.style <= last_visible])


def _bulk(outline: Outline) -> list[int]:
    """Return the blocks of the smallest region that holds nearly all that is not noise."""
    weights = [
        0 if marks & NOISE else prose + _NOT_PROSE * (size - prose)
        for prose, size, marks in zip(outline.prose, outline.sizes, outline.marks, strict=True)
    ]
    before = [0, *accumulate(weights)]
    first, end = 0, len(weights)
    for a, b, marks in outline.regions:
        share = _NAMED_BULK_SHARE if marks & MAIN and a <= outline.headline < b else _BULK_SHARE
        if first <= a and b <= end and b - a > 1 and before[b] - before[a] >= before[-1] * share:
            first, end = a, b
    return outline.within(first, end)


def _posts(outline: Outline, blocks: list[int]) -> list[int]:
    """Leave out a thread's user names, times and buttons. A board's list of topics stays whole."""
    marks = outline.marks
    prose = sum([outline.prose[i] for i in blocks])
    if prose <= sum([outline.linked[i] for i in blocks]):
        return blocks
    blocks = [i for i in blocks if not marks[i] & NOISE]
    named = [i for i in blocks if marks[i] & ARTICLE]
    if sum([outline.prose[i] for i in named]) > 0.6 * prose:
        return named
    return [
        i
        for i in blocks
        if marks[i] & (PARAGRAPH | CODE) or not (outline.is_link(i) or is_byline(outline, i))
    ]
