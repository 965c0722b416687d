"""Labels each block of a page as content, doubtful or boilerplate."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import accumulate

from indexer.extract.content.article import attachments_after, find_article, is_byline
from indexer.extract.content.features import LABEL_BYTES, Outline
from indexer.extract.content.template import enclosed_template, mark_template
from indexer.extract.model.document import Genre, Label, ParsedDocument, Style
from indexer.extract.model.hints import (
    ARTICLE,
    CODE,
    FURNITURE,
    HIDDEN,
    LANDMARK,
    MAIN,
    NOISE,
    PARAGRAPH,
    TEMPLATE,
)
from indexer.extract.model.text import has_little_text

_NOT_PROSE = 0.3  # what a link or a short line is worth beside prose
_LIST_LINKS = 5
_BULK_SHARE = 0.9
_NAMED_BULK_SHARE = 0.6  # for a region that is named as main and holds the headline
# Lines of links that say what they are: a breadcrumb trail, or a page's neighbours and buttons.
_SIGNPOST = re.compile(
    r"\W{0,3}(?:(?:[您你]的?)?(?:当前|當前|现在|目前)?(?:所在)?的?位置\s*[:：]|You are here"
    r"|[上下]一[篇条條则]\s*[:：]|(?:打印|关闭|返回)(?:本页|此页|窗口|顶部)?(?:\W|$))[^。]{0,200}$"
)


def label_blocks(parsed: ParsedDocument, repeated: Container[str] = frozenset()) -> list[Label]:
    """Return a label for each block. `repeated` holds the texts that stand all over the site."""
    blocks = parsed.blocks
    is_repeated = [block[0] in repeated for block in blocks] if repeated else [False] * len(blocks)
    return label_in_site(parsed, is_repeated)


def label_in_site(parsed: ParsedDocument, is_repeated: list[bool]) -> list[Label]:
    """Return a label for each block, given whether it stands all over the site."""
    blocks = parsed.blocks
    if not parsed.regions:
        return [Label.CONTENT] * len(blocks)
    if parsed.recognized_blocks:  # they have no markup to judge by
        own = len(blocks) - parsed.recognized_blocks
        markup = replace(parsed, blocks=blocks[:own], recognized_blocks=0)
        return label_in_site(markup, is_repeated[:own]) + [
            Label.BOILERPLATE if again else Label.CONTENT for again in is_repeated[own:]
        ]
    outline = Outline(parsed, is_repeated)
    if has_template := any(is_repeated):
        mark_template(outline, is_repeated)

    if parsed.genre == Genre.THREAD:
        content = _posts(outline, _bulk(outline))
    elif content := find_article(outline):
        content += attachments_after(outline, content)
    else:
        content = _bulk(outline)
    if has_template and parsed.genre != Genre.THREAD:
        content += enclosed_template(outline, content)
    content = [i for i in content if not (outline.linked[i] and _SIGNPOST.match(outline.texts[i]))]
    if outline.headline >= 0 and not outline.marks[outline.headline] & LANDMARK:
        content.append(outline.headline)
    if _is_next_to_nothing(outline, content):
        content += [i for i, marks in enumerate(outline.marks) if not marks & (HIDDEN | TEMPLATE)]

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


def content_text(parsed: ParsedDocument, labels: Sequence[Label]) -> str:
    """Return the visible content, a block to a line."""
    pairs = zip(parsed.blocks, labels, strict=True)
    last_visible, content = Style.H3, Label.CONTENT
    return "\n".join([b.text for b, label in pairs if label == content and b.style <= last_visible])


def says_little(parsed: ParsedDocument) -> bool:
    """Whether a page's content is a few words at most, and no list of links."""
    pairs = zip(parsed.blocks, label_blocks(parsed), strict=True)
    content = [b for b, label in pairs if label == Label.CONTENT and b.style <= Style.H3]
    return has_little_text(content) and sum(bool(b.anchors) for b in content) <= _LIST_LINKS


def _is_next_to_nothing(outline: Outline, content: list[int]) -> bool:
    """Whether at most a stray link is left, so that the page's menus are all that it offers."""
    return len(content) < 2 and all(
        outline.is_link[i] and outline.sizes[i] < LABEL_BYTES for i in content
    )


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
    headline = outline.headline
    if outline.genre == Genre.ARTICLE and first < headline < end:
        # What stands above a dated page's headline is the way to it, unless it is prose.
        above = sum([outline.prose[i] for i in outline.quiet(first, headline)])
        first = first if above > LABEL_BYTES else headline
    return outline.within(first, end)


def _posts(outline: Outline, blocks: list[int]) -> list[int]:
    """Leave out a thread's user names, times and buttons. A board keeps its list of topics."""
    marks = outline.marks
    prose = sum([outline.prose[i] for i in blocks])
    last = max(blocks, default=-1)  # short replies weigh too little to be part of the bulk
    posts = blocks + list(range(last + 1, len(marks)))
    named = [i for i in posts if marks[i] & ARTICLE and not marks[i] & NOISE]
    is_board = prose <= sum([outline.linked[i] for i in blocks])
    if sum([outline.prose[i] for i in named]) > 0.6 * prose:
        return named
    if is_board:
        return blocks
    blocks = [i for i in blocks if not marks[i] & NOISE]
    return [
        i
        for i in blocks
        if marks[i] & (PARAGRAPH | CODE) or not (outline.is_link[i] or is_byline(outline, i))
    ]
