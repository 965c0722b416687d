"""What reading a fetched body gives: text blocks, links and fields."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum
from typing import Any, NamedTuple

from indexer.base.reasons import Reason
from indexer.extract.model.pictures import Picture

RECORD_TYPE = "application/vnd.zhusou.page+json"
"""The content type of an imported `{"title", "text", "published"}` record."""

LINK_TYPE = "link"
"""The file type of a result of which only the text of a link to it is known."""

DOCUMENT_EXTENSIONS = "pdf|ofd|docx?|wps|rtf|od[tsp]|xlsx?|et|pptx?|dps"
"""The files of office programs that are read, as part of a regular expression."""

make_row: Any = tuple.__new__
"""`make_row(Block, fields)` takes a third of the time of `Block(*fields)`. It needs every field."""

Span = tuple[int, int]
"""Start and end offsets into a block's text."""

Region = tuple[int, int, int]
"""An element that holds blocks: its first block, one past its last, and its `marks` bits."""


class Label(IntEnum):
    CONTENT = 0
    DOUBTFUL = 1
    BOILERPLATE = 2


class Style(IntEnum):
    """What the markup makes of a block. The last three are indexed but are not visible text."""

    BODY = 0
    H1 = 1
    H2 = 2
    H3 = 3  # and smaller headings, a table's caption, a term that has an id
    DESCRIPTION = 4
    KEYWORDS = 5
    ALT = 6


class Genre(IntEnum):
    """What a page's metadata and URL say that it is."""

    OTHER = 0
    ARTICLE = 1
    THREAD = 2  # a forum's topic, or a question and its answers


class LinkKind(IntEnum):
    ANCHOR = 0
    FRAME = 1
    EMBED = 2  # a document named by an attribute or a script string
    PAGER = 3  # a list's further page, which a script would have written
    FEED = 4
    PICTURE = 5  # on a page that has little text


class RawPage(NamedTuple):
    """A response as it was fetched or imported."""

    url: str
    content: bytes
    content_type: str = ""
    disposition: str = ""  # the Content-Disposition header
    robots: str = ""  # the X-Robots-Tag headers, one to a line
    anchor: str = ""  # text of the link that led here: a title for a document that has none


class Template(NamedTuple):
    """The blocks that repeat across a site."""

    salt: int = 0  # tells its boilerplate from another site's
    packed: bytes = b""  # their hashes


class TextBlock(NamedTuple):
    """A run of text that no word or phrase crosses: a paragraph, a heading, a cell.

    The text is never empty and holds no NUL or lone surrogate. A newline in it is a soft break.
    """

    text: str
    style: Style = Style.BODY
    bold: tuple[Span, ...] = ()
    anchors: tuple[Span, ...] = ()


class Link(NamedTuple):
    url: str  # absolute, normalised, http(s)
    anchor: str = ""
    context: str = ""  # a few words on either side, from the same block
    nofollow: bool = False
    kind: LinkKind = LinkKind.ANCHOR
    block: int = -1  # index of the block that holds it, if any


@dataclass(slots=True)
class ParsedDocument:
    title: str = ""
    blocks: list[TextBlock] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    published: date | None = None
    language: str = ""  # "zh", "en" or another ISO 639-1 code; empty when unsure
    file_type: str = "html"
    canonical: str | None = None
    refresh: str | None = None  # where a page that is only a meta refresh leads
    noindex: bool = False
    nofollow: bool = False
    noarchive: bool = False
    noimageindex: bool = False
    problem: Reason | None = None  # why the text is missing or is not the page's own
    regions: list[Region] = field(default_factory=list)  # the tag tree, children before parents
    genre: Genre = Genre.OTHER
    # What follows "#" in a link that opens at a block: in order, at most one a block, not escaped.
    fragments: list[tuple[int, str]] = field(default_factory=list)
    row_continuations: list[int] = field(default_factory=list)  # a table row's blocks but its first
    unquotable: list[int] = field(default_factory=list)  # the blocks inside `data-nosnippet`
    max_snippet: int | None = None  # in characters; 0 for `nosnippet`
    expires: datetime | None = None  # `unavailable_after`
    pictures: list[Picture] = field(default_factory=list)  # which may hold text that `blocks` lacks
    recognized_blocks: int = 0  # so many of the last blocks are what OCR has read in them
    is_untitled: bool = False  # neither it nor its site names it, so `title` is a guess
    site_name: str = ""  # as its meta tags give it
    breadcrumb: list[str] = field(default_factory=list)  # its steps below the home page
