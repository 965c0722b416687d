"""Real Chinese pages, rewritten to lie on a site of ours and to name no other host."""

import gzip
import json
import lzma
import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple
from zlib import crc32

from benchmarks.corpus import Record

_VALUE = r"""\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)"""
_HREF = re.compile(rf"(?<=\s)href{_VALUE}", re.IGNORECASE)
_SOURCE = re.compile(rf"(?<=[\s-])((?:ori)?src|original){_VALUE}", re.IGNORECASE)
_ORIGIN = re.compile(r"(?:https?:)?(?:\\?/){2}[\w-]+(?:\.[\w-]+)+(?::\d+)?", re.IGNORECASE)
_DIRECTIVE = re.compile(
    r"<base\b[^>]*>|<link\b[^>]*(?:canonical|alternate)[^>]*>"
    r"|<meta\b[^>]*(?:robots|refresh|charset)[^>]*>",
    re.IGNORECASE,
)
_TITLE = re.compile(r"(?<=<title>)[^<]*", re.IGNORECASE)
_SENTENCES = re.compile(r"[\u4e00-\u9fff，。、；：]{8,}")


class SavedPage(NamedTuple):
    html: str
    main_text: str | None  # None if nobody has marked it
    is_repeat: bool = False


def _load(files: Iterator[Path]) -> list[SavedPage]:
    pages = []
    for file in sorted(files):
        with (gzip if file.suffix == ".gz" else lzma).open(file) as lines:
            for row in map(json.loads, lines):
                html = _SOURCE.sub(r'\1="/logo.png"', _DIRECTIVE.sub("", row["html"]))
                pages.append(SavedPage(_ORIGIN.sub("/elsewhere", html), row.get("text")))
    return pages


def saved_pages(data: Path, seed: int) -> Iterator[SavedPage]:
    """Yield without end, taking in turn from the news and forum pages and from each whole site."""

    def endless(pages: list[SavedPage]) -> Iterator[SavedPage]:
        Random(seed).shuffle(pages)
        yield from pages
        yield from cycle(page._replace(is_repeat=True) for page in pages)

    sets = [_load(data.glob("pages/zh-*/pages.jsonl.gz"))]
    sets += [_load(site.glob("pages.jsonl.xz")) for site in sorted(data.glob("sites/zh-*"))]
    if not all(sets):
        raise FileNotFoundError(f"no pages/zh-*/pages.jsonl.gz or sites/zh-*/*.xz in {data}")
    for turn in zip(*map(endless, sets), strict=True):
        yield from turn


def adapted(page: SavedPage, record: Record, paths: Sequence[str]) -> str:
    """Lead each link to one of the paths. A repeat gets the record's words, so as to be no copy."""
    words = cycle("".join(_SENTENCES.findall(record.text)) or record.title.replace("<", ""))

    def relinked(href: re.Match[str]) -> str:
        return f'href="{paths[crc32(href[0].encode(errors="replace")) % len(paths)]}"'

    def reworded(old: re.Match[str]) -> str:
        is_main = page.main_text is None or old[0] in page.main_text
        return "".join(islice(words, len(old[0]))) if is_main else old[0]

    html = _HREF.sub(relinked, page.html)
    if page.is_repeat:
        html = _TITLE.sub(lambda _: escape(record.title), _SENTENCES.sub(reworded, html), count=1)
    return html
