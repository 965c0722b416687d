"""The hosts, domains and starts of URLs that are marked internal."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote

from indexer.base.urls import readable
from indexer.ledger.scope import domain_scopes

_SEPARATORS = re.compile(r"(?:/|%2f|%5c)+")


class InternalMarks:
    """Each mark is `host/`, `host/start-of-a-path` or `*.domain`.

    A mark covers every spelling that a server may read as the same path: in another case, with
    doubled or escaped slashes, in GBK, or without a folder's last slash.
    """

    def __init__(self, marks: Iterable[str]) -> None:
        self._whole: set[str] = set()
        self._paths: dict[str, list[str]] = {}  # by host; sorted, and none starts with another
        for mark in sorted(set().union(*map(_spellings, marks))):
            host, _, path = mark.partition("/")
            if not path:
                self._whole.add(host)
                continue
            paths = self._paths.setdefault(host, [])
            if not paths or not mark.startswith(paths[-1]):
                paths.append(mark)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, InternalMarks) and vars(self) == vars(other)

    def cover_host(self, host: str) -> bool:
        return host in self._whole or not self._whole.isdisjoint(domain_scopes(host))

    def divide_host(self, host: str) -> bool:
        """Tell whether some path on a host is marked."""
        return host in self._paths

    def cover_path(self, url: str) -> bool:
        rest = url.partition("://")[2].partition(" ")[0]  # a link result goes by its carrier
        if not (paths := self._paths.get(rest.partition("/")[0])):
            return False
        path, mark, query = _folded(rest).partition("?")
        for spelling in (path + mark + query, path + "/"):
            if (at := bisect_right(paths, spelling)) and spelling.startswith(paths[at - 1]):
                return True
        return False

    def cover(self, url: str) -> bool:
        return self.cover_host(url.split("/", 3)[2]) or self.cover_path(url)


def _folded(text: str) -> str:
    text = text.lower()
    return _SEPARATORS.sub("/", text) if "%2f" in text or "%5c" in text or "//" in text else text


def _spellings(mark: str) -> set[str]:
    host, slash, path = mark.partition("/")
    paths = {path}
    with suppress(UnicodeEncodeError):
        paths.add(quote(readable(path), safe="%/?&=:;@!$'()*+,[]", encoding="gbk"))
    return {_folded(host + slash + path) for path in paths}
