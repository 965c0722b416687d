"""Sites as people type them, alone or in a list."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.base.errors import ZhusouError
from indexer.base.urls import MAX_URL_CHARS, authority_of, host_of, parse_url, readable
from indexer.ledger.scope import start_scope

_COMMENT = re.compile(r'(?:^\s*"?|\s)[#＃].*')
_DELIMITERS = "\t,;，；"
_BETWEEN = re.compile(r"[\s，；、]|[,;:：](?=https?://)|(?<=/)[,;](?=[^\x00-\x7f])")
_HOST = r"(?:[\w-]+\.)+(?:[a-z][a-z\d-]+|中国|网址|政务)|\d+(?:\.\d+){3}|\[[\da-f:]+\]|localhost"
_SITE = re.compile(rf"(?:\*\.)?(?:{_HOST}|[a-z][a-z\d-]*(?=:\d|/))(?:[:/?#]\S*)?", re.IGNORECASE)
_NAME_HEADING = re.compile(r"名|单位|部门|name|title", re.IGNORECASE)
_SITE_HEADING = re.compile(r"url|site|address|link|domain|host", re.IGNORECASE)


class TypedSite(NamedTuple):
    url: str
    scope: str
    starts: list[str]
    name: str | None = None


def parse_site(typed: str) -> TypedSite:
    """Read a start URL or a *.domain."""
    before, star, domain = typed.strip().partition("*.")
    if not star or before not in ("", "http://", "https://"):
        url = parse_fetchable_url(typed)
        return TypedSite(url, start_scope(url), [url])
    bare = parse_url(before + domain)
    host = authority_of(bare)
    if not bare.endswith(f"//{host}/") or not host_of(bare)[-1].isalpha() or "[" in host:
        raise ZhusouError(
            "%(typed)s: write a whole domain as *.example.edu.cn", typed=readable(typed)
        )
    return TypedSite(f"*.{host}", f"*.{host}", [bare.replace("//", "//www.", 1), bare])


def parse_fetchable_url(typed: str) -> str:
    """Read a URL that is to be fetched."""
    url = parse_url(typed)
    if len(url) > MAX_URL_CHARS:
        raise ZhusouError("An address may have %(limit)s characters at most.", limit=MAX_URL_CHARS)
    return url


def parse_site_list(text: str) -> list[TypedSite]:
    """Read a site to a line, each perhaps with a name, from a plain list or a spreadsheet's CSV.

    Comments are passed over, and so are headings above the first site.
    """
    found: list[TypedSite] = []
    name_column = None
    for number, cells in _rows(text):
        typed = _sites_in(cells)
        if not typed and not found:
            headings = (n for n, cell in enumerate(cells) if _NAME_HEADING.search(cell))
            name_column = next(headings, None)
            continue
        try:
            if len(typed) != 1:
                line = " ".join(cells).strip()[:80]
                raise ZhusouError("expected one site, not “%(line)s”", line=line)
            found.append(parse_site(typed[0])._replace(name=_name(cells, typed[0], name_column)))
        except ZhusouError as error:
            raise ZhusouError("line %(line)s: %(cause)s", line=str(number), cause=error) from error
    if not found:
        raise ZhusouError("no line names a site")
    return found


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the cells of each line that has any. A mark parts them only if most lines have it."""
    lines = [_COMMENT.sub("", line) for line in text.splitlines()]
    filled = [line for line in lines if line.strip()]
    common = (mark for mark in _DELIMITERS if 2 * sum(mark in x for x in filled) >= len(filled))
    rows = csv.reader(lines, delimiter=next(common, "\t"), skipinitialspace=True)
    try:
        for row in rows:
            if any(cells := [cell.strip() for cell in row]):
                yield rows.line_num, cells
    except csv.Error as error:
        raise ZhusouError(
            "line %(line)s: %(cause)s", line=str(rows.line_num), cause=error
        ) from None


def _sites_in(cells: list[str]) -> list[str]:
    words = [word.rstrip(_DELIMITERS) for cell in cells for word in _BETWEEN.split(cell) if word]
    if len(words) == len(cells) == 1 and words[0].isascii() and not _SITE_HEADING.match(words[0]):
        return words  # an intranet's host may have no dot
    with_scheme = [word for word in words if "://" in word or "：//" in word]
    return with_scheme or list(filter(_SITE.fullmatch, words))


def _name(cells: list[str], site: str, column: int | None) -> str | None:
    """Return the text under the heading for names, or else the first that is no number."""
    candidates = cells if column is None else cells[column : column + 1]
    texts = (cell.replace(site, "").strip(f" :：{_DELIMITERS}") for cell in candidates)
    return next((text for text in texts if any(map(str.isalpha, text))), None)
