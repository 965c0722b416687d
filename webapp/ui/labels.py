"""Names for the values that the indexer and the crawler speak in."""

from flask_babel import gettext, lazy_gettext

SCORE_PARTS = {
    "term": lazy_gettext("Term weight"),
    "link": lazy_gettext("Link weight"),
    "user": lazy_gettext("User weight"),
}

SIGNALS = {
    "bm25f": lazy_gettext("Word in the text"),
    "cosine": lazy_gettext("Cosine similarity"),
    "characters": lazy_gettext("Matching characters"),
    "nearness": lazy_gettext("Words close together"),
    "title": lazy_gettext("Title match"),
    "passages": lazy_gettext("Best passages"),
    "home": lazy_gettext("A site's home page"),
    "freshness": lazy_gettext("Freshness"),
    "edition": lazy_gettext("Current edition"),
    "pagerank": lazy_gettext("PageRank"),
    "anchor": lazy_gettext("Text of incoming links"),
    "originality": lazy_gettext("Originality"),
    "clicks": lazy_gettext("Visitors' clicks"),
}

KINDS = {
    "notice": lazy_gettext("Notices"),
    "news": lazy_gettext("News"),
    "service": lazy_gettext("Services"),
    "policy": lazy_gettext("Policies"),
    "person": lazy_gettext("People"),
    "file": lazy_gettext("Files"),
    "other": lazy_gettext("Other"),
}

PERIODS = {
    "day": (1, lazy_gettext("Past day")),
    "week": (7, lazy_gettext("Past week")),
    "month": (31, lazy_gettext("Past month")),
    "year": (366, lazy_gettext("Past year")),
}
"""Each with its length in days."""

FOUND_BY = {
    "seed": lazy_gettext("A start address"),
    "link": lazy_gettext("A link"),
    "redirect": lazy_gettext("A redirect"),
    "picture": lazy_gettext("A picture on a page"),
    "sitemap": lazy_gettext("A sitemap"),
    "feed": lazy_gettext("A feed"),
    "submission": lazy_gettext("A submission"),
    "import": lazy_gettext("An import"),
}

ROLES = {
    "admin": lazy_gettext("Admin"),
    "editor": lazy_gettext("Editor"),
    "viewer": lazy_gettext("Viewer"),
}

SOURCES = {
    "console": lazy_gettext("Console"),
    "terminal": lazy_gettext("Terminal"),
    "key": lazy_gettext("API key"),
}

OUTCOMES = {
    "new": lazy_gettext("new"),
    "changed": lazy_gettext("changed"),
    "unchanged": lazy_gettext("unchanged"),
    "unknown": lazy_gettext("unknown"),
    "no link to it has been followed": lazy_gettext("no link to it has been followed"),
}
"""What the ledger says besides its states and reasons."""


def label(english: str) -> str:
    """A state, a reason or a setting's help, in the reader's language."""
    return str(OUTCOMES.get(english) or gettext(str(english)))
