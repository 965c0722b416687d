"""What a home page calls its site."""

import re

from indexer.analysis.title_parts import TITLE_SEPARATOR
from indexer.extract.metadata.titles import is_worth_showing

_GREETING = re.compile(
    r"^(?:[欢歡]迎您?(?:[访訪][问問]|光[临臨]|[来來]到|[进進]入)?|welcome(?: to\b(?: the\b)?|$))"
    r"|(?:官方|[门門][户戶])?(?:[网網]站)?(?:[首主][页頁])?(?:[欢歡]迎[您你])?[!！\s]*$"
    r"|官[网網]$|(?:^home|\bhome ?page)$",
    re.IGNORECASE,
)


def site_name(title: str) -> str:
    """Return the first part of a title that is more than a greeting or "Home"; else nothing."""
    for part in TITLE_SEPARATOR.split(title):
        name = _GREETING.sub("", part.strip(" -:")).strip(" ,，")
        if name and is_worth_showing(name):
            return name
    return ""
