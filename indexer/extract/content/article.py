"""Finds the one run of prose that a page is about, if it has one."""

import re
from itertools import accumulate

from indexer.extract.content.features import SENTENCE_BYTES, Outline
from indexer.extract.model.document import DOCUMENT_EXTENSIONS, Genre, Region
from indexer.extract.model.hints import (
    ARTICLE,
    CODE,
    FOREIGN,
    FURNITURE,
    LIST,
    MAIN,
    NOISE,
    PARAGRAPH,
)

# What prose is worth in choosing the region, by where it stands.
_OUTSIDE_HEADLINES_ARTICLE = 0.25
_PER_LINK_PASSED = 0.85
_FARTHEST = 0.15

_LINK_COST = 0.5
_NARROWING_SHARE = 0.8  # of its parent's prose, which a region must hold to take its place
_LEAST_PROSE_BYTES = 60
_CARD_BLOCKS = 10  # lines such as a post and a room, between a name and the prose about its bearer
_ATTACHMENT_GAP = 4  # blocks

_CLOSING_LINE = re.compile(
    r"\W*(?:责任?编辑?|責任編輯|编辑[:：]|[上下]一[篇条页]|分享到|扫一扫|(?:免责|版权|特别)声明"
    r"|(?:相关|相關|推荐|推薦|延伸|热门|更多)(?:阅读|閱讀|新闻|文章|推荐|链接|报道|内容)"
    r"|(?:关键[字词]|标签|tags?)[:：]|(?:(?:网友)?评论|related|(?:\d+ )?comments?)\W*$"
    r"|(?:related|more|recommended|popular) (?:stories|articles|posts|from|news)"
    r"|share this|leave a (?:reply|comment))",
    re.IGNORECASE,
)
_BYLINE = re.compile(
    r"(?:来源|來源|作者|发布时间|发布日期|浏览|点击|阅读|字号|字体)\w{0,2}\s*[:：]"
    r"|^\W*20\d\d[-/.年]\d\d?[-/.月]\d.{0,6}\d:\d\d|20\d\d-\d\d?-\d\d? \d\d?:\d\d|^by ",
    re.IGNORECASE,
)
_FILE = re.compile(rf"附件|\.(?:{DOCUMENT_EXTENSIONS}|zip|rar)\b", re.IGNORECASE)


def find_article(outline: Outline) -> list[int]:
    """Return the article's blocks; none if the page is rather a list, a table or a mixture."""
    prose = [
        0 if marks & NOISE else size
        for size, marks in zip(outline.prose, outline.marks, strict=True)
    ]
    before = [0, *accumulate(prose)]
    boxes = [
        (a, b, marks)
        for a, b, marks in outline.regions
        if before[b] > before[a] and (marks & ARTICLE or not marks & PARAGRAPH)
    ]
    if not boxes or before[-1] < _LEAST_PROSE_BYTES:
        return _short_notice(outline)
    first, end = _widen(boxes, prose, *_choose(outline, boxes, _weigh(outline, prose)))
    headline = outline.headline
    if first <= headline < end and sum(prose[first:headline]) * 5 < sum(prose[first:end]):
        first = headline + 1
    size = sum(prose[first:end])
    if size < _LEAST_PROSE_BYTES:
        return _short_notice(outline)
    blocks = outline.within(first, end)
    if outline.genre == Genre.ARTICLE:
        # A footer's address can outweigh a notice of one line.
        is_unnamed = size < SENTENCE_BYTES and not any(outline.marks[i] & ARTICLE for i in blocks)
        if is_unnamed and (notice := _short_notice(outline)):
            return notice
        return _trim(outline, _before_closing_line(outline, blocks, size))
    if 0 <= headline < first <= headline + _CARD_BLOCKS:
        blocks = outline.quiet(headline + 1, first) + blocks
    blocks = _trim(outline, blocks)
    # With no word from the page that it is an article, the article must be most of it.
    sizes, linked = outline.sizes, outline.linked
    whole = sum([sizes[i] - 0.6 * linked[i] for i in outline.quiet(0, len(sizes))])
    own = sum([sizes[i] - 0.6 * linked[i] for i in blocks if not outline.marks[i] & NOISE])
    is_named = bool(blocks) and outline.marks[blocks[0]] & ARTICLE
    return blocks if own >= whole * (0.5 if is_named else 0.9) and end > headline else []


