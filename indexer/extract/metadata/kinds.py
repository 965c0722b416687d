"""What kind of page something is, going by its title, its URL and its date."""

import re
from enum import IntEnum


class PageKind(IntEnum):
    """Stored in segments."""

    OTHER = 0
    NOTICE = 1
    NEWS = 2
    SERVICE = 3
    POLICY = 4
    PERSON = 5
    FILE = 6


_BRACKETS = r"(?:[（(【\[][^（(【\[]*[）)】\]]|》|\s)*$"
_BY_TITLE = [
    (kind, re.compile(expression, re.IGNORECASE))
    for kind, expression in (
        (
            PageKind.POLICY,
            rf"(?:法|法典|条例|规定|细则|规则|章程|制度|规范|准则|守则|规程|解释){_BRACKETS}"
            r"|印发《|\b(?:policy|regulations?|bylaws|rules)\b",
        ),
        (PageKind.NOTICE, r"通知|公告|公示|通告|启事|简章|安排|名单|\b(?:notice|announcement)\b"),
        (
            PageKind.SERVICE,
            r"指南|流程|须知|手册|说明|常见问题|问答|教程|如何|怎[么样]|简介|概况|联系|服务|办理|时间"
            r"|\b(?:guide|how to|faq|tutorial|manual|reference|about|contact)\b",
        ),
    )
]
_PERSON = re.compile(
    r"研究方向|个人简介|个人简历|教育背景|教育经历|research interests", re.IGNORECASE
)
_OPENING = 600
_HOME = re.compile(r"[^/]+//[^/]+/(?:[\w-]+/)??(?:(?:index|default|main|home)\.\w+)?")


def page_kind(title: str, text: str, file_type: str, *, is_dated: bool) -> PageKind:
    if file_type != "html":
        return PageKind.FILE
    if kind := next((kind for kind, expression in _BY_TITLE if expression.search(title)), None):
        return kind
    if len(title) < _OPENING // 40 and _PERSON.search(text, 0, _OPENING):
        return PageKind.PERSON
    return PageKind.NEWS if is_dated else PageKind.OTHER


def is_home_page(url: str) -> bool:
    """Tell whether a URL is the front of its host, or of a folder at the top of it."""
    return _HOME.fullmatch(url) is not None
