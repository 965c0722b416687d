"""Reads an HTML page."""

import re

import turbohtml
from turbohtml import Document, Element

from indexer.extract import directives
from indexer.extract.dates import published
from indexer.extract.hidden import names_hidden_by_sheets
from indexer.extract.language import language_of
from indexer.extract.links import LinkFinder
from indexer.extract.plain import one_line
from indexer.extract.problems import page_problem
from indexer.extract.reading import Block, Genre, Reading, Style
from indexer.extract.urls import normalise, resolve
from indexer.extract.walk import Walk

_META_CHARS = 1000
_FALLBACK_CHARS = 600
_THREAD_URL = re.compile(
    r"[/.](?:bbs|forums?|discuss\w*|community|threads?|viewthread|(?:view|show)topic|questions?)\b"
    r"|/t(?:opics?)?/(?:[\w-]+/)?\d"
)
_THREAD_TYPE = re.compile(r'"(?:DiscussionForumPosting|QAPage)"')
_FORUM_SOFTWARE = re.compile(r"discuz|discourse|phpbb|phpwind|vbulletin|xenforo|mybb")


def read_page(url: str, html: str, encoding: str) -> Reading:
    document = turbohtml.parse(html, positions=False)
    reading = Reading()
    finder = LinkFinder(_base(document, url, encoding), encoding)
    meta = _meta(document, reading)
    titles = (each for each in document.iter_elements("title") if each.closest("svg") is None)
    reading.title = next((one_line(each.text) for each in titles), "")
    reading.title = reading.title or one_line(meta.get("og:title", ""))

    if (body := document.select_one("body")) is not None:
        _unwrap_full_fallback(body)
        walk = Walk(body, names_hidden_by_sheets(document))
        reading.blocks, reading.regions = walk.blocks, walk.regions
        finder.add_anchors(walk.anchors, walk.blocks)
    for name, style in (("description", Style.DESCRIPTION), ("keywords", Style.KEYWORDS)):
        if text := one_line(meta.get(name, ""), _META_CHARS):
            reading.blocks.append(Block(text, style))

    code = "\n".join([script.text for script in document.iter_elements("script")])
    finder.add_embedded(document)
    finder.add_scripted(code)
    reading.links = finder.links
    reading.canonical = directives.canonical(document, finder)
    directives.follow_forwarding(reading, document, finder, code)
    if reading.refresh == normalise(url):
        reading.refresh = None

    declared = document.root.attr("lang") if document.root is not None else None
    reading.language = language_of(reading.title, reading.blocks, declared or "")
    reading.published = published(url, reading.blocks, meta, code)
    reading.genre = _genre(url, reading, meta, code)
    if reading.refresh is None:
        reading.problem = page_problem(reading, document)
    return reading


def _genre(url: str, reading: Reading, meta: dict[str, str], code: str) -> Genre:
    generator = meta.get("generator", "").lower()
    if _THREAD_URL.search(url) or _FORUM_SOFTWARE.search(generator) or _THREAD_TYPE.search(code):
        return Genre.THREAD
    return Genre.ARTICLE if reading.published or meta.get("og:type") == "article" else Genre.OTHER


def _unwrap_full_fallback(body: Element) -> None:
    """A `<noscript>` that holds a whole page is the page; most only ask to turn scripts on."""
    for fallback in list(body.iter_elements("noscript")):
        if len(fallback.text) > _FALLBACK_CHARS:
            paragraphs = len(fallback.select("p"))
            if paragraphs > 2 and paragraphs * 3 > len(body.select("p")) * 2:
                fallback.tag = "div"


def _base(document: Document, url: str, encoding: str) -> str:
    tag = document.select_one("base[href]")
    return url if tag is None else resolve(url, tag.attr("href") or "", encoding) or url


def _meta(document: Document, reading: Reading) -> dict[str, str]:
    """Return the first value of each meta name, and apply the robots rules among them."""
    meta: dict[str, str] = {}
    for tag in document.iter_elements("meta"):
        name = (tag.attr("name") or tag.attr("property") or tag.attr("itemprop") or "").lower()
        content = tag.attr("content") or ""
        if name.strip() in ("robots", directives.AGENT):
            directives.obey_robots(reading, content)
        elif content:
            meta.setdefault(name, content)
    times = document.select("time[datetime]:is([pubdate], [itemprop=datePublished], .published)")
    if len(times) == 1:
        meta.setdefault("datepublished", times[0].attr("datetime") or "")
    return meta
