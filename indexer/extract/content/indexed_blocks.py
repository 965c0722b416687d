"""A labelled page's blocks as the index takes them: in their fields, and flagged."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple
from urllib.parse import quote

from indexer.analysis.fields import (
    ASIDE,
    CONTINUES_ROW,
    HAS_FRAGMENT,
    NAMES_SITE,
    REPEATS_TITLE,
    SHOWN,
    STARTS_PASSAGE,
    Field,
    FieldText,
)
from indexer.extract.model.block_writer import linked_chars
from indexer.extract.model.document import Label, ParsedDocument, Span, Style

_CLAUSE = re.compile(r"第[一二三四五六七八九十百千零〇\d]+条|(?:Article|Section|§) ?\d")
_NUMBERED = re.compile(
    r"(?:第[一二三四五六七八九十百\d]+[章节编部]|[一二三四五六七八九十]+、)[^。；，;,]{1,30}"
)
_NEIGHBOUR = re.compile(
    r"\W{0,3}(?:[上下前后後]一[条條篇则則]|(?:previous|next)(?: post| article)? ?:)", re.IGNORECASE
)
_LONGEST_HEADING = 40
_LETTER = re.compile(r"[^\W\d年月日]")
_LABEL_LETTERS = 4  # as in 附件 or 上一篇
_DATE_CHARACTERS = 10
_NEIGHBOUR_LABELS = 32  # characters: both labels, and perhaps a date after each link
_LONGEST_FRAGMENT = 100
_BODY, _H1, _H2, _H3 = int(Field.BODY), int(Field.H1), int(Field.H2), int(Field.H3)


class IndexedBlocks(NamedTuple):
    blocks: list[FieldText]  # the title, the content that may be shown, and then the rest
    flags: bytes  # one for each block
    text: str  # the content that may be shown, a block to a line
    fragments: str  # one for each block with HAS_FRAGMENT, escaped, each followed by a newline


def _is_only_links(text: str, anchors: tuple[Span, ...]) -> bool:
    """Tell whether a line has nothing beside its links but a date or a short label."""
    unlinked = len(text) - linked_chars(anchors)
    if not unlinked or unlinked > len(text) // 2 + _DATE_CHARACTERS:
        return not unlinked
    edges = [0, *chain.from_iterable(anchors), len(text)]
    beside = "".join([text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
    return len(_LETTER.findall(beside)) <= min(_LABEL_LETTERS, (len(text) - unlinked) // 2)


def _leads_to_neighbours(text: str, anchors: tuple[Span, ...]) -> bool:
    return bool(_NEIGHBOUR.match(text)) and len(text) - linked_chars(anchors) <= _NEIGHBOUR_LABELS


def indexed_blocks(
    parsed: ParsedDocument, labels: Sequence[Label], title: str, site_name: str
) -> IndexedBlocks:
    """Boilerplate is left out, and so are the links to the previous and the next article."""
    shown: list[FieldText] = [(title, int(Field.TITLE), (), ())]
    others: list[FieldText] = [(site_name, int(Field.DOUBTFUL), (), ())] if site_name else []
    flags, other_flags = [SHOWN], [ASIDE | NAMES_SITE] * len(others)
    fragments, names = dict(parsed.fragments), []
    in_rows, unquotable = set(parsed.row_continuations), set(parsed.unquotable)
    boilerplate, doubtful, last_visible = Label.BOILERPLATE, Label.DOUBTFUL, Style.H3
    for number, (block, label) in enumerate(zip(parsed.blocks, labels, strict=True)):
        text, style, bold, anchors = block
        if label is boilerplate or (anchors and _leads_to_neighbours(text, anchors)):
            continue
        if label is doubtful:
            others.append((text, int(Field.DOUBTFUL), (), anchors))
            other_flags.append(ASIDE if 3 * linked_chars(anchors) > len(text) else 0)
            continue
        field, flag = int(style), 0
        if anchors and field != _H1 and _is_only_links(text, anchors):
            flag = ASIDE
        if style > last_visible or number in unquotable:
            others.append((text, field, bold, anchors))
            other_flags.append(flag)
            continue
        if number in in_rows:
            flag |= CONTINUES_ROW
        elif field == _BODY:
            if len(text) <= _LONGEST_HEADING and not flag and _NUMBERED.fullmatch(text):
                field = _H2 if text[0] == "第" else _H3  # a heading in all but its tag
            elif _CLAUSE.match(text):
                flag |= STARTS_PASSAGE
        if len(shown) < 4 and (text == title or (field != _BODY and text in title)):
            flag |= REPEATS_TITLE | STARTS_PASSAGE
        elif flags[-1] & REPEATS_TITLE:
            flag |= STARTS_PASSAGE
        if (name := fragments.get(number)) and len(name) <= _LONGEST_FRAGMENT:
            names.append(name if name.isascii() and name.isalnum() else quote(name, safe="=:/"))
            flag |= HAS_FRAGMENT | STARTS_PASSAGE * name.startswith("page=")
        shown.append((text, field, bold, anchors))
        flags.append(flag | SHOWN)
    text = "\n".join([block[0] for block in shown[1:]])
    return IndexedBlocks(shown + others, bytes(flags + other_flags), text, "\n".join([*names, ""]))
