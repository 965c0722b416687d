"""What an element's tag, role, class and id say of the text inside it, as bits."""

import re
from functools import lru_cache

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
        r"|sharing|social(?!embed)|newsletter|subscri\w+|signup|promo|sponsor\w*|modal|popup|dialog|login"
        r"|tags|pager|pagination|prev|next|qrcode|ewm|tuijian|xiangguan"
        r"|disclaimer|statement|signature|tooltip|rollover",
    ),
    (COMMENTS, r"comments?|commentlist|disqus|respond|pinglun|cmt"),
    (HEADER, r"header|head"),
    (ASIDE, r"side|\w*sidebar\w*|aside|byline|author|bio|meta|\w*caption|credits?"),
    (MAIN, r"main|maincontent"),
    (PANEL, r"tab\w*|panes?|panel|accordion|collaps\w+|slides?|faq|answer|toggle|fold|spoiler"),
]
_WORDS = [(mark, re.compile(rf"\b(?:{words})\b").search) for mark, words in _BY_WORD]
_ARTICLE = re.compile(
    r"\b(?:article|post|entry|news|story|blog|art|detail|message|answer|rich media) ?"
    r"(?:body|content|text|txt|cont?|message)\b|\b(?:trs editor|zoom|vsb content|markdown body|rich ?text)\b"
).search
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Names that tell a state or a topic, not what the element is: "has-sidebar", "tag-social".
_INCIDENTAL = re.compile(r"(?:^|[-_])(?:has|no|with|without|not)[-_]|^(?:tag|category|is)-|[:\[]")
_CACHED_NAME_CHARS = 400


def named(names: str) -> int:
    """Return the marks that a class or id attribute gives."""
    return _named(names[:_CACHED_NAME_CHARS])


@lru_cache(maxsize=8192)
def _named(names: str) -> int:
    marks = 0
    for name in names.split():
        marks |= _one_name(name)
    return marks


@lru_cache(maxsize=16_384)
def _one_name(name: str) -> int:
    if _INCIDENTAL.search(name):
        return 0
    words = _WORD.findall(name)
    marks = ARTICLE if _ARTICLE(" ".join(words).lower()) else 0
    for word in words:
        marks |= _one_word(word.lower())
    return marks & ~ARTICLE if marks & (FOREIGN | ASIDE) else marks


@lru_cache(maxsize=8192)
def _one_word(word: str) -> int:
    return sum(mark for mark, search in _WORDS if search(word))
