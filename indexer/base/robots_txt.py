"""Reading robots.txt by RFC 9309, with Crawl-delay and Sitemap lines.

Paths are compared as bytes, so a rule in any encoding bars only the path that it names.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from w3lib.encoding import read_bom

# The colon may be missing or full-width, and a few misspellings are common.
_LINE = re.compile(
    rb"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>d(?:iss?al|iasl)l?[oa]w)"
    rb"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))"
    rb"(?:\s*(?::|\xef\xbc\x9a|\xa3\xba)|\s|$)",
    re.IGNORECASE,
)
_PRODUCT_TOKEN = re.compile(rb"[\w-]+|\*(?!\S)")
_ESCAPED_SLASH = re.compile(rb"%2[fF]")
_CHINESE = "gb18030"


class _Rule(NamedTuple):
    length: int
    allows: bool
    parts: list[bytes]  # what stands between its stars
    is_anchored: bool
    shown: str

    def matches(self, path: bytes) -> bool:
        first, *rest = self.parts
        if not path.startswith(first):
            return False
        position = len(first)
        for part in rest:
            if (position := path.find(part, position)) < 0:
                return False
            position += len(part)
        return not self.is_anchored or (path.endswith(rest[-1]) if rest else path == first)


class RobotsTxt:
    """What one file says to one crawler."""

    def __init__(self, content: bytes = b"", agent: str = "") -> None:
        self.crawl_delay = 0.0
        self.sitemaps: list[str] = []
        rules: list[_Rule] = []
        for field, value in self._group_for(_product_token(agent.encode()), content):
            if field == "delay":
                with suppress(ValueError):
                    self.crawl_delay = float(value) if 0 <= float(value) < math.inf else 0
            elif value:
                rules += (
                    _rule(spelt, field == "allow", _text(value)) for spelt in _spellings(value)
                )
        # The longest rule decides; of two as long, the one that allows.
        self._rules = sorted(rules, reverse=True)
        self._barred_prefixes = tuple({rule.parts[0] for rule in rules if not rule.allows})

    def barring_rule(self, url: str) -> str | None:
        """Return the line that disallows a normalised URL, if one does."""
        if not self._barred_prefixes:
            return None
        path = _octets(url[url.index("/", len("https://")) :].encode())
        if path.startswith(self._barred_prefixes) and path != b"/robots.txt":
            for rule in self._rules:
                if rule.matches(path):
                    return None if rule.allows else f"Disallow: {rule.shown}"
        return None

    def _group_for(self, token: bytes, content: bytes) -> list[tuple[str, bytes]]:
        """Return the lines of all groups that name the token, or else of those for `*`."""
        groups: dict[bytes, list[tuple[str, bytes]]] = {}
        agents: set[bytes] = set()
        has_rules = False
        for field, value in _lines(content):
            if field == "sitemap":
                self.sitemaps += [_text(value)] if value else []
            elif field == "agent":
                if has_rules:
                    agents, has_rules = set(), False
                if (named := _product_token(value)) in (token, b"*"):
                    agents.add(named)
                    groups.setdefault(named, [])
            else:
                has_rules = True
                for named in agents:
                    groups[named].append((field, value))
        return groups.get(token, groups.get(b"*", []))


def _lines(content: bytes) -> Iterator[tuple[str, bytes]]:
    encoding, mark = read_bom(content)
    content = content.removeprefix(mark or b"")
    if encoding and encoding != "utf-8":
        content = content.decode(encoding, "replace").encode()
    for line in content.splitlines():
        line = line.partition(b"#")[0]
        if found := _LINE.match(line):
            yield str(found.lastgroup), line[found.end() :].strip()


def _product_token(value: bytes) -> bytes:
    found = _PRODUCT_TOKEN.match(value)
    return found[0].lower() if found else b""


def _text(value: bytes) -> str:
    try:
        return value.decode().replace("\0", "")
    except UnicodeDecodeError:
        return value.decode(_CHINESE, "replace").replace("\0", "")


def _spellings(value: bytes) -> set[bytes]:
    """Links spell Chinese in UTF-8 or in GBK, whichever the file itself is in."""
    spellings = {value}
    if not value.isascii():
        for source, target in (("utf-8", _CHINESE), (_CHINESE, "utf-8")):
            with suppress(UnicodeError):
                spellings.add(value.decode(source).encode(target))
    return spellings


def _rule(pattern: bytes, allows: bool, shown: str) -> _Rule:
    parts = [_octets(part) for part in pattern.removesuffix(b"$").split(b"*")]
    is_anchored = pattern.endswith(b"$")
    return _Rule(len(b"*".join(parts)) + is_anchored, allows, parts, is_anchored, shown[:200])


def _octets(path: bytes) -> bytes:
    """Undo every escape but that of a slash, which would make another path."""
    if b"%" not in path:
        return path
    return b"%2F".join(map(unquote_to_bytes, _ESCAPED_SLASH.split(path)))
