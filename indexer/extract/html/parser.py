"""Reads an HTML page."""

import re
from functools import cache

import turbohtml
from turbohtml import Document

from indexer.base.urls import normalise, resolve
from indexer.extract.html import directives
from indexer.extract.html.breadcrumb import breadcrumb
from indexer.extract.html.gates import page_problem
from indexer.extract.html.hidden import strip_stuffing
from indexer.extract.html.links import LinkFinder
from indexer.extract.html.pictures import add_pictures
from indexer.extract.html.walker import Walk
from indexer.extract.metadata.dates import published
from indexer.extract.metadata.language import language_of
from indexer.extract.model.document import Genre, ParsedDocument, Style, TextBlock
from indexer.extract.model.text import one_line

_META_CHARS = 1000
_PUBLICATION_TIME = "[pubdate], [itemprop=datePublished], .published"
_CODE = "pre, code, samp, kbd, tt"
_FALLBACK_CHARS = 600
_THREAD_URL = re.compile(
    r"[/.](?:bbs|forums?|discuss\w*|community|threads?|viewthread|(?:view|show)topic|questions?)\b"
    r"|/t(?:opics?)?/(?:[\w-]+/)?\d"
)
_THREAD_TYPE = re.compile(r'"(?:DiscussionForumPosting|QAPage)"')
_FORUM_SOFTWARE = re.compile(r"discuz|discourse|phpbb|phpwind|vbulletin|xenforo|mybb")


def read_page(url: str, html: str, encoding: str) -> ParsedDocument:
    document = turbohtml.parse(html, positions=False, scripting=True)
    parsed = ParsedDocument()
    finder = LinkFinder(_base(document, url, encoding), encoding)
    meta = _meta(document, parsed)
    titles = (each for each in document.select("title") if each.closest("svg") is None)
    parsed.title = next((one_line(each.text) for each in titles), "")
    parsed.title = parsed.title or one_line(meta.get("og:title", ""))
    parsed.site_name = one_line(meta.get("sitename") or meta.get("og:site_name", ""))

    code = "\n".join([each.text for each in document.select("script")])
    data = "\n".join([each.text for each in document.select("script[type*='ld+json']")])

    _parse_fallbacks(document)
    if (body := document.select_one("body")) is not None:
        walk = Walk(body, strip_stuffing(document, body))
        parsed.blocks, parsed.regions = walk.blocks, walk.regions
        parsed.fragments, parsed.unquotable = walk.fragments(), walk.unquotable
        parsed.row_continuations = walk.row_continuations
        finder.add_anchors(walk.anchors, len(walk.blocks))
    parsed.breadcrumb = breadcrumb(document, parsed.blocks, meta)
    for name, style in (("description", Style.DESCRIPTION), ("keywords", Style.KEYWORDS)):
        if text := one_line(meta.get(name, ""), _META_CHARS):
            parsed.blocks.append(TextBlock(text, style))

    finder.add_embedded(document)
    finder.add_scripted(code)
    parsed.links = finder.links
    parsed.canonical = directives.canonical(document, finder)
    directives.follow_forwarding(parsed, document, finder, code)
    if parsed.refresh == normalise(url):
        parsed.refresh = None

    declared = document.root.attr("lang") if document.root is not None else None
    parsed.language = language_of(parsed.title, parsed.blocks, declared or "")
    is_thread = _is_thread(url, meta, data)
    samples = cache(lambda: "\n".join([each.text for each in document.select(_CODE)]))
    parsed.published = published(url, parsed.blocks, meta, data, is_thread, samples)
    if is_thread:
        parsed.genre = Genre.THREAD
    elif parsed.published or meta.get("og:type") == "article":
        parsed.genre = Genre.ARTICLE
    if parsed.refresh is None:
        add_pictures(parsed, document, finder)
        parsed.problem = page_problem(parsed, document)
    return parsed


def _is_thread(url: str, meta: dict[str, str], data: str) -> bool:
    software = _FORUM_SOFTWARE.search(meta.get("generator", "").lower())
    return bool(software or _THREAD_URL.search(url) or _THREAD_TYPE.search(data))


def _parse_fallbacks(document: Document) -> None:
    """Parse what stands in for scripts and frames, which the parser leaves as text.

    Its links count. Its text counts only when it is the whole page, and not a plea for scripts.
    """
    for fallback in document.select("noscript") + document.select("noframes"):
        markup, tag = fallback.text, fallback.tag
        if "href" in markup or "<p" in markup:
            fallback.tag = "div"
            fallback.set_inner_html(markup)
            paragraphs = len(fallback.select("p")) if len(fallback.text) > _FALLBACK_CHARS else 0
            if paragraphs < 3 or paragraphs * 3 < len(document.select("p")) * 2:
                fallback.tag = tag


def _base(document: Document, url: str, encoding: str) -> str:
    tag = document.select_one("base[href]")
    return url if tag is None else resolve(url, tag.attr("href") or "", encoding) or url


def _meta(document: Document, parsed: ParsedDocument) -> dict[str, str]:
    """Return the first value of each meta name, and apply the robots rules among them."""
    meta: dict[str, str] = {}
    for tag in document.select("meta"):
        name = (tag.attr("name") or tag.attr("property") or tag.attr("itemprop") or "").lower()
        content = tag.attr("content") or ""
        if name.strip() in ("robots", directives.AGENT):
            directives.obey_robots(parsed, content)
        elif (name or tag.attr("http-equiv") or "").strip().lower() in ("x-robots-tag", "robots"):
            directives.obey_robots_headers(parsed, content)
        elif content:
            meta.setdefault(name, content)
    times = [each for each in document.select("time") if each.attr("datetime")]
    if len(times) > 1:
        times = [each for each in times if each.matches(_PUBLICATION_TIME)]
    if len(times) == 1:
        meta.setdefault("datepublished", times[0].attr("datetime") or "")
    return meta
