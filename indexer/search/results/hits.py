"""What is shown of a page: its stored fields, its marked title, and its best passages."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from indexer.base.arrays import Array
from indexer.extract.model.document import LINK_TYPE
from indexer.index.local.format import NONE
from indexer.index.local.writer import FIELD_SEPARATOR
from indexer.ledger.link_results import target_of
from indexer.search.kernels.records import PASSAGES_SHOWN
from indexer.search.kernels.snippets import VALUES, write_hits
from indexer.search.match.plan import Plan, packed_clauses
from indexer.search.reader.view import View
from indexer.search.types import Hit, PageLink, Section

_NO_QUERY = packed_clauses(())


def _values(written: Array) -> Iterator[tuple[str, ...]]:
    return zip(*[iter(str(written.data, "utf-8").split("\0"))] * VALUES, strict=False)


def _link(url: str, file_type: str, fragment: str) -> str:
    """Viewers of files know only page numbers, and a URL has room for one fragment."""
    if file_type != "html":
        fragment = fragment.partition(":~:")[0] if fragment.startswith("#page=") else ""
    return url + fragment if len(fragment) > 1 and "#" not in url else url


def no_passages(pages: int) -> Array:
    return np.full((pages, PASSAGES_SHOWN), NONE, np.int32)


def make_hits(
    plan: Plan, slots: Sequence[int], scores: Sequence[float], passages: Array
) -> list[Hit]:
    """`passages` has those that each page is to show."""
    hits = []
    written = write_hits(*plan.query, np.array(slots, np.int32), passages)
    for values, score in zip(_values(written), scores, strict=True):
        fields, title, marked_title, snippet, section, fragment, further = values
        page_id, url, day, file_type, noarchive = fields.split(FIELD_SEPARATOR)
        if file_type == LINK_TYPE:
            url = target_of(url)
        published = date.fromordinal(int(day)) if day else None
        link = _link(url, file_type, fragment) if fragment else url
        shown = title, marked_title, snippet, link, section
        hits.append(
            hit := Hit(int(page_id), url, *shown, score, published, file_type, noarchive == "f")
        )
        if further:
            parts = further.split(FIELD_SEPARATOR)[1:]
            pairs = zip(parts[::2], parts[1::2], strict=True)
            hit.sections = [Section(name, _link(url, file_type, place)) for name, place in pairs]
    return hits


def page_links(view: View, slots: Sequence[int]) -> list[PageLink]:
    none = no_passages(len(slots))
    written = write_hits(view.mapped.record, *_NO_QUERY, np.array(slots, np.int32), none)
    links = []
    for fields, title, *_ in _values(written):
        page_id, url, day, *_ = fields.split(FIELD_SEPARATOR)
        links.append(
            PageLink(
                int(page_id), target_of(url), title, date.fromordinal(int(day)) if day else None
            )
        )
    return links
