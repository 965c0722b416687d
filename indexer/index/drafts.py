"""A page on its way from the backlog into the index, and whether it belongs there."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from indexer.extract.read import read
from indexer.extract.reading import RECORD_TYPE, Label, Reading, Style
from indexer.extract.workers import Readers
from indexer.hashing import hash_text
from indexer.ledger.scope import authority_of
from indexer.reasons import Reason, State
from indexer.store.raw import Fetched

THIN_CHARACTERS = 60

_LAST_VISIBLE = Style.H3
_BARRING = {
    Reason.NO_TEXT,
    Reason.SCRIPT_SHELL,
    Reason.LOGIN,
    Reason.RESTRICTED,
    Reason.UNSUPPORTED,
}


@dataclass(slots=True)
class Draft:
    url_id: int
    ticket: int
    url: str
    site_id: int
    depth: int
    raw_digest: int
    reading: Reading
    barred: Reason | None = None
    digest: int = 0
    # Known once it is labelled:
    title: str = ""
    text: str = ""
    labels: list[Label] = field(default_factory=list)
    block_hashes: list[int] = field(default_factory=list)  # the title's, then each block's
    template: int = 0
    boilerplate: dict[int, int] = field(
        default_factory=dict
    )  # the key of each such block, by index
    held: set[int] = field(default_factory=set)  # boilerplate that matches on this page

    def __post_init__(self) -> None:
        reading = self.reading
        if reading.noindex:
            self.barred = Reason.NOINDEX
        elif reading.problem in _BARRING:
            self.barred = reading.problem
        elif reading.problem is Reason.CAPTCHA:
            reading.blocks, reading.links, reading.regions = [], [], []

        visible = "\n".join(
            [block.text for block in reading.blocks if block.style <= _LAST_VISIBLE]
        )
        if reading.problem is Reason.CAPTCHA:
            self.digest = hash_text(self.url)
        elif reading.file_type == "html":
            self.digest = hash_text(f"{reading.title}\n{visible}") if visible else self.raw_digest
        else:  # a document's title often comes from the link to it
            self.digest = hash_text(visible) if visible else self.raw_digest

    @property
    def has_layout(self) -> bool:
        """Whether it is a web page, in which some text may be other than content."""
        return bool(self.reading.regions)

    @property
    def scope(self) -> str:
        """The pages with which it may share a template."""
        return f"{self.site_id} {authority_of(self.url)}"

    def verdict(self) -> tuple[State, Reason]:
        if self.barred:
            return State.SKIPPED, self.barred
        is_thin = len(self.text) < THIN_CHARACTERS
        return State.INDEXED, self.reading.problem or (Reason.THIN if is_thin else Reason.CONTENT)


def read_all(pages: Iterable[Fetched], readers: Readers) -> dict[int, Reading]:
    """Read stored pages, by URL id."""
    readings, futures = {}, {}
    for url_id, body, _ in pages:
        if body.content_type == RECORD_TYPE:  # our own JSON, which needs no guarding
            readings[url_id] = read(body)
        else:
            futures[url_id] = readers.submit(body)
    return readings | {url_id: future.result() for url_id, future in futures.items()}


def path_depth(url: str) -> int:
    """Stand in for the distance from the home page, which an imported page lacks."""
    return url.rstrip("/").count("/") - 2
