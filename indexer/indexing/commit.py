"""Publish a batch of pages in one transaction: their rows, their segment and their states."""

from collections.abc import Iterable, Sequence

import numpy as np
from sqlalchemy import Connection

from indexer.analysis.masking import PersonalDetails, count_personal_details
from indexer.base.arrays import Array
from indexer.base.hashing import pack_hashes
from indexer.base.reasons import Reason, State
from indexer.extract.model.packed_links import PackedLinks
from indexer.index.segments import (
    ENTRY,
    EntryKind,
    SegmentWriter,
    kill_entries,
    new_entry_ids,
    next_generation,
)
from indexer.indexing.batch.attachments import record_attachments
from indexer.indexing.batch.pending import PendingPage
from indexer.indexing.batch.pictures import record_pictures
from indexer.indexing.boilerplate.owners import release
from indexer.indexing.columns import write_columns
from indexer.indexing.dedup.exact import Candidate, candidate_of, choose_keepers
from indexer.indexing.deletes import (
    drop_pages,
    forget_pages,
    forget_word_counts,
    note_changes,
    promote_copies,
    retire_versions,
)
from indexer.indexing.segment_builder import Build
from indexer.ledger.policy import Policy
from indexer.store.copy import copy_rows, delete_rows, replace_rows
from indexer.store.locks import lock_writers
from indexer.store.schema.index import copies, page_blocks, page_entries, page_links, page_words
from indexer.store.sql import numbers, run

Verdict = tuple[State, Reason]


def publish(
    conn: Connection, pending_pages: Sequence[PendingPage], built: Build | None, policy: Policy
) -> None:
    """Publish the pages whose tickets still hold. `built` covers those that are not barred."""
    admitted = [pending_page for pending_page in pending_pages if not pending_page.barred]
    links = {
        pending_page.url_id: pending_page.labelled.links
        for pending_page in pending_pages
        if pending_page.labelled.links
    }
    details = [count_personal_details(f"{d.labelled.title}\n{d.labelled.text}") for d in admitted]
    writer = SegmentWriter(conn)
    if built:
        writer.add(built.postings)

    lock_writers(conn)
    due = _redeem_tickets(conn, pending_pages)
    generation = next_generation(conn)
    former = retire_versions(conn, due)
    candidates = {d.url_id: candidate_of(d) for d in admitted if d.url_id in due}
    keepers, others = choose_keepers(conn, list(candidates.values()), policy)
    demoted = [other.url_id for other in others if other.url_id not in due]
    retire_versions(conn, demoted)
    kept = {keeper.url_id for keeper in keepers.values()} & due

    if built:
        is_kept = np.array([pending_page.url_id in kept for pending_page in admitted])
        rows = is_kept.nonzero()[0].tolist()
        pages = (
            _page_row(admitted[n], entry, generation, keepers[admitted[n].digest], details[n])
            for n, entry in zip(rows, built.entries["entry"][rows].tolist(), strict=True)
        )
        _write_pages(conn, admitted, built, rows, list(pages))
        write_columns(conn, [admitted[n] for n in rows], generation)
        kill_entries(conn, built.entries["entry"][~is_kept])
        entries = np.concatenate([built.entries, _write_copies(conn, others)])
        writer.finish(entries, [d.url for d in admitted] + [other.url for other in others])

    if leaving := (due - kept) | set(demoted):
        forget_pages(
            conn, leaving, generation, {d.scope for d in pending_pages if d.url_id in leaving}
        )
    promote_copies(conn, former.values())
    links_differ = _write_links(conn, due, links)
    note_changes(conn, len(due), links=links_differ or kept != former.keys() or bool(others))
    verdicts = {
        pending_page.url_id: pending_page.verdict()
        for pending_page in pending_pages
        if pending_page.url_id in due
    }
    verdicts |= {other.url_id: (State.DUPLICATE, Reason.EQUAL) for other in others}
    _write_verdicts(conn, verdicts)
    _point_copies_at(conn, keepers.keys())
    published = [page for page in pending_pages if page.url_id in due]
    record_pictures(conn, published, policy)
    record_attachments(conn, published, policy, generation)
    drop_pages(conn, due & {d.url_id for d in pending_pages if d.barred is Reason.TAKEN_DOWN})


def _redeem_tickets(conn: Connection, pending_pages: Sequence[PendingPage]) -> set[int]:
    """Return the pages that nobody has changed, dropped or indexed since they were read."""
    rows = run(
        conn,
        """DELETE FROM backlog b USING unnest(%(ids)s::int[], %(tickets)s::bigint[]) t (id, ticket)
           WHERE b.url_id = t.id AND b.ticket = t.ticket RETURNING url_id""",
        ids=numbers(pending_page.url_id for pending_page in pending_pages),
        tickets=numbers(pending_page.ticket for pending_page in pending_pages),
    )
    return {url_id for (url_id,) in rows}


