"""The lists that an operator edits: dictionary, stop words and synonyms."""

import re
from collections.abc import Iterator

from indexer.base.messages import Message

MAX_LINES = 200_000
MAX_WORD_LENGTH = 64

_CHINESE_STOP_WORDS = """
的 地 得 之 了 着 过 吗 呢 吧 啊 呀 哦 嘛 么 是 在 和 与 及 或 而 且 也 都 就 把 被 给 于 以 对 从
这 那 这个 那个 这些 那些 一个 其 以及 或者 而且 并且 但是 因为 所以 如果 虽然
什么 怎么 怎样 怎么样 如何 为什么 哪 哪些 哪个 哪里 请问
"""
_ENGLISH_STOP_WORDS = """
a an and are as at be been by can do does for from has have how i in is it my of on or that the
their there these this to was were what when where which who why with
"""
DEFAULT_STOP_WORDS = (_CHINESE_STOP_WORDS + _ENGLISH_STOP_WORDS).split()

_COMMA = re.compile(r"[,，、;；\t]")
_ARROW = re.compile("[=＝][>＞》]|→")
_COMMENT = re.compile(r'(?:^"?|\s)[#＃].*')
_ENTRY = re.compile(r"(?P<word>\S+)(?P<frequency> \d{1,10})?(?: (?P<tag>[a-z]+))?", re.ASCII)
_NOUN_OR_VERB = re.compile(r"n|n[grstz]|nrfg|nrt|v|v[dgn]|eng")
_OTHER_TAG = re.compile(r"[a-z]|a[dgn]|d[fg]|m[gq]|r[grz]|tg|u[dgjlvz]|zg")


def _numbered_lines(typed: str) -> Iterator[tuple[int, str]]:
    lines = typed.removeprefix("\ufeff").splitlines()
    if len(lines) > MAX_LINES:
        raise ValueError(Message("a list may have %(limit)s lines", limit=MAX_LINES))
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise ValueError(
                Message("line %(line)s: holds a NUL byte; save the file as UTF-8", line=number)
            )
        if line := _COMMENT.sub("", line).strip():
            yield number, line


def _checked(word: str, number: int) -> str:
    if len(word) > MAX_WORD_LENGTH:
        raise ValueError(
            Message(
                "line %(line)s: a word may have %(limit)s characters",
                line=number,
                limit=MAX_WORD_LENGTH,
            )
        )
    return word


def _fields(line: str) -> list[str]:
    return [word for field in _COMMA.split(line) if (word := field.strip().strip('"').strip())]


def _is_tag(word: str, tag: str) -> bool:
    """Tell one of jieba's parts of speech from a second word, as in `vitamin c`."""
    return bool(_NOUN_OR_VERB.fullmatch(tag) or (_OTHER_TAG.fullmatch(tag) and not word.isascii()))


def parse_dictionary(typed: str) -> list[str]:
    """Read jieba's format, `word [frequency] [tag]`, into lines of `word` or `word frequency`."""
    entries = {}
    for number, line in _numbered_lines(typed):
        if not (fields := " ".join(_fields(line)).split()):
            continue
        entry = _ENTRY.fullmatch(" ".join(fields))
        if not entry or (entry["tag"] and not entry["frequency"] and not _is_tag(*fields)):
            raise ValueError(
                Message(
                    "line %(line)s: expected `word [frequency] [tag]`, not “%(text)s”. A word has"
                    " no spaces; a phrase is found without an entry",
                    line=str(number),
                    text=line[:80],
                )
            )
        entries[_checked(entry["word"], number)] = entry["word"] + (entry["frequency"] or "")
    return list(entries.values())


def parse_stop_words(typed: str) -> list[str]:
    words = (
        _checked(word, number)
        for number, line in _numbered_lines(typed)
        for word in " ".join(_fields(line)).split()
    )
    return list(dict.fromkeys(words))


def parse_synonyms(typed: str) -> list[str]:
    """Read lines of `a, b, c`, `a, b => c, d` or `a =>`."""
    groups = []
    for number, line in _numbered_lines(typed):
        sides = [[_checked(word, number) for word in _fields(side)] for side in _ARROW.split(line)]
        if sides == [[]]:
            continue
        if len(sides) > 2 or len(sides[0]) + len(sides) < 3:
            raise ValueError(
                Message(
                    "line %(line)s: expected two or more words parted by commas, or `a => b`",
                    line=str(number),
                )
            )
        groups.append(" => ".join(map(", ".join, sides)).strip())
    return list(dict.fromkeys(groups))


def parse_queries(typed: str) -> list[str]:
    """Read a query to a line."""
    lines = (_checked(" ".join(line.split()), number) for number, line in _numbered_lines(typed))
    return list(dict.fromkeys(lines))
