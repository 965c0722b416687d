"""A page's text without the parts that change by themselves, to compare pages by."""

import re

from indexer.extract.model.packed import PackedDocument

_CLOCK = re.compile(r":\d\d:\d\d(?:\.\d+)?")
# 访问量, 浏览次数, 点击, 阅读: by the second character alone, which is far quicker to scan for.
_COUNTER = re.compile(r"[问問览覽击擊读讀](?<=[访訪浏瀏点點阅閱].)[量次数數人：:\s]{1,5}\d+")
_NUMBER = re.compile(r"[-\d](?<![A-Za-z\d].)\d*")
_DATE_WORD = re.compile(
    r"[期周週一二三四五六七八九十JFMASONDTW]"  # a first character, which is quick to scan for
    r"(?:(?<=[期周週])[一二三四五六日天]|(?<=[一二三四五六七八九十])[一二]?月|(?<!\w.)[a-z]{2}"
    r"(?<=Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*)"
)
_SAMPLE_CHARS = 4000


def whole_text(parsed: PackedDocument) -> str:
    lines = parsed.lines().decode()
    return f"{parsed.title}\n{lines}" if lines else parsed.title


def steady_text(parsed: PackedDocument) -> str:
    """Return the text without clocks and visit counters."""
    return _COUNTER.sub("", _CLOCK.sub("", whole_text(parsed)))


def without_numbers(text: str) -> str:
    """Return a text's wording alone. Of a long text, the start and the middle stand for all."""
    if len(text) > 3 * _SAMPLE_CHARS:
        middle = text.find("\n", len(text) // 2)
        text = text[:_SAMPLE_CHARS] + text[middle : middle + _SAMPLE_CHARS]
    return "".join(_DATE_WORD.sub("", _NUMBER.sub("", text)).split())