_PAGE_COLUMNS = """url_id entry generation digest standing published language file_type noarchive
id_numbers mobile_numbers url title text fragments max_snippet fingerprint topic layout""".split()  # noqa: SIM905


def _page_row(
    pending_page: PendingPage,
    entry: int,
    generation: int,
    candidate: Candidate,
    details: PersonalDetails,
) -> tuple[object, ...]:
    parsed = pending_page.parsed
    fields = parsed.published, parsed.language, parsed.file_type, parsed.noarchive
    numbered = pending_page.url_id, entry, generation, pending_page.digest, candidate.standing
    return (
        *numbered,
        *fields,
        details.id_numbers,
        details.mobile_numbers,
        pending_page.url,
        pending_page.labelled.title,
        pending_page.labelled.text,
        pending_page.labelled.fragments,
        pending_page.parsed.max_snippet and min(pending_page.parsed.max_snippet, 1 << 30),
    )


def _write_pages(
    conn: Connection,
    pending_pages: Sequence[PendingPage],
    built: Build,
    rows: Sequence[int],
    pages: Sequence[tuple[object, ...]],
) -> None:
    summaries = [built.summaries[n] for n in rows]
    whole = (
        (*page, summary.fingerprint, summary.topic, built.layouts[n])
        for n, page, summary in zip(rows, pages, summaries, strict=True)
    )
    copy_rows(conn, page_entries, _PAGE_COLUMNS, whole)
    words = (
        (pending_pages[n].url_id, *built.sketches[n], summary.places, summary.words)
        for n, summary in zip(rows, summaries, strict=True)
    )
    copy_rows(conn, page_words, page_words.c.keys(), words)
    forget_word_counts(conn, [pending_pages[n].url_id for n in rows])
    release(conn, [pending_pages[n].url_id for n in rows if not pending_pages[n].parsed.has_layout])
    replace_rows(
        conn,
        page_blocks,
        [_blocks_row(pending_pages[n]) for n in rows if pending_pages[n].parsed.has_layout],
    )


def _blocks_row(pending_page: PendingPage) -> tuple[object, ...]:
    labelled = pending_page.labelled
    packed = labelled.block_hashes, pack_hashes(labelled.boilerplate)
    return pending_page.url_id, pending_page.scope, pending_page.depth, labelled.template, *packed


def _write_copies(conn: Connection, candidates: Sequence[Candidate]) -> Array:
    """Record equal copies, and return their entries."""
    entries = np.zeros(len(candidates), ENTRY)
    entries["kind"] = EntryKind.COPY
    entries["entry"] = new_entry_ids(conn, len(candidates))
    for name in ("url_id", "site_id", "digest"):
        entries[name] = [getattr(candidate, name) for candidate in candidates]
    rows = (
        (candidate.url_id, entry, candidate.digest, candidate.standing)
        for candidate, entry in zip(candidates, entries["entry"].tolist(), strict=True)
    )
    copy_rows(conn, copies, copies.c.keys(), rows)
    return entries


def _write_links(conn: Connection, due: set[int], links: dict[int, PackedLinks]) -> bool:
    """Store the links of these pages, and return whether they differ from those stored."""
    statement = "SELECT url_id, digest FROM page_links WHERE url_id = ANY(%(ids)s)"
    before = dict(run(conn, statement, ids=numbers(due)))
    after = {url_id: row for url_id, row in links.items() if url_id in due}
    delete_rows(conn, page_links, before.keys() - after.keys())
    replace_rows(conn, page_links, [(url_id, *row) for url_id, row in after.items()])
    return before != {url_id: digest for url_id, (digest, *_) in after.items()}


def _write_verdicts(conn: Connection, verdicts: dict[int, Verdict]) -> None:
    groups: dict[Verdict, list[int]] = {}
    for url_id, verdict in verdicts.items():
        groups.setdefault(verdict, []).append(url_id)
    for (state, reason), url_ids in groups.items():
        run(
            conn,
            """UPDATE urls SET state = %(state)s, reason = %(reason)s, detail = NULL
               WHERE id = ANY(%(ids)s)
               AND (state, reason, detail) IS DISTINCT FROM (%(state)s, %(reason)s, NULL)""",
            state=state.value,
            reason=reason.value,
            ids=numbers(url_ids),
        )


def _point_copies_at(conn: Connection, digests: Iterable[int]) -> None:
    """Name, in the detail of each copy of these texts, the URL that holds the page."""
    run(
        conn,
        """UPDATE urls u SET detail = p.url FROM copies c JOIN page_entries p USING (digest)
           WHERE u.id = c.url_id AND c.digest = ANY(%(digests)s) AND u.state = 'duplicate'
             AND u.detail IS DISTINCT FROM p.url""",
        digests=numbers(digests),
    )
