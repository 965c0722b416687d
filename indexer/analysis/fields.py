"""Where on a page a term stands, and what an occurrence there is worth."""

from collections.abc import Mapping, Sequence
from enum import IntEnum


class Field(IntEnum):
    """Stored in postings, and named in SQL too. The first seven are a block's styles."""

    BODY = 0
    H1 = 1
    H2 = 2
    H3 = 3
    DESCRIPTION = 4
    KEYWORDS = 5
    ALT = 6
    TITLE = 7
    DOUBTFUL = 8
    BOILERPLATE = 9
    # What other pages say. These count towards link weight, not term weight.
    WEAK_ANCHOR = 12
    ANCHOR = 13
    STRONG_ANCHOR = 14
    CONTEXT = 15


FieldText = tuple[str, int, Sequence[tuple[int, int]], Sequence[tuple[int, int]]]
"""A text, its place, and the spans in it that are bold and that are links."""

# What else the index knows of a block:
SHOWN = 1  # it is the title, or content that a snippet may quote
ASIDE = 2  # it speaks of another page, as a line that is only a link does
HAS_FRAGMENT = 4
CONTINUES_ROW = 8
STARTS_PASSAGE = 16
REPEATS_TITLE = 32
NAMES_SITE = 64

BOLD = 16
"""Added to a place, which makes a format."""

FORMATS = 32

DEFAULT_FORMAT_WEIGHTS: dict[str, tuple[float, str]] = {
    "occurrence": (10, "Weight of one occurrence in the content."),
    "title": (20, "Added in the title."),
    "h1": (12, "Added in an h1 heading."),
    "h2": (8, "Added in an h2 heading."),
    "h3": (5, "Added in a smaller heading."),
    "bold": (4, "Added in bold text."),
    "description": (8, "Weight of one occurrence in the meta description."),
    "keywords": (6, "Weight of one occurrence in the meta keywords."),
    "alt": (5, "Weight of one occurrence in an image's alt text."),
    "doubtful": (2, "Weight of one occurrence in doubtful text."),
    "boilerplate": (1, "Weight of one occurrence in boilerplate."),
}

_ADDED_TO_AN_OCCURRENCE = (Field.TITLE, Field.H1, Field.H2, Field.H3)


def weight_of_format(settings: Mapping[str, float]) -> list[float]:
    """Return the weight of one occurrence in each format. Anchors have none here."""
    weights = [0.0] * FORMATS
    for place in Field:
        weight = settings.get(f"format.{place.name.lower()}", 0)
        if place is Field.BODY or place in _ADDED_TO_AN_OCCURRENCE:
            weights[place] = settings["format.occurrence"] + weight
            weights[place + BOLD] = weights[place] + settings["format.bold"]
        else:
            weights[place] = weights[place + BOLD] = weight
    return weights
