"""Parting a page's own title from the name of its site, which many sites add to every title."""

import re
from collections.abc import Container

_SEPARATOR = re.compile(
    r"\s*(?:[|｜]|\s[-–—_·»]+\s|[-_]{2,}|(?<=[^\x00-\x7f])[-_](?=\D)|[-_](?=[^\x00-\x7f]))\s*"
)
_NAMES_A_SITE = re.compile(
    r"\w{1,28}(?:大学|学院|学校|中学|小学|政府|[处局厅网馆]|网站|门户)(?:\W.{0,12})?"
)
_NAMES_NOTHING = re.compile(
    r"首页|主页|网站首页|正文|详情|内容页|home(?: ?page)?|welcome", re.IGNORECASE
)


def title_ends(title: str) -> tuple[str, str]:
    """Return the first and the last part of a title, which are the same if it has but one."""
    parts = _SEPARATOR.split(title)
    return parts[0], parts[-1]


def split_title(
    title: str, repeated_ends: tuple[bool, bool], headings: Container[str]
) -> tuple[str, str]:
    """Return the page's own title and the rest. `repeated_ends` says which of `title_ends` stand
    all over the site."""
    if not (separators := list(_SEPARATOR.finditer(title))):
        return title, ""
    first, last = separators[0], separators[-1]
    if repeated_ends[1] or (not repeated_ends[0] and _NAMES_A_SITE.fullmatch(title, last.end())):
        cut = next((one for one in separators if title[: one.start()] in headings), last)
        own, rest = title[: cut.start()], title[cut.end() :]
    elif repeated_ends[0]:
        own, rest = title[first.end() :], title[: first.start()]
    else:
        return title, ""
    return (rest, own) if not own or _NAMES_NOTHING.fullmatch(own) else (own, rest)
