"""Telling what a query is about from how it asks: question words, and wishes about time."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from indexer.analysis.numerals import digits_of
from indexer.search.query.ast import Query, Wanted, is_han

_YEARS_AHEAD = {"前年": -2, "去年": -1, "上一年": -1, "明年": 1, "last year": -1, "next year": 1}
_QUESTION = (
    "(?:怎么|怎样|如何|咋)(?:办|做|弄|搞|整|用|样|回事)?|为(?:什么|啥|何)|[什甚]么(?:时候|时间|意思|地方|样的?)?"
    "|何时|[啥谁]|在?哪(?:里|儿|些|个|天|种)?|多(?:少钱?|久|长时间)|几[号点天个本门次岁年楼分周科项]|有没有|是不是|能不能"
    "|可不可以|要不要|会不会|[是能可]否|请问|想(?:问|知道)(?:一?下)?|[吗呢]"
    "|^(?:我们?(?:想要?|需?要)|想要)"
    r"|\b(?:what|when|where|which|who|whom|whose|why|how(?: (?:much|many|long|often))?)\b"
)
_TIME = (
    "[今去明前]年度?|上一年|本(?:年度|学年|学期)|这(?:个?学期|学年)|最新版?|最近|现行|目前"
    r"|\b(?:(?:this|last|next) year|latest|newest)\b"
)
_FRONT = r"官方网站|官网|(?<=..)网[站址]$|首页|主页|\b(?:official (?:web)?site|home ?page)\b"
ASKING = re.compile(f"(?P<question>{_QUESTION})|(?P<time>{_TIME})|{_FRONT}")
"""A query in which this finds nothing is all content."""

_FILLERS = frozenset(
    """我 我们 你 你们 他 她 他们 可以 需要 应该 应当 能够 是否 必须 一下 现在 还是 还有
    已经 一般 到底
    am could did get had if me should shall we will would you your any about into its so than then
    them they""".split()  # noqa: SIM905
)
"""In a question, these say nothing of its subject."""
ASPECTS = frozenset(
    """流程 步骤 手续 程序 方法 方式 条件 要求 资格 标准 规定 政策 材料 时间 日期 地点 位置
    下载 入口 网址 链接 查询 办理 指南 攻略 介绍 简介 情况 信息 详情 教授 老师""".split()  # noqa: SIM905
)
"""These name what is wanted of a subject, and its page may put that in other words or in none."""
_YEAR = re.compile(r"(?:(?:19|20)\d\d|[一二][九〇零][〇零一二三四五六七八九]{2})(?![\d.])")


def named_year(wanted: Sequence[Wanted]) -> int | None:
    found = next(filter(None, (_YEAR.match(word.text) for word in wanted)), None)
    return int(digits_of(found[0]) or 0) if found else None


def read_intent(query: Query, every: Sequence[Wanted], typed: str) -> None:
    """Leave only content words required. `every` has the stop words too, and `typed` is folded.

    Words that stop being required become hints, which a passage is better for.
    """
    query.year = named_year(query.wanted)
    if query.wanted is every or not ASKING.search(typed):  # as in `the who`, which has no other
        return
    texts = [
        (one.text if is_han(one.text) else f" {one.text} ") if one.is_word else "|" for one in every
    ]
    text, starts, ends = "", [], []
    for piece in texts:
        text += piece.lstrip() if text.endswith(" ") else piece
        ends.append(len(text.rstrip()))
        starts.append(ends[-1] - len(piece.strip()))
    asking: set[int] = set()
    is_question, year = False, query.year
    for found in ASKING.finditer(text):
        inside = [
            n for n in range(len(every)) if found.start() <= starts[n] and ends[n] <= found.end()
        ]
        if inside and starts[inside[0]] == found.start():
            asking.update(inside)
            is_question |= found["question"] is not None
            if found["time"] and not year and ("年" in found[0] or "year" in found[0]):
                year = datetime.now(UTC).year + _YEARS_AHEAD.get(found[0].removesuffix("度"), 0)
    dropped = {every[n].offset for n in asking}
    if is_question:
        dropped |= {one.offset for one in every if one.is_word and one.text in _FILLERS}
    content = [one for one in query.wanted if one.offset not in dropped]
    # In a question, a lone character is most often a verb that the answer words otherwise.
    firm = [one for one in content if not (is_question and _is_lone_character(one))] or content
    if firm:
        query.hints += [one for one in content if one not in firm]
        query.wanted, query.year = firm, year


def _is_lone_character(word: Wanted) -> bool:
    return word.is_word and len(word.text) == 1 and is_han(word.text)
