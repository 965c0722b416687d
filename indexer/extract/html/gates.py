"""Pages whose text is missing, or is a gate's and not their own."""

import re
from operator import itemgetter

from turbohtml import Document, Element

from indexer.base.reasons import Reason
from indexer.extract.model.block_writer import linked_chars
from indexer.extract.model.document import LinkKind, ParsedDocument, Style, TextBlock

_GATE_BYTES = 300  # of text outside links: a gate says one thing, a notice about gates says more
_REFUSAL_BYTES = 200
_FORM_LINKS = 10
_SAMPLE_CHARS = 2000
_SHOWN_KINDS = LinkKind.FRAME, LinkKind.EMBED, LinkKind.PICTURE

_REFUSAL = re.compile(
    r"[仅只僅](?:允[许許]|限|能|供|对)于?.{0,4}(?:校[内內园園]|[内內][网網部]).{0,10}(?:访问|訪問|浏览|查看)"
    r"|[您你].{0,12}(?:无权|無權|没有权限|沒有權限|并非校内|不在.{0,8}(?:范围|範圍))"
    r"|^\W*(?:(?:无权|無權|没有权限|禁止|拒绝|拒絕)(?:访问|訪問|查看)|访问(?:被拒绝|受限)|权限不足)"
    r"(?:[该此本]\w{2})?\W*$"
    r"|^\W*(?:403\W*)?(?:access (?:is )?denied|forbidden)\W*$"
    r"|you (?:do not|don't) have permission to (?:access|view)",
    re.IGNORECASE | re.MULTILINE,
)
_CONDITION = re.compile(r"(?:如果|假如|[如若](?=[您你提显遇])|\b(?:[Ii]f|[Ww]hen)\b)[^，。,.\n]*")
_ASKS_LOGIN = re.compile(
    r"^\W*(?:[请請]先?登[录錄陆入](?:[后後].{0,8})?|.{0,8}登[录錄陆入][后後]才?[能可]以?(?:查看|访问|浏览|阅读).{0,6}"
    r"|(?:please|you must) (?:log|sign) ?in(?: to (?:continue|view|access).{0,20})?)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_ASKS_CAPTCHA = re.compile(
    r"[输輸]入.{0,6}[验驗][证證][码碼]|完成.{0,4}[验驗][证證]|人机验证|拖动.{0,4}滑块"
    r"|(?:enter|complete|solve) the captcha|verify (?:that )?you are (?:a )?human",
    re.IGNORECASE,
)
_CAPTCHA_FIELD = (
    "input[name*=captcha i], input[name*=code i], input[id*=code i], img[src*=captcha i],"
    "img[src*=code i], [class*=captcha i], [id*=captcha i]"
)
_FORM_WORDS = re.compile(
    r"登[录錄陆入]|密[码碼]|[账帐帳][号號户]|[认認验驗][证證]|浏览器|版[权權]|©"
    r"|log ?in|sign ?in|password|captcha|human|copyright",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\w[。！？，]|[a-z][.!?](?:\s|$)|[\u4e00-\u9fff]{14}")
_NOTICE_TITLE = re.compile(r"通知|公告|说明|指南|须知")
_PLACEHOLDER = re.compile(
    r"\W*(?:(?:页面|数据)?(?:正在)?(?:加载|載入)中?\W*(?:请稍[候后等])?|loading|\{\{.*\}\})\W*",
    re.IGNORECASE,
)
# What UTF-8 and GBK Chinese turn into when read as Latin-1, and UTF-8 when read as GBK.
_STRAY = "[\xa1-\xff\u0152-\u0192\u02c6\u02dc\u2018-\u2122\ufffd]"
_MOJIBAKE = re.compile(f"{_STRAY}(?:(?<=\ufffd)|{_STRAY}{{3,}})")  # a set is quick to scan for
_UTF8_AS_GBK = re.compile("[锛銆鐨涓鍦鏄浜鎴鍙闂绔璁鐢鏂瀛鍏閫鏈浠鍚鍒鎵锟\ue000-\uf8ff]")


def is_garbled(blocks: list[TextBlock], encoding: str) -> bool:
    sample = "".join(map(itemgetter(0), blocks[:100]))[:_SAMPLE_CHARS]
    foreign = len(sample) - len(sample.encode("ascii", "ignore"))
    if foreign * 12 < len(sample):
        return False
    wrong = sum(
        len(run) for run in _MOJIBAKE.findall(sample) if run == "\ufffd" or len(set(run)) > 2
    )
    if encoding.startswith(("gb", "big5")):
        wrong += 2 * len(_UTF8_AS_GBK.findall(sample))
    return wrong >= 6 and wrong * 4 > foreign and wrong * 12 > len(sample)


def page_problem(parsed: ParsedDocument, document: Document) -> Reason | None:
    lines: list[str] = []  # the visible text, but for blocks that are only a link
    size = links = 0
    for text, style, _, anchors in parsed.blocks:
        if anchors and linked_chars(anchors) * 5 > len(text) * 4:
            links += 1
        elif style <= Style.H3:
            lines.append(text)
            size += len(text.encode())
        if size > _GATE_BYTES:
            return None
    if gate := _gate(parsed.title, lines, links, document):
        return gate
    shows_something = (
        links
        or any(block.style == Style.ALT for block in parsed.blocks)
        or any(link.kind in _SHOWN_KINDS for link in parsed.links)
        or parsed.pictures
        or not all(map(_PLACEHOLDER.fullmatch, lines))
    )
    if not shows_something and document.select_one("script") is not None:
        return Reason.SCRIPT_SHELL
    return None if parsed.blocks or parsed.title else Reason.NO_TEXT


def _is_shown(element: Element) -> bool:
    return element.closest("[hidden], [style*='display: none'], [style*='display:none']") is None


def _gate(title: str, lines: list[str], links: int, document: Document) -> Reason | None:
    """Say what a short page demands, if that is all that it has to say."""
    said = "\n".join(lines)
    # A notice with a login box in its margin has a sentence that is not about logging in.
    has_own_text = bool(_NOTICE_TITLE.search(title)) and title in lines
    has_own_text |= any(_SENTENCE.search(line) and not _FORM_WORDS.search(line) for line in lines)
    if any(map(_is_shown, document.select("input[type=password i]"))):
        if not has_own_text and (links <= _FORM_LINKS or _FORM_WORDS.search(title)):
            return Reason.LOGIN
    elif not has_own_text and _ASKS_CAPTCHA.search(said) and document.select(_CAPTCHA_FIELD):
        return Reason.CAPTCHA
    if len(said.encode()) <= _REFUSAL_BYTES and not _NOTICE_TITLE.search(title):
        if _REFUSAL.search(_CONDITION.sub("", said)):
            return Reason.RESTRICTED
        if not has_own_text and links <= _FORM_LINKS and _ASKS_LOGIN.search(said):
            return Reason.LOGIN
    return None
