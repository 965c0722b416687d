"""Sitemaps, sitemap indexes, RSS and Atom, known by their bytes."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from lxml import etree

from indexer.base.urls import resolve
from indexer.ledger.frontier import UrlKind

MAX_LISTING_BYTES = 50 << 20
"""Unpacked size of a sitemap, as its protocol sets it. What lies beyond is not read."""
MAX_ENTRIES = 200_000

_GZIP = b"\x1f\x8b"
_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^<]*>\s*)*<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]"
)
_TEXT_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://")
_ENTRIES = {
    "url": UrlKind.PAGE,
    "sitemap": UrlKind.SITEMAP,
    "item": UrlKind.PAGE,
    "entry": UrlKind.PAGE,
}


class Entry(NamedTuple):
    url: str
    kind: UrlKind
    title: str = ""
    changed_at: datetime | None = None


class Listing(NamedTuple):
    kind: UrlKind
    entries: list[Entry]
    cut: str | None  # the limit that it ran into


def may_be_listing(content: bytes, kind: str) -> bool:
    return kind == UrlKind.SITEMAP or content.startswith(_GZIP) or bool(_ROOT.match(content[:2048]))


def read_listing(url: str, content: bytes, kind: str) -> Listing | None:
    """Return what a sitemap or feed lists; None for anything else."""
    if content.startswith(_GZIP):
        content = _unpack(content)
    if root := _ROOT.match(content[:2048]):
        is_sitemap = root[1] in (b"urlset", b"sitemapindex")
        entries = _xml_entries(url, content[content.index(b"<") :])
    elif kind == UrlKind.SITEMAP and _TEXT_LIST.match(content[:2048]):
        is_sitemap = True
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace")
        targets = (resolve(url, line) for line in lines if "://" in line)
        entries = (Entry(target, UrlKind.PAGE) for target in targets if target)
    else:
        return None
    listed = list(islice(entries, MAX_ENTRIES + 1))
    cut = f"cut at {MAX_LISTING_BYTES:,} bytes" if len(content) >= MAX_LISTING_BYTES else None
    if len(listed) > MAX_ENTRIES:
        cut = f"cut at {MAX_ENTRIES:,} addresses"
    return Listing(UrlKind.SITEMAP if is_sitemap else UrlKind.FEED, listed[:MAX_ENTRIES], cut)


def _unpack(content: bytes) -> bytes:
    unpacked = io.BytesIO()
    with suppress(OSError, EOFError, zlib.error), gzip.open(io.BytesIO(content)) as file:
        while chunk := file.read1(min(1 << 20, MAX_LISTING_BYTES - unpacked.tell())):
            unpacked.write(chunk)
    return unpacked.getvalue()


def _xml_entries(base: str, content: bytes) -> Iterator[Entry]:
    """Yield entries as they are parsed. Each element is freed, whatever it is, to bound memory."""
    events = etree.iterparse(
        io.BytesIO(content), recover=True, resolve_entities=False, no_network=True
    )
    fields: dict[str, str] = {}
    with suppress(etree.XMLSyntaxError):
        for _, element in events:
            parent = element.getparent()
            if parent is None:
                break
            name, outer = _name(element.tag), _name(parent.tag)
            if outer in _ENTRIES and element.get("rel", "alternate") == "alternate":
                if value := element.get("href") or (element.text or "").strip():
                    fields.setdefault(name, value)
            elif name in _ENTRIES:
                href = fields.get("loc") or fields.get("link")
                if href and (url := resolve(base, href)):
                    changed_at = _moment(fields.get("lastmod") or fields.get("updated"))
                    title = " ".join(fields.get("title", "")[:200].split())
                    yield Entry(url, _ENTRIES[name], title, changed_at)
                fields = {}
            element.clear()
            while element.getprevious() is not None:
                del parent[0]


def _name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def _moment(text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment if moment.timestamp() <= datetime.now(UTC).timestamp() else None
