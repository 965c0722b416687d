"""What a page asks of a crawler: robots rules, its canonical URL, and where it forwards to."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from turbohtml import Document

from indexer.extract.html.links import LinkFinder
from indexer.extract.model.document import LinkKind, ParsedDocument, Style

AGENT = "zhusou"

_RULES_WITH_VALUES = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}
_VALUE = re.compile(r":\s*[^\s,;，；]+")
_MAX_SNIPPET = re.compile(r"max-snippet\s*:\s*(\d{1,9})\b")
_UNAVAILABLE_AFTER = re.compile(
    r"unavailable_after\s*:\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)?(?=([^;；]{1,80}))"
)
_YEAR_FIRST = re.compile(r"^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")
_TIME_WORDS = 5  # day, month, year, time and zone
_AGENT_PREFIX = re.compile(r"\s*([a-z][\w-]*|\*)(?:/[\w.]+)?\s*:")
_REFRESH = re.compile(
    r"""\s*(\d{1,9})[\d.]*[;,\s]+(?:url\s*=\s*)?["']?([^"'\s;][^"']*)""", re.IGNORECASE
)
_SCRIPT_REDIRECT = re.compile(
    r"""\blocation(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*(["'])([^"'\n]+)\1(?!\s*\+)"""
)
_FORWARDING_WORDS = re.compile(
    r"跳[转轉]|[转轉]向|(?:正在|自动|即将|秒[后後])[进進]入|稍[候后後等]|redirect|moved|loading|\bwait\b",
    re.IGNORECASE,
)
_PROMPT_SECONDS = 5
_STUB_BYTES = 300  # "this page has moved; click here if nothing happens", with room to spare
_STUB_SCRIPT_CHARS = 2000

_Limit = TypeVar("_Limit", int, datetime)


def obey_robots(parsed: ParsedDocument, rules: str) -> None:
    """Apply a list of rules. Of two that differ, the stricter holds."""
    rules = rules.lower()
    words = set(re.split(r"[\s,;，；]+", _VALUE.sub("", rules)))
    parsed.noindex |= bool(words & {"noindex", "none"})
    parsed.nofollow |= bool(words & {"nofollow", "none"})
    parsed.noarchive |= bool(words & {"noarchive", "nocache"})
    parsed.noimageindex |= "noimageindex" in words
    lengths = [0] if "nosnippet" in words else list(map(int, _MAX_SNIPPET.findall(rules)))
    parsed.max_snippet = _least(parsed.max_snippet, *lengths)
    parsed.noarchive |= parsed.max_snippet is not None  # a snapshot quotes the whole page
    parsed.expires = _least(
        parsed.expires, *map(_leading_moment, _UNAVAILABLE_AFTER.findall(rules))
    )


def obey_robots_headers(parsed: ParsedDocument, headers: str) -> None:
    """Apply X-Robots-Tag lines. An `agent:` prefix holds until the next one or the line's end."""
    for line in headers.lower().splitlines():
        agent, ours = AGENT, []
        for rule in line.split(","):
            prefix = _AGENT_PREFIX.match(rule)
            if prefix and prefix[1] not in _RULES_WITH_VALUES:
                agent, rule = prefix[1], rule[prefix.end() :]
            if agent in (AGENT, "*"):
                ours.append(rule)
        obey_robots(parsed, ",".join(ours))


def _least(*values: _Limit | None) -> _Limit | None:
    return min((value for value in values if value is not None), default=None)


def _leading_moment(text: str) -> datetime | None:
    """Read the longest time that a text starts with, as commas part rules and dates alike."""
    words = re.findall(r"[^\s,，]+", text.upper())[:_TIME_WORDS]
    moments = (_moment(" ".join(words[:count])) for count in range(len(words), 0, -1))
    return next(filter(None, moments), None)


def _moment(text: str) -> datetime | None:
    """Read a time with its year first or its month by name. One with no zone is in UTC."""
    text = _YEAR_FIRST.sub(lambda day: "{}-{:0>2}-{:0>2}".format(*day.groups()), text)
    try:
        if text[:4].isdecimal():
            moment = datetime.fromisoformat(text.removesuffix("GMT").removesuffix("UTC").strip())
        else:
            moment = parsedate_to_datetime(text if ":" in text else f"{text} 00:00")
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def canonical(document: Document, finder: LinkFinder) -> str | None:
    tags = document.select("link[rel~=canonical i][href]")
    return _only(finder.resolve(tag.attr("href") or "") for tag in tags)


def follow_forwarding(
    parsed: ParsedDocument, document: Document, finder: LinkFinder, code: str
) -> None:
    """Set `refresh` on a page that only forwards. One with text of its own just gains a link."""
    is_stub = len(parsed.blocks) < 50
    visible = "".join(b.text for b in parsed.blocks if b.style <= Style.H3) if is_stub else ""
    is_stub = is_stub and len(visible.encode()) <= _STUB_BYTES
    says_so = is_stub and (not visible or bool(_FORWARDING_WORDS.search(visible)))
    for tag in document.select("meta[http-equiv=refresh i][content]"):
        if tag.closest("noscript") is None and (found := _REFRESH.match(tag.attr("content") or "")):
            if says_so or (is_stub and int(found[1]) <= _PROMPT_SECONDS):
                parsed.refresh = finder.resolve(found[2])
            else:
                finder.add(found[2], LinkKind.ANCHOR)
            return
    if says_so:
        if (body := document.select_one("body[onload]")) is not None:
            code += f"\n{body.attr('onload')}"
        hrefs = [href for _, href in _SCRIPT_REDIRECT.findall(code)]
        if len(code) <= _STUB_SCRIPT_CHARS:  # a long script does more than forward
            parsed.refresh = _only(map(finder.resolve, hrefs))
        if parsed.refresh is None:  # it chooses, say, between a phone's site and a desktop's
            for href in hrefs:
                finder.add(href, LinkKind.ANCHOR)


def _only(urls: Iterable[str | None]) -> str | None:
    distinct = set(urls) - {None}
    return distinct.pop() if len(distinct) == 1 else None
