"""A page on its way from the backlog into the index, and whether it belongs there."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from indexer.base.hashing import hash_bytes, hash_text
from indexer.base.reasons import Reason, State
from indexer.extract.content.labelled import Labelled
from indexer.extract.metadata.attachments import Bond
from indexer.extract.model.document import LINK_TYPE, RECORD_TYPE
from indexer.extract.model.packed import PackedDocument
from indexer.extract.parse import parse
from indexer.extract.pool import ParserPool
from indexer.indexing.batch.template_store import template_key
from indexer.store.raw_pages import Fetched

THIN_CHARACTERS = 60

_BARRING = {
    Reason.NO_TEXT,
    Reason.SCRIPT_SHELL,
    Reason.LOGIN,
    Reason.RESTRICTED,
    Reason.UNSUPPORTED,
    Reason.PICTURE,
}


@dataclass(slots=True)
class PendingPage:
    url_id: int
    ticket: int
    url: str
    site_id: int
    depth: int
    raw_digest: int
    parsed: PackedDocument
    barred: Reason | None = None
    digest: int = 0
    labelled: Labelled = Labelled()  # noqa: RUF009
    recognized: Sequence[tuple[int, str]] = ()  # the texts from OCR that `parsed` holds
    carried: Mapping[str, Bond] = field(default_factory=dict)  # a page's files, by URL
    notice: tuple[int, int, int] | None = None  # a file's: its id, bond and digest
    has_notices_title: bool = False
    is_start: bool = field(init=False)  # which `depth` does not tell once a page is hidden

    def __post_init__(self) -> None:
        parsed, self.is_start = self.parsed, self.depth == 0
        if parsed.noindex:
            self.barred = Reason.NOINDEX
        elif parsed.problem in _BARRING:
            self.barred = parsed.problem

        visible = parsed.visible_text()
        if parsed.picture_urls or (visible and parsed.picture_digests):
            # Two notices may differ in nothing but their pictures.
            visible += b"".join(digest for digest, _ in parsed.picture_digests)
            visible += "".join(url.split("/", 3)[3] for url in parsed.picture_urls).encode()
        if parsed.problem is Reason.CAPTCHA:
            self.digest = hash_text(self.url)
            if not self.barred:
                self.parsed = parsed.without_contents()._replace(
                    file_type=LINK_TYPE, noarchive=True
                )
        elif not visible or parsed.problem is Reason.LINK:
            self.digest = self.raw_digest
        elif parsed.file_type == "html":
            self.digest = hash_bytes(b"%b\n%b" % (parsed.title.encode(), visible))
        else:  # a document's title often comes from the link to it
            self.digest = hash_bytes(visible)

    @property
    def scope(self) -> str:
        """The pages with which it may share a template."""
        return template_key(self.site_id, self.url)

    def verdict(self) -> tuple[State, Reason]:
        if self.barred:
            return State.SKIPPED, self.barred
        if self.parsed.problem is Reason.LINK:  # searchable, and yet no page of its site
            return State.SKIPPED, Reason.LINK
        is_thin = len(self.labelled.text) < THIN_CHARACTERS
        return State.INDEXED, self.parsed.problem or (Reason.THIN if is_thin else Reason.CONTENT)


def parse_all(pages: Iterable[Fetched], parsers: ParserPool) -> dict[int, PackedDocument]:
    """Read stored pages, by URL id."""
    parsed_pages, futures = {}, {}
    for url_id, body, _ in pages:
        if body.content_type == RECORD_TYPE:  # our own JSON, which needs no guarding
            parsed_pages[url_id] = PackedDocument.of(parse(body))
        else:
            futures[url_id] = parsers.submit(body)
    return parsed_pages | {url_id: future.result() for url_id, future in futures.items()}


def path_depth(url: str) -> int:
    """Stand in for the distance from the home page, which an imported page lacks."""
    return url.rstrip("/").count("/") - 2