def attachments_after(outline: Outline, article: list[int]) -> list[int]:
    """Return the links to files that follow an article, which are set outside its body."""
    found: list[int] = []
    last = max(article)
    for index in range(last + 1, len(outline.texts)):
        if index > last + _ATTACHMENT_GAP or outline.marks[index] & FURNITURE:
            break
        is_link = outline.linked[index] and not outline.marks[index] & FOREIGN
        if is_link and _FILE.search(outline.texts[index]):
            found.append(last := index)
    return found


def _short_notice(outline: Outline) -> list[int]:
    """Return what is named as the body of a dated page that has next to no prose."""
    if outline.genre != Genre.ARTICLE or outline.headline < 0:
        return []
    after = outline.quiet(outline.headline + 1, len(outline.texts))
    return [index for index in after if outline.marks[index] & ARTICLE]


def is_byline(outline: Outline, index: int) -> bool:
    text = outline.blocks[index].text
    is_line = outline.sizes[index] < SENTENCE_BYTES and not text.endswith("。")
    return is_line and bool(_BYLINE.search(text))


def _weigh(outline: Outline, prose: list[int]) -> list[float]:
    """Discount prose that is far from the headline."""
    weights: list[float] = list(prose)
    headline = outline.headline
    if headline < 0:
        return weights
    weights[headline] = 0
    for first, end, marks in reversed(outline.regions):
        is_around = marks & (MAIN | ARTICLE) and first <= headline < end
        if is_around and sum(weights[headline:end]) > SENTENCE_BYTES:
            weights[end:] = [each * _OUTSIDE_HEADLINES_ARTICLE for each in weights[end:]]
            break
    nearness, seen = 1.0, 0.0
    for index in range(headline + 1, len(weights)):
        if weight := weights[index]:
            seen += weight
            weights[index] = weight * nearness
        elif seen > _LEAST_PROSE_BYTES and nearness > _FARTHEST and outline.is_link[index]:
            nearness *= _PER_LINK_PASSED
    return weights


def _choose(outline: Outline, boxes: list[Region], weights: list[float]) -> tuple[int, int]:
    """Return the region with most prose and fewest links, narrowed to where its prose lies."""
    values = [
        0 if marks & NOISE else weight - _LINK_COST * link
        for weight, link, marks in zip(weights, outline.linked, outline.marks, strict=True)
    ]
    value_before, weight_before = [0, *accumulate(values)], [0, *accumulate(weights)]
    _, _, first, end = max((value_before[b] - value_before[a], a - b, a, b) for a, b, _ in boxes)
    enough = (weight_before[end] - weight_before[first]) * _NARROWING_SHARE
    for a, b, marks in boxes:
        holds_it = first <= a and b <= end and weight_before[b] - weight_before[a] >= enough
        if holds_it and not marks & (LIST | CODE) and (b - a > 1 or marks & ARTICLE):
            first, end = a, b
    return first, end


def _widen(boxes: list[Region], prose: list[int], first: int, end: int) -> tuple[int, int]:
    """Take in an ancestor that has as much prose in paragraphs of its own."""
    loose = prose.copy()
    enough = 0.7 * sum(prose[first:end])
    for a, b, _ in reversed(boxes):
        if a <= first and end <= b and sum(loose[a:b]) > enough:
            first, end = a, b
        if b - a > 1:
            loose[a:b] = [0] * (b - a)
    return first, end


def _before_closing_line(outline: Outline, blocks: list[int], size: int) -> list[int]:
    """Cut where an editor's credit or "related" starts the matter that follows an article."""
    passed = 0
    for place, index in enumerate(blocks):
        is_late_line = passed > 0.7 * size and outline.sizes[index] < 3 * SENTENCE_BYTES
        if is_late_line and _CLOSING_LINE.match(outline.blocks[index].text):
            return blocks[:place]
        passed += outline.prose[index]
    return blocks


def _trim(outline: Outline, blocks: list[int]) -> list[int]:
    """Drop the links and bylines at either end. A notice's attachments are part of it."""

    def is_text(place: int) -> bool:
        index = blocks[place]
        if outline.is_link[index]:
            return "://" in outline.texts[index] or bool(_FILE.search(outline.texts[index]))
        return outline.sizes[index] > 0 and not is_byline(outline, index)

    places = range(len(blocks))
    first, last = (next(filter(is_text, order), 0) for order in (places, reversed(places)))
    # An image that opens or closes the article is part of it too.
    images = [i for i in blocks[:first] + blocks[last + 1 :] if not outline.sizes[i]]
    return blocks[first : last + 1] + images
