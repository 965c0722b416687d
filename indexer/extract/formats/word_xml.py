"""WordprocessingML: a document that Word saved as one XML file, and the margins of a DOCX."""

import re
from base64 import b64decode
from contextlib import suppress

from indexer.extract.formats.numbering import Level
from indexer.extract.formats.package import Package, Xml, attribute, local_name, parse_xml
from indexer.extract.model.block_writer import BlockWriter
from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.pictures import large_picture
from indexer.extract.model.text import has_little_text

_MARGIN = re.compile(r"word/(?:header|footer)\d*\.xml")
_STORIES = ("{*}body", "{*}hdr", "{*}ftr", "{*}footnotes", "{*}endnotes")
_UNSHOWN = {"Fallback", "annotation", "del", "moveFrom", "rt", "tabs", "hdr", "ftr"}


def read_word_xml(content: bytes) -> ParsedDocument:
    """Read Word 2003 XML, or the flat form of a DOCX."""
    root, writer = parse_xml(content), BlockWriter()
    for story in root.iter(*_STORIES):
        _write(writer, story)
    parsed = ParsedDocument(blocks=writer.blocks, row_continuations=writer.row_continuations)
    if has_little_text(parsed.blocks):
        for picture in root.iter("{*}binData", "{*}binaryData"):
            with suppress(ValueError):
                parsed.pictures += large_picture(b64decode(picture.text or ""))
    return parsed


def read_margins(content: bytes) -> tuple[list[str], list[Level]]:
    """Return the paragraphs of a DOCX's headers and footers, and the levels of its lists."""
    package, writer = Package(content), BlockWriter()
    for path in filter(_MARGIN.fullmatch, package):
        _write(writer, package.xml(path))
    numbering = "word/numbering.xml"
    levels = [
        Level(
            int(depth) if (depth := attribute(level, "ilvl")[:1]).isdecimal() else 0,
            attribute(level.find("{*}lvlText"), "val"),
            attribute(level.find(".//{*}numFmt"), "val"),
        )
        for level in (package.xml(numbering).iter("{*}lvl") if numbering in package else ())
    ]
    return [block.text for block in writer.blocks], levels


def _write(writer: BlockWriter, parent: Xml) -> None:
    for element in parent:
        name = local_name(element)
        if name == "t":
            # Word 2003 spells out a paragraph's automatic number in an attribute.
            number = attribute(element, "val")
            writer.add(f"{number} " if number else element.text or "")
        elif name == "tab":
            writer.add(" ")
        elif name in ("br", "cr"):
            writer.break_line()
        elif name in ("p", "tr"):
            writer.end_block()
            first = len(writer.blocks)
            _write(writer, element)
            writer.end_block()
            if name == "tr":
                writer.end_row(first, len(element))
        elif name not in _UNSHOWN and not (name == "r" and _is_hidden(element)):
            _write(writer, element)


def _is_hidden(run: Xml) -> bool:
    mark = run.find("{*}rPr/{*}vanish")
    return mark is not None and attribute(mark, "val") not in ("0", "false", "off")
