"""Makes blocks of a workbook's sheets, rows and notes."""

import re
from collections.abc import Iterable

from indexer.extract.model.block_writer import BlockWriter
from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.pages import is_page_number
from indexer.extract.model.text import MAX_BLOCKS

_DEFAULT_NAME = re.compile(r"(?:sheet|工作表)\s*\d*", re.IGNORECASE)
_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|[A-Z])')  # a font, a size, a field
_HEADER_PART = re.compile("&[LCR]")


class SheetWriter(BlockWriter):
    @property
    def is_full(self) -> bool:
        return len(self.blocks) > MAX_BLOCKS

    def write_name(self, name: str) -> None:
        if not _DEFAULT_NAME.fullmatch(name):
            self.write_text(name)

    def write_text(self, text: str) -> None:
        for line in filter(None, text.splitlines()):
            self.add(line)
            self.break_line()
        self.end_block()

    def write_row(self, cells: Iterable[str]) -> None:
        first = len(self.blocks)
        for cell in cells:
            self.write_text(cell)
        self.end_row(first, len(self.blocks) - first)

    def write_header(self, header: str) -> None:
        """Write a printed page's header or footer, but for its page number."""
        for part in _HEADER_PART.split(header.replace("&&", "＆")):
            if not is_page_number(_HEADER_CODE.sub("", re.sub("&[PN]", " 1", part)).strip()):
                self.write_text(_HEADER_CODE.sub("", part))

    def document(self) -> ParsedDocument:
        return ParsedDocument(blocks=self.blocks, row_continuations=self.row_continuations)
