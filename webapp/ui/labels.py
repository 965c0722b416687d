"""Names for the values that the indexer and the crawler speak in."""

from collections.abc import Iterable, Mapping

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

FORMATS = {
    "title": lazy_gettext("Title"),
    "body": lazy_gettext("Body text"),
    "h1": lazy_gettext("Heading 1"),
    "h2": lazy_gettext("Heading 2"),
    "h3": lazy_gettext("Heading 3"),
    "description": lazy_gettext("Description"),
    "keywords": lazy_gettext("Keywords"),
    "alt": lazy_gettext("A picture's text"),
    "doubtful": lazy_gettext("Doubtful"),
    "boilerplate": lazy_gettext("Boilerplate"),
    "bold": lazy_gettext("Bold"),
}

CHANGES = {
    "overview": lazy_gettext("Overview"),
    "sites": lazy_gettext("Sites"),
    "inspect": lazy_gettext("Inspect"),
    "ranking": lazy_gettext("Ranking"),
    "cards": lazy_gettext("Service cards"),
    "columns": lazy_gettext("Columns"),
    "words": lazy_gettext("Words"),
    "suggestions": lazy_gettext("Suggestions"),
    "vocabulary": lazy_gettext("Vocabulary"),
    "privacy": lazy_gettext("Privacy"),
    "look": lazy_gettext("Look"),
    "settings": lazy_gettext("Settings"),
    "accounts": lazy_gettext("Accounts"),
    "password": lazy_gettext("Change your password"),
    "login": lazy_gettext("Sign in"),
    "logout": lazy_gettext("Sign out"),
    "accept": lazy_gettext("Accept"),
    "add": lazy_gettext("Add"),
    "add_key": lazy_gettext("Add a key"),
    "change": lazy_gettext("Save"),
    "confirm": lazy_gettext("Confirm"),
    "fetch": lazy_gettext("Fetch now"),
    "lift": lazy_gettext("Lift"),
    "pin": lazy_gettext("Pin"),
    "propose": lazy_gettext("Look for new words"),
    "reject": lazy_gettext("Reject"),
    "remove": lazy_gettext("Remove"),
    "remove_key": lazy_gettext("Revoke"),
    "reset": lazy_gettext("Reset the password"),
    "revisit": lazy_gettext("Revisit"),
    "save": lazy_gettext("Save"),
    "start": lazy_gettext("Start a crawl"),
    "stop": lazy_gettext("Stop the crawl"),
    "switch": lazy_gettext("Switch on or off"),
    "take_down": lazy_gettext("Take down"),
    "unpin": lazy_gettext("Unpin"),
}
"""The console's pages and its forms' actions, by which the audit log names a change."""

OUTCOMES = {
    "new": lazy_gettext("new"),
    "changed": lazy_gettext("changed"),
    "unchanged": lazy_gettext("unchanged"),
    "unknown": lazy_gettext("unknown"),
    "no link to it has been followed": lazy_gettext("no link to it has been followed"),
}
"""What the ledger says besides its states and reasons."""


def names_in(names: Mapping[str, object], values: Iterable[str]) -> list[str]:
    return [str(names.get(value, value)) for value in values]


def label(english: str) -> str:
    """A state, a reason or a setting's help, in the reader's language."""
    return str(OUTCOMES.get(english) or gettext(str(english)))
