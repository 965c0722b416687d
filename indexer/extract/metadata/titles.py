"""A title worth showing, for pages and documents whose own is missing or says nothing."""

import re
from collections.abc import Sequence
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote_to_bytes

from w3lib.encoding import html_to_unicode

from indexer.base.urls import host_of, readable
from indexer.extract.model.document import Label, ParsedDocument, RawPage, Style
from indexer.extract.model.text import one_line

_LINE_CHARS = 80
_EXTENSION = re.compile(r"\.[a-z0-9]{2,5}$", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(?:untitled(?: document| page)?|document|new page|index|default|title|unknown|unspecified"
    r"|anonymous|slide|sheet|book|presentation|powerpoint presentation|microsoft \w+ - .*"
    r"|download(?: file| pdf)?|(?:click )?here|(?:read )?more|link|file|attachment|pdf|docx?|xlsx?"
    r"|无标题(?:文档|页)?|未命名|新建.{0,24}(?:文档|工作表|演示文稿)"
    r"|(?:powerpoint )?演示文稿|幻灯片|工作簿|文档|标题"
    r"|(?:请?点击|点此|立即)?(?:这里|此处)?(?:下载|查看|预览)?(?:附件|文件|全文|详情|更多)?(?:下载)?"
    r"|[0-9a-f_-]{12,}|[a-z]{1,2}\d{8,})[\W\d_]*",
    re.IGNORECASE,
)


def is_worth_showing(title: str) -> bool:
    return not _SAYS_NOTHING.fullmatch(_EXTENSION.sub("", title).lstrip("[【(（《"))


def file_name(body: RawPage) -> str:
    """Return the name that the server gave the file, or else the last part of its address."""
    path = body.url.partition("?")[0].split("/")[3:]
    return _given_name(body) or one_line(_unescaped(next(filter(None, reversed(path)), "")))


def title_for(body: RawPage, parsed: ParsedDocument) -> str:
    """Choose among a reading's own title, its first heading, the link's text and the file name."""
    is_page = parsed.file_type == "html"
    if is_page and is_worth_showing(parsed.title):
        return parsed.title
    heading, anchor = _heading(parsed, None), one_line(body.anchor)
    opening = next((block.text for block in parsed.blocks if block.style == Style.BODY), "")
    line = one_line(opening.partition("\n")[0], _LINE_CHARS)
    name = file_name(body)
    if is_page:
        choices = [heading, anchor, parsed.title and line]
    else:
        choices = [_given_name(body), parsed.title, anchor, heading, name, line]
    best = next(filter(is_worth_showing, choices), "")
    return best or (is_page and parsed.title) or name or readable(host_of(body.url))


def best_title(parsed: ParsedDocument, labels: Sequence[Label], title_is_repeated: bool) -> str:
    """Return the page's own headline if its `<title>` is the whole site's, else that title."""
    if not title_is_repeated or not parsed.regions:
        return parsed.title
    if heading := _heading(parsed, labels):
        return heading
    # With no heading tags, the headline is a short first line of the content, or a bold one.
    lines = [
        block
        for block, label in zip(parsed.blocks, labels, strict=True)
        if label == Label.CONTENT and block.style == Style.BODY and not block.anchors
    ][:3]
    for block in sorted(lines, key=lambda block: not block.bold or block.bold[0][0] > 0):
        line = block.text.partition("\n")[0]
        if 4 <= len(line) <= _LINE_CHARS and not line.endswith(("。", ".", "：", ":")):
            return one_line(line)
    return parsed.title


def _heading(parsed: ParsedDocument, labels: Sequence[Label] | None) -> str:
    """Return the first of the largest headings; given labels, of those in the content."""
    headings = [
        block
        for index, block in enumerate(parsed.blocks)
        if Style.H1 <= block.style <= Style.H3
        and (labels is None or labels[index] == Label.CONTENT)
        and block.text != parsed.title
    ]
    return one_line(min(headings, key=lambda block: block.style).text) if headings else ""


def _given_name(body: RawPage) -> str:
    if not body.disposition:
        return ""
    header = Message()
    header["Content-Disposition"] = body.disposition.partition("\n")[0][:2000]
    # RFC 6266: filename* wins over filename. Only it is parsed to (charset, language, value).
    names = [
        value for key, value in header.get_params([], "Content-Disposition") if key == "filename"
    ]
    name = collapse_rfc2231_value(max(names, key=lambda name: isinstance(name, tuple), default=""))
    return one_line(re.split(r"[/\\]", _unescaped(name))[-1])


def _unescaped(name: str) -> str:
    """Decode a name sent as escapes or raw bytes, which Chinese servers give in UTF-8 or GBK."""
    if name.isascii() and "%" not in name:
        return name
    try:
        data = unquote_to_bytes(name.encode("latin-1"))
    except UnicodeEncodeError:
        return name
    # A name is too short to guess from alone; the domain tells the detector what is likely.
    return html_to_unicode(None, data, url="http://example.cn/")[1]
