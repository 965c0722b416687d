"""Tells a site's template from a form letter: both stand on many of its pages."""

import re
from itertools import accumulate, compress
from operator import and_

from indexer.extract.content.features import LEGAL_LINE, Outline
from indexer.extract.model.hints import (
    ARTICLE,
    BOXED,
    CELL,
    LIST,
    MAIN,
    NOISE,
    PARAGRAPH,
    TABLE,
    TEMPLATE,
)

_CONTACT_LINE = re.compile(
    r"(?:地址|电话|電話|邮编|传真|邮箱|主办|技术支持|tel|phone|address)\w{0,2}\s*[:：]",
    re.IGNORECASE,
)
_SENTENCE_ENDS = ("。", "！", "？", "；", ".", "!", "?")
_ROW_CELLS = 30
_BYLINE_BLOCKS = 3  # at most so many stand between a headline and its text


def mark_template(outline: Outline, repeated: list[bool]) -> None:
    """Mark the repeated blocks, but for those that belong to the page's own text."""
    judge = _Judge(outline, repeated)
    marks, is_link = outline.marks, outline.is_link
    for index in compress(range(len(repeated)), repeated):
        if marks[index] & NOISE or is_link[index] or not judge.belongs(index):
            marks[index] |= TEMPLATE


class _Judge:
    def __init__(self, outline: Outline, repeated: list[bool]) -> None:
        self._outline = outline
        count = len(repeated)
        is_link = outline.is_link
        is_own = [
            size > 0 and not (again or link or marks & NOISE)
            for size, again, link, marks in zip(
                outline.sizes, repeated, is_link, outline.marks, strict=True
            )
        ]
        self._own_before = [0, *accumulate(is_own)]
        self._menu_before = [0, *accumulate(map(and_, repeated, is_link))]
        self._holders = [(0, count, 0)] * count  # the smallest region that a block shares
        self._boxed: set[int] = set()
        self._named: set[int] = set()  # in an element that is named as the content
        for region in outline.regions:
            first, end, marks = region
            is_named = marks & (MAIN | ARTICLE) and first not in self._named
            if is_named and not self._is_page(first, end):
                self._named.update(range(first, end))
            if end - first == 1 and marks & BOXED:
                self._boxed.add(first)
            elif end - first > 1 and (marks & BOXED or not marks & (PARAGRAPH | LIST)):
                self._holders[first:end] = [region] * (end - first)

    def _is_page(self, first: int, end: int) -> bool:
        """Whether a region is the whole page, and so holds its masthead and footer too."""
        is_all = first == 0 and not any(self._outline.sizes[end : end + 3])
        return is_all or self._menu_before[end] - self._menu_before[first] > 2

    def _is_whole_text(self, index: int) -> bool:
        """Whether a sentence follows a headline that has no other text, and precedes a footer."""
        outline = self._outline
        return (
            0 < index == outline.headline + 1 < len(outline.sizes) - 1
            and self._own_before[-1] == self._own_before[index]
            and outline.sizes[index + 1] > 0
            and outline.blocks[index].text.endswith(_SENTENCE_ENDS)
        )

    def belongs(self, index: int) -> bool:
        """Whether a block is a paragraph of the element that holds the page's unrepeated text."""
        outline, own_before = self._outline, self._own_before
        text, marks = outline.blocks[index].text, outline.marks[index]
        if LEGAL_LINE.search(text):
            return False
        if index in self._named and index > outline.headline and text.endswith(_SENTENCE_ENDS):
            return bool(marks & ARTICLE) or not _CONTACT_LINE.search(text)
        if self._is_whole_text(index):
            return True
        first, end, holder_marks = self._holders[index]
        is_paragraph = bool(marks & PARAGRAPH) and index not in self._boxed
        if self._is_page(first, end):
            is_sentence = text.endswith(_SENTENCE_ENDS) and not _CONTACT_LINE.search(text)
            return is_paragraph and is_sentence and own_before[index] > 0
        if own_before[end] > own_before[first]:
            is_row = marks & TABLE and 2 < end - first <= _ROW_CELLS and not holder_marks & TABLE
            if is_row and not any(outline.linked[first:end] + outline.prose[first:end]):
                return True  # a value that a table of data shares with others
            return is_paragraph or bool(holder_marks & CELL and outline.prose[index])
        follows_headline = outline.headline >= 0 and 0 < first - outline.headline <= _BYLINE_BLOCKS
        return is_paragraph and follows_headline and text.endswith(_SENTENCE_ENDS)


def enclosed_template(outline: Outline, content: list[int]) -> list[int]:
    """Return the repeated text between the content's first and last blocks, such as table heads."""
    marks = outline.marks
    return [
        index
        for index in range(min(content, default=0), max(content, default=0))
        if marks[index] & NOISE == TEMPLATE
        and not outline.is_link[index]
        and not LEGAL_LINE.search(outline.blocks[index].text)
    ]
