"""Where a page says that it stands in its site: 首页 > 教务处 > 通知公告."""

import re
from collections.abc import Iterator, Mapping, Sequence

from turbohtml import Document

from indexer.extract.model.document import TextBlock
from indexer.extract.model.text import one_line

_BOXES = (
    "[class*=crumb], [class*=Crumb], [id*=crumb], [aria-label*=readcrumb],"
    " [itemtype$=BreadcrumbList]"
)
_LEAD = (
    r"(?:[您你]的?)?(?:当前|當前|现在|現在|目前)?(?:所在|所处|所處)?的?(?:位置|栏目)(?:是)? ?[:：]"
    r"|(?:[您你]的?)?(?:当前|當前)位置|You are here ?:?"
)
_HOME = r"(?:网站|網站|本站|学校|学院)?[首主][页頁]|Home(?: ?page)?|HOME"
_ARROW = r"-+>|[>›»＞→▶►]+| [/|\\–—-]+ |(?<=[^\x00-\x7f]) ?(?:/|-+|—+) ?(?=[^\x00-\x7f])"
# A line that starts as a trail does, and has a step after its first.
_LINE = re.compile(
    rf"\0\W{{0,3}}(?:{_LEAD}|(?=(?:{_HOME}) ?(?:-*>|[›»＞→/])))([^\0]{{2,200}})(?=\0)"
)
_ARROWS, _LEADS, _HOMES = map(re.compile, (_ARROW, rf"^(?:{_LEAD})", _HOME))
_THIS_PAGE = re.compile(
    r"(?:文章|新闻|信息|通知|查看|阅读|浏览)?(?:正文|内容|內容|详情|詳情|详细|列表|文章)(?:内容|信息)?[页頁]?"
    r"|content|details?|article|text",
    re.IGNORECASE,
)
_BLOCKS_READ = 400
_MAX_STRINGS = 24


def breadcrumb(
    document: Document, blocks: Sequence[TextBlock], meta: Mapping[str, str]
) -> list[str]:
    """Return the steps below the home page. The `ColumnName` meta tag stands for all of them."""
    if name := one_line(meta.get("columnname", "")):
        return _steps([name])
    return next((steps for pieces in _trails(document, blocks) if (steps := _steps(pieces))), [])


def _trails(document: Document, blocks: Sequence[TextBlock]) -> Iterator[list[str]]:
    lines = "\0".join([block.text for block in blocks[:_BLOCKS_READ]])
    if (line := _LINE.search(f"\0{lines}\0")) and len(steps := _ARROWS.split(line[1])) > 1:
        yield steps[1:]
    for box in document.select(_BOXES)[:3]:
        strings = [_LEADS.sub("", one_line(each)) for each in box.stripped_strings]
        if len(strings) <= _MAX_STRINGS and (first := box.select_one("a")) is not None:
            steps = [step for each in strings for step in _ARROWS.split(each) if step.strip(" /")]
            yield steps[1:] if first.text.strip() else steps  # home may be a picture


def _steps(pieces: Sequence[str]) -> list[str]:
    steps = (
        " ".join(step.split()).strip(" /|·:：") for each in pieces for step in _ARROWS.split(each)
    )
    return [
        step
        for step in steps
        if any(map(str.isalpha, step))
        and not (_HOMES.fullmatch(step) or _THIS_PAGE.fullmatch(step))
    ]
