"""A labelled page's blocks as the index takes them: in their fields, and flagged."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from indexer.analysis.fields import (
    ASIDE,
    CONTINUES_ROW,
    HAS_FRAGMENT,
    REPEATS_TITLE,
    SHOWN,
    STARTS_PASSAGE,
    Field,
    FieldText,
)
from indexer.extract.model.block_writer import linked_chars
from indexer.extract.model.document import Label, ParsedDocument, Style

_CLAUSE = re.compile(r"第[一二三四五六七八九十百千零〇\d]+条|(?:Article|Section|§) ?\d")
_NUMBERED = re.compile(
    r"(?:第[一二三四五六七八九十百\d]+[章节编部]|[一二三四五六七八九十]+、)[^。；，;,]{1,30}"
)
_LONGEST_HEADING = 40
_BESIDE_A_LINK = 24  # characters, such as a date or 上一篇, on a line that is only a link
_LONGEST_FRAGMENT = 100
_BODY, _H1, _H2, _H3 = int(Field.BODY), int(Field.H1), int(Field.H2), int(Field.H3)


class IndexedBlocks(NamedTuple):
    blocks: list[FieldText]  # the title, the content that may be shown, and then the rest
    flags: bytes  # one for each block
    text: str  # the content that may be shown, a block to a line
    fragments: str  # one for each block with HAS_FRAGMENT, escaped, each followed by a newline


def indexed_blocks(
    parsed: ParsedDocument, labels: Sequence[Label], title: str, site_name: str
) -> IndexedBlocks:
    """Boilerplate is left out."""
    shown: list[FieldText] = [(title, int(Field.TITLE), (), ())]
    others: list[FieldText] = [(site_name, int(Field.DOUBTFUL), (), ())] if site_name else []
    flags, other_flags = [SHOWN], [ASIDE] * len(others)
    fragments, names = dict(parsed.fragments), []
    in_rows, unquotable = set(parsed.row_continuations), set(parsed.unquotable)
    content, doubtful, last_visible = Label.CONTENT, Label.DOUBTFUL, Style.H3
    for number, (block, label) in enumerate(zip(parsed.blocks, labels, strict=True)):
        text, style, bold, anchors = block
        if label is doubtful:
            others.append((text, int(Field.DOUBTFUL), (), anchors))
            other_flags.append(ASIDE if anchors else 0)
        if label is not content:
            continue
        field, flag = int(style), 0
        if anchors and field != _H1:
            unlinked = len(text) - linked_chars(anchors)
            flag = ASIDE * (unlinked <= min(len(text) // 2, _BESIDE_A_LINK))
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
