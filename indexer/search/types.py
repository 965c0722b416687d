"""What a search asks, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from indexer.base.errors import ZhusouError

MAX_QUERY_BYTES = 4000  # once URL-encoded
MAX_SIZE = 100
MAX_RANKED = 1000
SORTS = ("relevance", "date")

Facets = dict[str, dict[str, int]]
"""For "site", "filetype" and "kind", the matches that each value would leave, the most first.

"site" has hosts. "folder" has the values of `site:` for sites that share a host.
"""


class BadQuery(ZhusouError):
    """The request is outside the stated limits."""


class Unavailable(ZhusouError):
    """The index cannot be read just now."""


class Weights(NamedTuple):
    term: float
    link: float
    user: float


class SearchRequest(NamedTuple):
    query: str
    page: int = 1
    size: int = 10
    sort: str = "relevance"
    explain: bool = False
    insider: bool = False  # may see internal pages
    facets: bool = False  # count the matches by site, file type and kind
    weights: Weights | None = None  # in place of the rank.* settings


class PageLink(NamedTuple):
    id: int
    url: str
    title: str
    published: date | None = None
    is_edition: bool = False  # of the page that it stands under, and not a copy of it
    # As a hit's, but only of related pages:
    site: str = ""
    column: str = ""
    kind: str = "other"

    def as_json(self) -> dict[str, Any]:
        fields = {"id": self.id, "url": self.url, "title": self.title}
        published = self.published.isoformat() if self.published else None
        return fields | {"published": published, "edition": self.is_edition}


class ServiceCard(NamedTuple):
    title: str
    url: str
    description: str


class Section(NamedTuple):
    section: str
    link: str


@dataclass(slots=True)
class Hit:
    """One page. Personal details are already masked in all its text."""

    id: int
    url: str
    title: str
    marked_title: str  # escaped HTML in which only <mark> is a tag, as is the snippet
    snippet: str
    link: str  # opens the page at the snippet's passage
    section: str  # the headings above that passage
    score: float
    published: date | None
    file_type: str
    has_snapshot: bool
    sections: Sequence[Section] = ()  # others of a long page that answer nearly as well
    site: str = ""  # its name
    column: str = ""
    kind: str = "other"
    pinned: bool = False
    similar: list[PageLink] = field(default_factory=list)
    attached_to: PageLink | None = None  # the page that carries a file
    attachments: Sequence[PageLink] = ()  # the other files of its notice that match
    missing: list[str] = field(default_factory=list)  # the terms that a partial match lacks
    synonyms: dict[str, str] = field(default_factory=dict)  # by term, the word that stood for it
    explain: dict[str, Any] | None = None
    """`term`, `link` and `user`, which add up to the score, and `details`.

    Each detail has a `part` (one of those three), a `signal`, the `value` that it adds to the
    score, and for some signals a `term` and the figures behind the value.
    """

    def as_json(self) -> dict[str, Any]:
        fields = {
            "id": self.id,
            "url": self.url,
            "title": self.title,
            "score": self.score,
            "published": self.published.isoformat() if self.published else None,
            "file_type": self.file_type,
            "snippet": self.snippet,
            "link": self.link,
            "section": self.section,
            "site": self.site,
            "category": self.column or ("" if self.kind == "other" else self.kind),
            "kind": self.kind,
            "similar": [page.as_json() for page in self.similar] if self.similar else [],
            "attached_to": self.attached_to and self.attached_to.as_json(),
            "attachments": [file.as_json() for file in self.attachments]
            if self.attachments
            else [],
        }
        if not (self.pinned or self.missing or self.explain or self.sections or self.synonyms):
            return fields
        optional = {
            "pinned": self.pinned,
            "missing": self.missing,
            "synonyms": self.synonyms,
            "sections": [section._asdict() for section in self.sections],
            "explain": self.explain,
        }
        return fields | {name: value for name, value in optional.items() if value}


@dataclass(slots=True)
class SearchResponse:
    query: str
    terms: list[str]
    total: int = 0  # pages that hold every term
    results: list[Hit] = field(default_factory=list)
    listed: int = 0  # results over all pages, after the cap and folding; counted with facets
    leading: list[Hit] = field(default_factory=list)  # partial matches that beat every full one
    partial: list[Hit] = field(default_factory=list)
    correction: str | None = None
    is_correction_clear: bool = False  # no other is nearly as likely
    facets: Facets | None = None
    cards: Sequence[ServiceCard] = ()
    took_ms: float = 0.0

    def as_json(self) -> dict[str, Any]:
        fields = {
            "query": self.query,
            "terms": self.terms,
            "total": self.total,
            "took_ms": self.took_ms,
            "cards": [card._asdict() for card in self.cards],
            "leading": [result.as_json() for result in self.leading],
            "results": [result.as_json() for result in self.results],
            "partial": [result.as_json() for result in self.partial],
            "correction": self.correction,
        }
        return fields if self.facets is None else fields | {"facets": self.facets}


class Diagnosis(NamedTuple):
    """Why one page does or does not match a query."""

    indexed: bool
    missing: list[str]  # terms and phrases that the page lacks
    barred_by: list[str]  # exclusions and filters that rule it out
    rank: int | None  # from 1; None if it does not match or is past the cap
    folded_under: PageLink | None
    result: Hit | None  # with its explanation, if it matches
