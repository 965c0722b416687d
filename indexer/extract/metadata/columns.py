"""A page's column (栏目), and the column that it is the list of."""

import re
from collections.abc import Sequence

from indexer.analysis.title_parts import TITLE_SEPARATOR
from indexer.extract.metadata.kinds import NO_KIND, column_kind

MAX_COLUMN_BYTES = 42  # 14 Han characters; anything longer is some page's title

_MAX_TITLE_BYTES = 24  # a page with a longer one is a notice that is mostly attachments
_LEAST_LISTED = 2
_LISTED_SHARE = 0.6  # of a list's content is its links and their dates
_DATE_LENGTH = 10
_PAGE_NUMBER = re.compile(r"[\s(（]*(?:第\s*\d+\s*[页頁]|page \d+)[)）]?", re.IGNORECASE)
_NO_COLUMN = re.compile(
    r".*(?:地图|地圖|导航|導航|搜索|检索|链接|归档|标签|目录|[首主][页頁])|列表页?|更多"
    r"|site ?map|index\b.*|search.*|archives?|tags?|links|home|(?:table of )?contents",
    re.IGNORECASE,
)


def own_column(breadcrumb: Sequence[str], title: str) -> str:
    """Return the last step that is not the page itself. A column's front page has no other."""
    steps = [step for step in breadcrumb if len(step.encode()) <= MAX_COLUMN_BYTES]
    if len(breadcrumb) > 1 and steps[-1:] == breadcrumb[-1:] and _is_title(steps[-1], title):
        steps.pop()
    return steps[-1] if steps else ""


def listed_column(breadcrumb: Sequence[str], title: str, text: str, anchors: Sequence[str]) -> str:
    """Return the column of the pages that a list links to; nothing if the page is no list.

    `anchors` are the texts of its links, but for those in its site's template.
    """
    listed = sum(map(len, anchors)) + _DATE_LENGTH * len(anchors)
    if len(anchors) < _LEAST_LISTED or listed < _LISTED_SHARE * len(text):
        return ""
    parts = [part.strip() for part in TITLE_SEPARATOR.split(_PAGE_NUMBER.sub("", title))]
    telling = (part for part in parts if column_kind(part) != NO_KIND)
    name = breadcrumb[-1] if breadcrumb else next(telling, parts[0])
    most = MAX_COLUMN_BYTES if breadcrumb else _MAX_TITLE_BYTES
    return name if len(name.encode()) <= most and not _NO_COLUMN.fullmatch(name) else ""


def _is_title(step: str, title: str) -> bool:
    is_cut = step.endswith(("…", "...")) and title.startswith(step.rstrip(".…"))
    return is_cut or step == TITLE_SEPARATOR.split(title)[0].strip()
