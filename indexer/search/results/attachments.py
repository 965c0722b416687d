"""Makes one result of a notice and its files, when both match."""

from collections.abc import Sequence

import numpy as np

from indexer.base.arrays import Array, locate
from indexer.extract.metadata.attachments import Bond
from indexer.search.match.plan import Plan
from indexer.search.rank.scorer import Ranking
from indexer.search.reader.view import View
from indexer.search.results.hits import make_hits, no_passages, page_links
from indexer.search.types import Hit

NOTICE_LEADS = 0.7
"""A notice is shown in place of its file if it has this share of the file's score."""


def has_matching_notice(view: View, slots: Array, matched: Array) -> Array:
    """Tell which of these pages are attached to one of the ascending slots `matched`."""
    attachments = view.attachments
    found: Array = attachments.bonds[slots] >= Bond.ATTACHED
    if found.any():
        found[found] = locate(matched, attachments.notices[slots[found]])[1]
    return found


def fold_attachments(view: View, clusters: list[Ranking], matched: Array) -> list[Ranking]:
    """Of a notice that matches and its files, keep one: the notice, or a far better file."""
    if not view.attachments.exist:
        return clusters
    heads = np.array([pages.slots[0] for pages in clusters], np.int32)
    places = has_matching_notice(view, heads, matched).nonzero()[0].tolist()
    if not places:
        return clusters
    place_of = {slot: n for n, pages in enumerate(clusters) for slot in pages.slots}
    folded: set[int] = set()
    shown: set[int] = set()  # the notices that have a result
    for place, notice in zip(places, view.attachments.notices[heads[places]].tolist(), strict=True):
        own = place_of.get(notice)
        if own == place:  # the file is a near-copy of it
            shown.add(notice)
        elif notice in shown or (
            own is not None
            and (own < place or clusters[own].scores[0] >= NOTICE_LEADS * clusters[place].scores[0])
        ):
            folded.add(place)
        else:
            shown.add(notice)
            if own is not None and len(clusters[own].slots) == 1:  # else it leads others too
                folded.add(own)
    return [pages for place, pages in enumerate(clusters) if place not in folded]


def without_repeats(view: View, partial: list[Ranking], shown: Sequence[int]) -> list[Ranking]:
    """Keep one partial match of each notice and its files, and none if a result stands for them."""
    attachments = view.attachments
    if not attachments.exist:
        return partial

    def notice_of(slot: int) -> int:
        is_attached = attachments.bonds.item(slot) >= Bond.ATTACHED
        return int(attachments.notices.item(slot)) if is_attached else slot

    seen, kept = set(map(notice_of, shown)), []
    for pages in partial:
        if (notice := notice_of(pages.slots[0])) not in seen:
            seen.add(notice)
            kept.append(pages)
    return kept


def link_attachments(
    plan: Plan,
    view: View,
    hits: Sequence[Hit],
    slots: Sequence[int],
    matched: Array,
    visible: Array | None,
    allowed: Array | None,
) -> None:
    """Name each file's notice, and each notice's files that match.

    A notice that shows nothing but a file is given in that file's place, if it is `allowed`.
    """
    attachments = view.attachments
    for hit, slot in zip(hits, slots, strict=True):
        bond = attachments.bonds.item(slot)
        notice = attachments.notices.item(slot) if bond else slot
        if bond and visible is not None and not visible[notice]:
            continue
        if bond != Bond.LISTED and attachments.has_files.item(notice):
            files = attachments.files_of(notice)
            is_folded = has_matching_notice(view, files, matched) & locate(matched, files)[1]
            if others := [file for file in files[is_folded].tolist() if file != slot]:
                hit.attachments = page_links(view, others)
        if bond == Bond.EMBEDDED and (allowed is None or allowed[notice]):
            hit.attachments = [*page_links(view, [slot]), *hit.attachments]
            _show_as(hit, plan, notice)
        elif bond:
            [hit.attached_to] = page_links(view, [notice])


def _show_as(hit: Hit, plan: Plan, notice: int) -> None:
    """The snippet and the score stay those of the file."""
    [page] = make_hits(plan, [notice], [hit.score], no_passages(1))
    hit.id, hit.url, hit.link, hit.sections = page.id, page.url, page.url, ()
    hit.title, hit.marked_title = page.title, page.marked_title
    hit.file_type, hit.has_snapshot = page.file_type, False
