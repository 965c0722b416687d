"""The parts of a page's title that someone might type as a query."""

import re

MAX_PART_BYTES = 42
"""In UTF-8, which allows 14 Han characters or 42 letters."""

TITLE_SEPARATOR = re.compile(
    r"""[|—–»•>] | \ [-_/·]+\  | :[:\ ]
      | (?<=[^\x00-\x7f])[-_:] | [-_:](?=[^\x00-\x7f])  # Chinese puts no spaces around them""",
    re.VERBOSE,
)
_NUMBERING = re.compile(r"(?:章 |chapter |附录 )?(?:\d+|[a-z])(?:\.\d+)*\. |第\w{1,4}[章节] ")
# A long number may identify a person, and the rest would be read as syntax or be cut short.
_UNFIT = re.compile(r'\d{6}|["“”:*…\xad\n\0]| [-−]')


def title_parts(folded: str) -> list[str]:
    """Split at the marks that set off a site's or a section's name, and keep the short parts."""
    parts = []
    for piece in TITLE_SEPARATOR.split(folded):
        part = piece.strip(" -_?!。")
        if numbering := _NUMBERING.match(part):
            part = part[numbering.end() :].lstrip()
        if len(part) > 1 and len(part.encode()) <= MAX_PART_BYTES and not _UNFIT.search(part):
            parts.append(part)
    return parts
