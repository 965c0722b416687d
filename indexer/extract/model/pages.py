"""Makes blocks of printed pages, which have lines but no paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence

from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.pictures import NO_PAGE
from indexer.extract.model.text import paragraphs

CAPTION_CHARS = 60
"""A page with less text than this, such as a scanner's watermark, may be a picture of more."""

# Only a line that ends a sentence is sure to end no word.
_PARAGRAPH_END = re.compile(r"(?<=[。！？.!?])\n")
_SENTENCE_ENDS = tuple("。！？.!?")
_REST_OF_SENTENCE = re.compile(r"[^。！？]{0,200}?(?:[。！？]|[.!?](?=\s|$))[”’）)]?|.*")
_PAGE_NUMBER = re.compile(
    r"[-–—－·\s]*(?:第|page)?\s*\d{1,4}\s*页?"
    r"(?:\s*[/，,]?\s*(?:共|of|/)\s*\d{1,4}\s*页?)?[-–—－·\s]*",
    re.IGNORECASE,
)
_MARGIN_LINES = 2  # at the top or the foot of a page
_RUNNING_PAGES = 3  # a line in the margin of this many pages, and of a third of all, is a header
_FULL_LINE = 0.7  # of the page's longest


def add_pages(parsed: ParsedDocument, pages: Sequence[tuple[int, str]]) -> None:
    """Add each page's text, with a fragment that opens the page if it has a number.

    A sentence that runs on to the next page stays whole, with the page on which it starts.
    """
    texts: list[str] = []
    runs_on = False
    for lines in _without_margins([_lines(page) for _, page in pages]):
        text = "\n".join(lines)
        if runs_on and (rest := _REST_OF_SENTENCE.match(text)):
            texts[-1] += "\n" + rest[0]
            text = text[rest.end() :]
        texts.append(text)
        runs_on = bool(text) and _ends_in_mid_sentence(lines)
    for (number, _), text in zip(pages, texts, strict=True):
        if blocks := paragraphs(_PARAGRAPH_END.sub("\n\n", text)):
            if number != NO_PAGE:
                parsed.fragments.append((len(parsed.blocks), f"page={number}"))
            parsed.blocks += [block._replace(text=block.text.strip()) for block in blocks]


def is_page_number(line: str) -> bool:
    return len(line) < 30 and bool(_PAGE_NUMBER.fullmatch(line))


def _lines(page: str) -> list[str]:
    return [line for line in map(str.strip, page.splitlines()) if line]


def _ends_in_mid_sentence(lines: list[str]) -> bool:
    last = lines[-1]
    return not last.endswith(_SENTENCE_ENDS) and len(last) >= _FULL_LINE * max(map(len, lines))


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drop page numbers, and a running header or footer wherever it stands after the first time."""
    counts = Counter(
        line for lines in pages for line in {*lines[:_MARGIN_LINES], *lines[-_MARGIN_LINES:]}
    )
    least = max(_RUNNING_PAGES, len(pages) // 3)
    seen: set[str] = set()
    for number, lines in enumerate(pages, 1):
        has_number = False
        for edge in (-1, 0):
            for _ in range(_MARGIN_LINES):
                if len(lines) < 2:
                    break
                if not has_number and _numbers_the_page(lines[edge], number):
                    has_number = True
                elif lines[edge] not in seen:
                    break
                del lines[edge]
        seen.update(line for line in lines if counts[line] >= least)
    return pages


def _numbers_the_page(line: str, number: int) -> bool:
    """A bare number far past the page's own is a year, or the last cell of a table."""
    return is_page_number(line) and (not line.isdecimal() or int(line) <= number + 1)
