"""Measures a page's blocks, finds its headline, and decides which marks to believe."""

import re
from itertools import accumulate, compress

from indexer.extract.model.block_writer import linked_chars
from indexer.extract.model.document import Genre, ParsedDocument, Region, Style
from indexer.extract.model.hints import (
    ARTICLE,
    COMMENTS,
    FOREIGN,
    FURNITURE,
    HEADER,
    HIDDEN,
    LANDMARK,
    MAIN,
    NOISE,
)

LABEL_BYTES = 30  # what a caption, a date or a menu entry takes; prose is what goes beyond it
SENTENCE_BYTES = 150
LEGAL_LINE = re.compile(
    r"版[权權]所有(?![者人])|©|ICP[备证備]|公网安备|copyright\W*(?:c\W+)?\d{4}|all rights reserved",
    re.IGNORECASE,
)
_HEADLINE_WEIGHTS = (1, 3, 2, 1.5)  # by style
_LAST_BLOCKS = 8
_FOOTER_BLOCKS = 4


class Outline:
    """Lists with an entry for each block.

    Sizes are in UTF-8 bytes, so a Han character weighs three letters, which is about what it says.
    """

    def __init__(self, parsed: ParsedDocument, repeated: list[bool]) -> None:
        self.blocks = blocks = parsed.blocks
        self.genre = parsed.genre
        self.texts, self.styles, _, spans = zip(*blocks, strict=True)
        last_visible = Style.H3
        self.sizes = sizes = list(map(len, map(str.encode, self.texts)))
        for index in compress(range(len(blocks)), map(last_visible.__lt__, self.styles)):
            sizes[index] = 0
        self.linked = linked = [0] * len(blocks)
        self.is_link = [False] * len(blocks)
        for index in compress(range(len(blocks)), spans):
            size, length = sizes[index], len(self.texts[index])
            is_whole = spans[index][0] == (0, length)
            linked[index] = link = size if is_whole else size * linked_chars(spans[index]) // length
            self.is_link[index] = link * 3 > size * 2
        self.prose = [
            size - link - LABEL_BYTES if size - link > LABEL_BYTES and link * 3 < size * 2 else 0
            for size, link in zip(sizes, linked, strict=True)
        ]
        self.headline = self._find_headline(parsed.title, repeated)  # -1 if there is none
        self.marks = [0] * len(blocks)  # of all the regions around a block
        self.regions: list[Region] = []  # parents before children, with the marks believed
        self._believe(parsed.regions)
        self._mark_legal_lines()

    def quiet(self, first: int, end: int) -> list[int]:
        """Return the blocks of a range that no mark speaks against."""
        marks = self.marks
        return [index for index in range(first, end) if not marks[index] & NOISE]

    def within(self, first: int, end: int) -> list[int]:
        """Return the content of a chosen region, with the boxed notes of a manual or a list."""
        if self.genre == Genre.ARTICLE or not first:
            return self.quiet(first, end)
        marks = self.marks
        return [index for index in range(first, end) if not marks[index] & FOREIGN]

    def _find_headline(self, title: str, repeated: list[bool]) -> int:
        """Return the block that says most of the title, or else the first `<h1>`."""
        best, best_score = -1, 0.3
        h1, last_visible = Style.H1, Style.H3
        for index, text in enumerate(self.texts):
            style = self.styles[index]
            if not style and text[0] not in title:
                continue
            in_title = text[:24] in title and len(text) > (1 if style else 3)  # a name is short
            if (style == h1 or (in_title and style <= last_visible)) and not repeated[index]:
                share = min(len(text) / len(title), 1) if in_title else 0.2
                score = share * _HEADLINE_WEIGHTS[style] * (0.6 if self.linked[index] else 1)
                if score > best_score:
                    best, best_score = index, score
        return best

    def _believe(self, regions: list[Region]) -> None:
        self._prose_before = [0, *accumulate(self.prose)]
        self._size_before = [0, *accumulate(self.sizes)]
        believed = ~COMMENTS if self.genre == Genre.THREAD or self._is_all_comments(regions) else -1
        around = [(0, 0)]  # the first block and the marks of each open region
        for region in reversed(regions):
            first, end, marks = region
            if marks & NOISE:
                is_slight = end - first == 1 and not self.prose[first]
                marks &= believed if is_slight or not self._is_misnamed(*region) else ~NOISE
                region = first, end, marks
            self.regions.append(region)
            while first < around[-1][0]:
                around.pop()
            if marks & ~around[-1][1]:
                marks |= around[-1][1]
                self.marks[first:end] = [marks] * (end - first)
                around.append((first, marks))

    def _is_all_comments(self, regions: list[Region]) -> bool:
        """Whether the comments have nothing before them to be comments on."""
        starts = [a for a, _, marks in regions if marks & COMMENTS and a > self.headline]
        before = self._prose_before
        return bool(starts) and before[min(starts)] - before[self.headline + 1] < SENTENCE_BYTES / 2

    def _is_misnamed(self, first: int, end: int, marks: int) -> bool:
        """Whether a region named as noise holds the content, as a `with-sidebar` wrapper does."""
        prose = self._prose_before[end] - self._prose_before[first]
        has_headline = first <= self.headline < end
        if marks & COMMENTS and not has_headline:
            return False
        if end - first > 1 and first == 0 and self._size_before[end] == self._size_before[-1]:
            return True
        if has_headline and end - self.headline > max(len(self.blocks) - end, _LAST_BLOCKS) * 2:
            return True  # a header would end soon after the headline
        if has_headline and first and self.genre == Genre.OTHER and not marks & FOREIGN:
            return sum(self.linked[first:end]) * 2 < sum(self.sizes[first:end])  # a profile's card
        if prose <= SENTENCE_BYTES:
            return False
        if has_headline:
            return bool(marks & MAIN) or not marks & HEADER or self._is_bulk(prose)
        if marks & ARTICLE and not marks & HIDDEN:
            return True
        if self.genre == Genre.THREAD and not marks & (FURNITURE | HIDDEN):
            return first > self.headline >= 0
        return not marks & LANDMARK and self._is_bulk(prose)

    def _is_bulk(self, prose: int) -> bool:
        return prose > 4 * SENTENCE_BYTES and prose > 0.6 * self._prose_before[-1]

    def _mark_legal_lines(self) -> None:
        count = len(self.blocks)
        for index in range(max(count - _LAST_BLOCKS, self.headline + 1, 1), count):
            text = self.blocks[index].text
            is_line = 0 < self.sizes[index] < 2 * SENTENCE_BYTES and not text.endswith("。")
            if is_line and not self.marks[index] & (MAIN | ARTICLE) and LEGAL_LINE.search(text):
                first, end = self._footer_around(index)
                self.marks[first:end] = [marks | FURNITURE for marks in self.marks[first:end]]

    def _footer_around(self, index: int) -> tuple[int, int]:
        """Return the few lines, such as an address, that share an element with a legal line."""
        around = [(a, b) for a, b, _ in self.regions if a <= index < b and b - a > 1]
        first, end = around[-1] if around else (0, 0)
        is_small = first > max(self.headline + 1, 0) and end - first <= _FOOTER_BLOCKS
        is_footer = is_small and not any(
            "。" in text or ". " in text for text in self.texts[first:end]
        )
        return (first, end) if is_footer else (index, index + 1)
