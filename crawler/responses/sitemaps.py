"""Sitemaps, sitemap indexes, RSS and Atom, known by their bytes."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from html.entities import html5
from itertools import islice
from typing import NamedTuple

from lxml import etree
from w3lib.encoding import html_to_unicode

from indexer.base.messages import Message, byte_size
from indexer.base.urls import resolve
from indexer.ledger.frontier import UrlKind

MAX_LISTING_BYTES = 50 << 20
"""Unpacked size of a sitemap, as its protocol sets it. What lies beyond is not read."""
MAX_ENTRIES = 200_000

_GZIP = b"\x1f\x8b"
_HEAD_BYTES = 4096
_ROOT = re.compile(
    rb"[\s\xef\xbb\xbf\xfe\xff]*+(?:(?:<!--.*?-->|<[?!][^<]*>)\s*)*+"
    rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]",
    re.DOTALL,
)
_TEXT_LIST = re.compile(r"\s*https?://")
# An & that begins no character's number, and the CDATA sections, in which & is plain text.
_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#\d+;|#x[\da-fA-F]+;)(\w{1,32};)?", re.DOTALL
)
# An element of prose, in which a CMS may leave a bare < or HTML that is never closed.
_PROSE = re.compile(
    r"(<((?:\w+:)?(?:title|description|summary|content|encoded))(?:\s[^<>]*+)?(?<!/)>)"
    r"((?:<!\[CDATA\[.*?(?:\]\]>|\Z)|[^<]++|<(?!/(?:\2|item|entry|url)>))*+)",
    re.DOTALL,
)
_MARKUP = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|<(?:/?[A-Za-z][^<>]*+>)?", re.DOTALL)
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
    return kind == UrlKind.SITEMAP or content.startswith(_GZIP) or bool(_root_of(content))


def read_listing(url: str, content: bytes, kind: str) -> Listing | None:
    """Return what a sitemap or feed lists; None for anything else."""
    if content.startswith(_GZIP):
        content = _unpack(content)
    root = _root_of(content)
    text = html_to_unicode(None, content, url=url)[1] if root or kind == UrlKind.SITEMAP else ""
    if root:
        is_sitemap = root in (b"urlset", b"sitemapindex")
        text = _PROSE.sub(_without_markup, text[text.find("<") :])
        entries = _xml_entries(url, _AMPERSAND.sub(_escaped, text).encode())
    elif _TEXT_LIST.match(text):
        is_sitemap = True
        targets = (resolve(url, line) for line in io.StringIO(text, None) if "://" in line)
        entries = (Entry(target, UrlKind.PAGE) for target in targets if target)
    else:
        return None
    listed = list(islice(entries, MAX_ENTRIES + 1))
    cut = None
    if len(content) >= MAX_LISTING_BYTES:
        cut = Message("cut at %(size)s", size=byte_size(MAX_LISTING_BYTES))
    if len(listed) > MAX_ENTRIES:
        cut = Message("cut at %(count)s URLs", count=MAX_ENTRIES)
    return Listing(UrlKind.SITEMAP if is_sitemap else UrlKind.FEED, listed[:MAX_ENTRIES], cut)


def _root_of(content: bytes) -> bytes | None:
    """Without its zero bytes, the start of UTF-16 reads as ASCII."""
    root = _ROOT.match(content[:_HEAD_BYTES].replace(b"\0", b""))
    return root[1] if root else None


def _without_markup(prose: re.Match[str]) -> str:
    return prose[1] + _MARKUP.sub(lambda found: found[1] or " ", prose[3])


def _escaped(found: re.Match[str]) -> str:
    """Spell entities and a bare & by number: after any error, libxml2 drops even `&amp;`."""
    name = found[2] or ""
    return found[1] or "".join(f"&#{ord(char)};" for char in html5.get(name, f"&{name}"))


def _unpack(content: bytes) -> bytes:
    unpacked = io.BytesIO()
    with suppress(OSError, EOFError, zlib.error), gzip.open(io.BytesIO(content)) as file:
        while chunk := file.read1(min(1 << 20, MAX_LISTING_BYTES - unpacked.tell())):
            unpacked.write(chunk)
    return unpacked.getvalue()


def _xml_entries(base: str, content: bytes) -> Iterator[Entry]:
    """Yield entries as they are parsed. Each element is freed, whatever it is, to bound memory."""
    events = etree.iterparse(
        io.BytesIO(content), encoding="utf-8", recover=True, resolve_entities=False, no_network=True
    )
    has_bases = b"xml:base" in content
    fields: dict[str, str] = {}
    with suppress(etree.XMLSyntaxError):
        for _, element in events:
            parent = element.getparent()
            if parent is None:
                break
            name, outer = _name(element.tag), _name(parent.tag)
            if outer in _ENTRIES and element.get("rel", "alternate") == "alternate":
                value = element.get("href") or (element.text or "").strip()
                if value and has_bases and name in ("loc", "link") and element.base:
                    value = resolve(resolve(base, element.base) or base, value)
                if value and element.get("isPermaLink", "true").lower() == "true":
                    fields.setdefault(name, value)
            elif name in _ENTRIES and len(element):  # an item's <image> has a bare <url>
                guid = fields.get("guid", "")
                href = fields.get("loc") or fields.get("link") or (guid if "/" in guid else None)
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
