"""What kind of page something is, going by its title, its text and its column."""

import re
from enum import IntEnum
from functools import lru_cache

import numpy as np

from indexer.base.arrays import Array
from indexer.extract.model.document import LINK_TYPE


class PageKind(IntEnum):
    """Stored in segments."""

    OTHER = 0
    NOTICE = 1
    NEWS = 2
    SERVICE = 3
    POLICY = 4
    PERSON = 5
    FILE = 6


class Listing(IntEnum):
    """What a page lists, if that is all it does. Stored in segments."""

    NONE = 0
    LINKS = 1
    OUTCOMES = 2  # who has won or passed, which matters to few


NO_KIND = -1
KIND_NAMES = [kind.name.lower() for kind in PageKind]
KINDS_BY_NAME = dict(zip(KIND_NAMES, PageKind, strict=True))

Signs = list[tuple[PageKind, re.Pattern[str]]]
"""The first that a text bears decides. The words are model-written."""


def _signs(*signs: tuple[PageKind, str]) -> Signs:
    return [(kind, re.compile(expression, re.IGNORECASE)) for kind, expression in signs]


_BRACKETS = r"(?:[（(【\[][^（(【\[]*[）)】\]]|》|\s)*$"
_ABOUT = r"简介|概况|概览|沿革|^about\b"  # not news, though it bears a date
_BY_TITLE = _signs(
    (
        PageKind.POLICY,
        rf"(?:(?<![方做用算语看想书疗])法|法典|条例|规定|细则|规则|章程|制度|规范|准则|守则|规程|解释){_BRACKETS}"
        r"|印发《|\b(?:policy|regulations?|bylaws|rules)\b",
    ),
    (PageKind.NOTICE, r"通知|公告|公示|通告|启事|\b(?:notice|announcement)\b"),
    (PageKind.NEWS, r"召开|举行|举办|荣获|来访|调研|出席|闭幕|开幕|签约|揭牌"),
    (PageKind.NOTICE, r"简章|安排|名单"),
    (PageKind.OTHER, _ABOUT),
    (
        PageKind.SERVICE,
        r"指南|流程|须知|手册|说明|常见问题|问答|教程|如何|怎[么样]|联系|服务|办理|时间"
        r"|\b(?:guide|how to|faq|tutorial|manual|reference|contact)\b",
    ),
    (
        PageKind.PERSON,
        r"^\w{2,4}\s?(?:副?教授|讲师|副?研究员|院士)$|个人主页|^(?:prof|dr)\. \w+ \w+$",
    ),
)
_BY_COLUMN = _signs(
    (PageKind.NOTICE, r"通知|公告|公示|通告|启事|招标|招聘|预告|\b(?:notices?|announcements?)\b"),
    (
        PageKind.NEWS,
        r"新[闻聞]|要[闻聞]|[动動][态態]|快讯|简讯|资讯|报道|媒体|头条|\b(?:news|press)\b",
    ),
    (PageKind.POLICY, r"规章|制度|政策|法规|规定|办法|\b(?:polic(?:y|ies)|regulations|rules)\b"),
    (
        PageKind.SERVICE,
        r"办事|指南|(?<!社会)服务|流程|下载|问答|常见问题|帮助|\b(?:services?|guides?|faqs?|help)\b",
    ),
    (
        PageKind.PERSON,
        r"师资|导师|名录|名师|专任教师|教师(?:队伍|简介|主页)|[现历]任领导|^(?:教师|副?教授|讲师)$"
        r"|\b(?:people|faculty|staff)$",
    ),
    (PageKind.OTHER, _ABOUT),
)
_OUTCOME = re.compile(r"名单|结果|[中成][标交]|拟[录聘获推]|(?:情况|人选|的)公示$")
_PERSON = re.compile(
    r"研究方向|个人简介|个人简历|教育背景|教育经历|research interests", re.IGNORECASE
)
_REPORTING = re.compile(r"[近日]日，|\d日(?:[上下]午|晚)?，|[报网]讯|记者|通讯员|供稿")
_NUMBERS = re.compile(r"\d[-–—\d]*(?:学?年度?)?")
_LONGEST_NAME = 6  # such as 校历 or 录取分数统计; the title of a report is a sentence
_OPENING = 600
_INDEX_FILE = r"(?:(?:index|default|main|home)\.\w+)?"
_HOME = re.compile(rf"[^/]+//[^/]+/(?:[\w-]+/)??{_INDEX_FILE}")
_HOST_ROOT = re.compile(rf"[^/]+//[^/]+/{_INDEX_FILE}")


def page_kind(title: str, text: str, file_type: str, *, is_dated: bool) -> PageKind:
    """Guess from the page alone. `kinds_in_columns` has the last word."""
    if file_type not in ("html", LINK_TYPE):
        return PageKind.FILE
    kind = _first_sign(_BY_TITLE, title)
    if not kind and len(title) < _OPENING // 40 and _PERSON.search(text, 0, _OPENING):
        return PageKind.PERSON
    if kind is not None:
        return kind
    is_headline = len(_NUMBERS.sub("", title)) > _LONGEST_NAME
    is_report = is_dated and (is_headline or _REPORTING.search(text, 0, _OPENING // 5))
    return PageKind.NEWS if is_report else PageKind.OTHER


def listing_of(title: str, linked_share: float) -> Listing:
    if linked_share > 0.5:
        return Listing.LINKS
    is_outcome = _OUTCOME.search(title) and _first_sign(_BY_TITLE, title) == PageKind.NOTICE
    return Listing.OUTCOMES if is_outcome else Listing.NONE


@lru_cache(1 << 16)
def column_kind(name: str) -> int:
    """Return a `PageKind`, or `NO_KIND` if the name does not tell."""
    kind = _first_sign(_BY_COLUMN, name)
    return NO_KIND if kind is None else kind


def kinds_in_columns(own: Array, of_column: Array) -> Array:
    """A column knows better than a title, but a file stays one, and so may a rule or a notice."""
    stays = (of_column == NO_KIND) | (own == PageKind.FILE)
    stays |= (of_column == PageKind.OTHER) & (own != PageKind.NEWS)
    stays |= (own == PageKind.POLICY) & (of_column != PageKind.NEWS)
    stays |= (
        (own == PageKind.NOTICE) & (of_column != PageKind.NEWS) & (of_column != PageKind.POLICY)
    )
    return np.where(stays, own, of_column)


def is_home_page(url: str) -> bool:
    """Tell whether a URL is the front of its host, or of a folder at the top of it."""
    return _HOME.fullmatch(url) is not None


def is_host_root(url: str) -> bool:
    return _HOST_ROOT.fullmatch(url) is not None


def _first_sign(signs: Signs, text: str) -> PageKind | None:
    return next((kind for kind, sign in signs if sign.search(text)), None)
