"""What an element's tag, role, class and id say of the text inside it, as bits."""

import re
from functools import reduce
from operator import or_

from indexer.extract.model.memo import Memo

FURNITURE = 1  # navigation, footer, advertisement: the same on every page
WIDGET = 2  # related links, sharing, sign-up boxes
COMMENTS = 4
MAIN = 8
ARTICLE = 16  # named as the body of an article
HIDDEN = 32  # not shown, and not a closed tab
PANEL = 64  # a tab, accordion or slide, which a click would show
HEADER = 128  # of the site or of the article: the name does not say which
PARAGRAPH = 256
LIST = 512
TABLE = 1024
CODE = 2048
ASIDE = 4096  # a side column, a boxed note, a byline, a caption: its place tells which
LANDMARK = 8192  # furniture by its tag, which is surer than a name
CELL = 16_384
BOXED = 32_768  # a paragraph that is alone in its element
TEMPLATE = 65_536  # stands all over the site; set by labelling, not by markup

FOREIGN = FURNITURE | WIDGET | COMMENTS | HIDDEN | TEMPLATE  # not content, wherever it stands
NOISE = FOREIGN | ASIDE | HEADER

BY_TAG = {
    "nav": FURNITURE | LANDMARK,
    "footer": FURNITURE | LANDMARK,
    "aside": ASIDE,
    "dialog": WIDGET,
    "button": WIDGET,
    "select": WIDGET,
    "header": HEADER,
    "main": MAIN,
    "article": MAIN,
    "p": PARAGRAPH,
    "ul": LIST,
    "ol": LIST,
    "dl": LIST,
    "table": TABLE,
    "td": CELL,
    "pre": CODE,
    "figcaption": ASIDE,
    "details": PANEL,
}

BY_ROLE = {
    "navigation": FURNITURE,
    "banner": FURNITURE,
    "contentinfo": FURNITURE,
    "menu": FURNITURE,
    "menubar": FURNITURE,
    "search": FURNITURE,
    "complementary": ASIDE,
    "dialog": WIDGET,
    "main": MAIN,
    "tabpanel": PANEL,
}

# Each pattern is matched against whole words of a name: "site-nav", "siteNav" and "site_nav2"
# all hold the word "nav".
_BY_WORD = [
    (
        FURNITURE,
        r"\w*nav(?:bar|box|s|i|igation)?|\w*menus?|\w*footer\w*|foot|(?:bread)?crumbs?|breadcrumb\w+"
        r"|copyright|topbar|toolbar|masthead|logo|ads?|adv|advert\w*|adsbygoogle|cookies?|consent"
        r"|daohang|banquan|friendlinks?|skip",
    ),
    (
        WIDGET,
        r"relate\w*|recommend\w*|recom|popular|trending|hot|\w*share\w*"
        r"|sharing|social|newsletter|subscri\w+|signup|promo|sponsor\w*|modal|popup|dialog|login"
        r"|tags|pager|pagination|prev|next|qrcode|ewm|tuijian|xiangguan"
        r"|disclaimer|signature|tooltip|sr|visuallyhidden|visually",
    ),
    (COMMENTS, r"comments?|commentlist|disqus|respond|pinglun|cmt"),
    (HEADER, r"header|head"),
    (ASIDE, r"side|\w*sidebar\w*|aside|byline|author|bio|meta|\w*caption|credits?"),
    (MAIN, r"main|maincontent"),
    (
        PANEL,
        r"tab(?!le)\w*|panes?|panel|accordion|collaps\w+|slides?|faq|answer|toggle|fold|spoiler",
    ),
]
# Two words in a row name an article's body: "post-content".
_KIND, _PART = 1 << 20, 1 << 21
_KINDS = "article|post|entry|news|story|blog|art|detail|message|answer|rich|media|markdown|trs|vsb"
_PARTS = "body|content|text|txt|cont?|message|editor"
_BY_WORD += [
    (ARTICLE, rf"(?:{_KINDS})(?:{_PARTS})|zoom"),
    (_KIND | _PART, "message"),
    (_KIND, _KINDS),
    (_PART, _PARTS),
]
_ANY_WORD = re.compile("|".join(f"({words})" for _, words in _BY_WORD))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HASH = re.compile(r"\d[a-zA-Z]|^[a-f]+\d\d")  # whose letters spell words by chance
# Names that tell a state or a topic, not what the element is: "has-sidebar", "tag-social".
_INCIDENTAL = re.compile(r"(?:^|[-_])(?:has|no|with|without|not)[-_]|^(?:tag|category|is)-|[:\[]")
_NAME_CHARS = 400


def _of_names(names: str) -> int:
    if " " not in names and names.isprintable():
        return _of_name(names[:_NAME_CHARS])
    marks = 0
    for name in names[:_NAME_CHARS].split():
        marks |= _by_name[name]
    return marks


def _of_name(name: str) -> int:
    marks = 0
    for piece in name.replace("_", "-").split("-"):
        if more := _by_piece[piece]:
            marks |= more | ARTICLE if marks & _KIND and more & _PART else more
    marks &= _KIND - 1
    if name == "content":  # as one word of several it says nothing: "footer-content"
        return MAIN
    if not marks or _INCIDENTAL.search(name):
        return 0
    return marks & ~ARTICLE if marks & (FOREIGN | ASIDE) else marks


def _of_piece(piece: str) -> int:
    if piece.isalpha() and piece.islower():
        found = _ANY_WORD.fullmatch(piece)
        return _BY_WORD[found.lastindex - 1][0] if found and found.lastindex else 0
    if piece.isdigit() or not piece.isascii() or _HASH.search(piece):
        return 0
    marks = reduce(or_, [_by_piece[word.lower()] for word in _WORD.findall(piece)], 0)
    return marks | ARTICLE if marks & _KIND and marks & _PART else marks


_by_piece: Memo[int] = Memo(_of_piece, 16_384)
_by_name = Memo(_of_name, 16_384)
named = Memo(_of_names, 16_384)
"""The marks that a class or id attribute gives."""
