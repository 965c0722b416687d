"""What passes through a crawl: a task comes out of the ledger, and its result goes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum, auto
from typing import NamedTuple

from scrapy import Field, Item

from indexer.base.reasons import Reason, State
from indexer.extract.model.document import RawPage
from indexer.extract.model.packed import LinkRow, PackedDocument
from indexer.ledger.frontier import UrlKind
from indexer.ledger.scope import Refusal, Site
from indexer.store.raw_pages import Origin


class PageItem(Item):
    """A new or changed page, as pipelines and feeds see it."""

    url = Field()
    title = Field()
    text = Field()


class CrawlTask(NamedTuple):
    """A claimed URL, with what the ledger knows of it."""

    site: Site
    id: int
    url: str
    host: str
    priority: float
    state: str
    kind: str
    depth: int
    found_by: str
    referrer: str | None
    anchor: str
    trail: list[str]
    etag: str | None
    last_modified: str | None
    body_digest: int | None
    text_digest: int | None
    revisit_seconds: int | None  # None until a visit has told something
    failures: int
    reason: str
    origin: str | None  # of its stored page
    robots: str | None  # that page's X-Robots-Tag
    is_suspect: bool
    gained_at: datetime | None

    @property
    def is_first_start(self) -> bool:
        return self.found_by == "seed" and self.revisit_seconds is None

    @property
    def is_stored(self) -> bool:
        return self.origin is not None

    @property
    def has_page_at_stake(self) -> bool:
        is_searchable = self.is_stored and self.state in (State.INDEXED, State.DUPLICATE)
        return is_searchable or self.is_suspect or self.origin == Origin.PUSH


@dataclass(slots=True)
class Outlink:
    """A URL that a page, a redirect or a listing leads to."""

    url: str
    site_id: int | None
    kind: str = UrlKind.PAGE
    found_by: str = "link"
    anchor: str = ""
    steps: int = 1  # added to its source's depth
    priority: float = 0
    refusal: Refusal | None = None
    referrer: str | None = None  # if not its source
    trail: Sequence[str] = ()
    changed_at: datetime | None = None  # a page fetched before this is due again


class Disposition(Enum):
    STORED = auto()  # here is the page
    UNCHANGED = auto()
    NO_PAGE = auto()  # evidence that there is nothing to index here
    FAILED = auto()  # nothing was learnt: what is stored stays
    RELEASED = auto()  # not tried: back to the frontier
    ERASED = auto()  # a wrong guess, which leaves no trace


@dataclass(slots=True)
class FetchResult:
    task: CrawlTask
    ending: Disposition
    state: State | None = None
    reason: Reason | None = None
    detail: str | None = None
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    was_tried: bool = True
    http_status: int | None = None
    size: int = 0
    took_ms: int = 0
    kind: str | None = None  # if it proved to be another
    redirect_to: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    body_digest: int | None = None
    text_digest: int | None = None
    body: RawPage | None = None
    parsed: PackedDocument | None = None
    stand_in: PackedDocument | None = None  # a stored page's soft 404, or its redirect's landing
    leads_nowhere: bool = False  # a stored page's redirect ends in an error
    wait_seconds: float | None = None  # as the server asked
    host_is_down: bool = False
    looks_locked: bool = False  # by its wording, whatever else is wrong with it
    has_gained: bool = False  # a link to a new page
    is_held: bool = False  # the page is a suspect: what is stored stays for now
    links: Sequence[LinkRow] = ()  # the dedup middleware turns these into `found` and `raised`
    found: list[Outlink] = field(default_factory=list)
    raised: dict[str, float] = field(default_factory=dict)  # priority for waiting URLs

    @property
    def has_moved(self) -> bool:
        return self.http_status in (301, 308)

    @property
    def has_changed(self) -> bool:
        return self.text_digest not in (None, self.task.text_digest)

    def keep_stored(self, failure: Reason | None) -> None:
        """Leave the stored page as it is, whatever the answer was."""
        if failure:
            self.fail(failure, self.detail)
        else:
            self.ending, self.state, self.reason = Disposition.UNCHANGED, None, None
            self.body = self.parsed = None

    def end(self, state: State, reason: Reason, detail: str | None = None) -> "FetchResult":
        """Record that there is no page here."""
        self.ending, self.state, self.reason, self.detail = (
            Disposition.NO_PAGE,
            state,
            reason,
            detail,
        )
        self.body = self.parsed = None
        return self

    def fail(self, reason: Reason, detail: str | None = None) -> "FetchResult":
        """Record that the visit told nothing about the page."""
        is_postponed = reason in (Reason.RETRY_AFTER, Reason.ROBOTS_UNREADABLE)
        self.end(State.QUEUED if is_postponed else State.FAILED, reason, detail)
        self.ending = Disposition.FAILED
        return self
