"""A title worth showing, for pages and documents whose own is missing or says nothing."""

import re
from collections.abc import Sequence
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote_to_bytes

from w3lib.encoding import html_to_unicode

from indexer.base.reasons import Reason
from indexer.base.urls import host_of, readable
from indexer.extract.model.document import Label, ParsedDocument, RawPage, Style, TextBlock
from indexer.extract.model.text import one_line

_LINE_CHARS = 80
_OPENING_CHARS = 600
_TITLE_BYTES = 10  # four Chinese characters, or two English words
_GBK_READ_AS_UTF8 = re.compile("[\0-\u024f]*[\u0250-\u07ff][\0-\u07ff]*")
_NO_LETTERS = re.compile(r"[\W_]+")
_NO_HEADLINE = ("zip", "7z", "rar")  # their headings are the names of their files
_EXTENSION = re.compile(r"\.[a-z0-9]{2,5}$", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(?:untitled(?: document| page)?|document|new page|index|default|title|unknown|unspecified"
    r"|anonymous|slide|sheet|book|presentation|powerpoint presentation|microsoft \w+ - .*"
    r"|download(?: file| pdf)?|(?:click )?here|(?:read )?more|link|file|attachment|pdf|docx?|xlsx?"
    r"|无标题(?:文档|页)?|未命名|新建.{0,24}(?:文档|工作表|演示文稿)"
    r"|(?:powerpoint )?演示文稿|幻灯片|工作簿|文档|标题"
    r"|(?:请?点击|点此|立即)?(?:这里|此处)?(?:下载|查看|预览)?(?:附件|文件|全文|详情|更多)?(?:下载)?"
    r"|附[件表录][一二三四五六七八九十]*|摘\s*要|目\s*录|abstract|contents|<[0-9a-f]{8,}>?"
    r"|[0-9a-f_-]{12,}|(?=[a-f_-]*\d)[0-9a-f_-]{8,}|[a-z]{1,2}\d{8,})[\W\d_]*",
    re.IGNORECASE,
)


def is_worth_showing(title: str) -> bool:
    return not _SAYS_NOTHING.fullmatch(_EXTENSION.sub("", title).lstrip("[【(（《"))


def file_name(body: RawPage) -> str:
    """Return the name that the server gave the file, or else the last part of its URL."""
    path = body.url.partition("?")[0].split("/")[3:]
    return _given_name(body) or one_line(_unescaped(next(filter(None, reversed(path)), "")))


def give_title(body: RawPage, parsed: ParsedDocument) -> None:
    """Choose among a document's own title, its first heading, the link's text and the file name."""
    is_page = parsed.file_type == "html"
    is_legible = parsed.problem not in (Reason.GARBLED, Reason.CAPTCHA)
    own = parsed.title if is_legible else ""
    if is_page and is_worth_showing(own):
        return
    blocks = parsed.blocks if is_legible else []
    heading = _heading(parsed, None) if blocks and parsed.file_type not in _NO_HEADLINE else ""
    line = opening_line(blocks)
    anchor, name = one_line(body.anchor), file_name(body)
    if is_page:
        names, guesses = [heading, anchor], [own and line]
    else:
        names = [
            _given_name(body),
            own if _is_borne_out(own, blocks) else "",
            anchor,
            heading,
            name,
        ]
        guesses = [line, own]
    best = next(filter(is_worth_showing, names), "")
    parsed.is_untitled = not best
    best = best or next(filter(is_worth_showing, guesses), "")
    parsed.title = best or (is_page and own) or name or readable(host_of(body.url))


def opening_line(blocks: Sequence[TextBlock]) -> str:
    """Return the first line that could be a title, which 附件1 could not."""
    texts = (block.text for block in blocks[:5] if block.style == Style.BODY)
    lines = (one_line(line, _LINE_CHARS) for text in texts for line in text.split("\n", 5)[:5])
    return next(filter(is_worth_showing, lines), "")


def _is_borne_out(title: str, blocks: Sequence[TextBlock]) -> bool:
    """Whether a file's text opens with the title in its properties, which nobody sees to mend."""
    letters = _NO_LETTERS.sub("", title).casefold()
    opening = "".join(block.text[:_OPENING_CHARS] for block in blocks[:20])[:_OPENING_CHARS]
    return (
        len(letters.encode()) >= _TITLE_BYTES and letters in _NO_LETTERS.sub("", opening).casefold()
    )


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
    return one_line(re.split(r"[/\\]", _unescaped(_without_encoded_words(name)))[-1])


def _without_encoded_words(name: str) -> str:
    """Turn RFC 2047's =?GBK?B?…?=, which Java servers send, into bytes, one to a character."""
    try:
        parts = [part for part, _ in decode_header(name)]
    except HeaderParseError:
        return name
    return "".join(part if isinstance(part, str) else part.decode("latin-1") for part in parts)


def _unescaped(name: str) -> str:
    """Decode a name sent as escapes or raw bytes."""
    if name.isascii() and "%" not in name:
        return name
    try:
        return decode_name(unquote_to_bytes(name.encode("latin-1")))
    except UnicodeEncodeError:
        return name


def decode_name(name: bytes) -> str:
    """Decode a file's name or a list of words, which Chinese systems write in UTF-8 or GBK."""
    if _GBK_READ_AS_UTF8.fullmatch(name.decode(errors="replace")):  # as 通知 can be
        with suppress(UnicodeDecodeError):
            return name.decode("gb2312")
    # A name is too short to guess from alone; the domain tells the detector what is likely.
    return html_to_unicode(None, name, url="http://example.cn/")[1]
