"""The one path from the backlog into the index, for crawls, imports and rebuilds alike."""

import logging
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from psycopg2.errors import DataError, ProgramLimitExceeded
from sqlalchemy import Connection, Engine

from indexer.analysis.token_table import TokenTable
from indexer.analysis.tokenizer import segmenter_for
from indexer.base.arrays import Array
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.extract.model.packed import PackedDocument
from indexer.extract.pool import ParserPool
from indexer.index.segments import new_entry_ids
from indexer.indexing.batch.attachments import find_carried_files, inherit_from_notices
from indexer.indexing.batch.faults import Faults, is_broken_file
from indexer.indexing.batch.pending import PendingPage, parse_all, path_depth
from indexer.indexing.batch.pictures import add_recognized_text
from indexer.indexing.boilerplate.labelling import label_pending_pages
from indexer.indexing.boilerplate.owners import HIDDEN_DEPTH
from indexer.indexing.commit import publish
from indexer.indexing.links.hidden_sources import forget_hidden_link_text
from indexer.indexing.segment_builder import build
from indexer.indexing.site_names import name_site
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Scope
from indexer.store.database import failure_cause
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import load_pages
from indexer.store.settings import load_settings
from indexer.store.sql import consistent_read, numbers, run

logger = logging.getLogger(__name__)

BATCH_CHARACTERS = 2_500_000
"""Analysis takes about 100 bytes of memory for each."""

_MAX_TOKENS = 400_000

Offers = Mapping[int, tuple[int, PackedDocument] | None]
"""Pages to index by URL id, each perhaps with a document and the raw page that it came from."""


class IndexWriter:
    def __init__(self, engine: Engine) -> None:
        self.faults = Faults()
        self._engine = engine
        self.parsers = ParserPool(1)
        self._policy = Policy(Scope([]))
        self._token_table: TokenTable | None = None
        self._lexicon_epoch = -1
        self._is_listed: Array = np.zeros(0, bool)  # in the lexicon, by term

    def close(self) -> None:
        self.parsers.close()

    def index(self, offers: Offers) -> None:
        """Index those of the pages that are still in the backlog. See `faults` for the rest."""
        with self._engine.begin() as conn:
            self._policy = self._policy.renewed(conn)
            to_reread = forget_hidden_link_text(conn, self._policy, offers)
        offers = {**offers, **dict.fromkeys(to_reread)}
        pending_pages = [page for page in self._pending_pages(offers) if self._is_read(page)]
        with self._engine.connect() as conn:
            add_recognized_text(conn, pending_pages, self._policy)
            inherit_from_notices(conn, pending_pages, self._policy)
        for pages in _batches(pending_pages):
            self._index_or_halve(pages)

    def _is_read(self, page: PendingPage) -> bool:
        if page.parsed.problem is not Reason.FAULT:
            self.faults.in_a_row = 0
            return True
        with self._engine.connect() as conn:
            if is_broken_file(conn, page):
                page.parsed = page.parsed._replace(problem=Reason.BROKEN)
                return True
        self._set_aside(page, "its parser raised an error")
        return False

    def _index_or_halve(self, pages: Sequence[PendingPage]) -> None:
        try:
            self._index(pages)
        except (ZhusouError, OSError, MemoryError):
            raise
        except Exception as error:
            if not isinstance(error, DataError | ProgramLimitExceeded) and failure_cause(error):
                raise
            self._token_table = None
            if len(pages) == 1:
                logger.debug("Could not index %s", pages[0].url, exc_info=True)
                self._set_aside(pages[0], repr(error)[:200])
            else:
                self._index_or_halve(pages[: len(pages) // 2])
                self._index_or_halve(pages[len(pages) // 2 :])
        else:
            self.faults.in_a_row = 0

    def _set_aside(self, page: PendingPage, cause: str) -> None:
        with self._engine.begin() as conn:
            lock_writers(conn)
            self.faults.set_aside(conn, page, cause)
        self.faults.stop_if_general()

    def _pending_pages(self, offers: Offers) -> list[PendingPage]:
        with consistent_read(self._engine) as conn:
            rows = run(
                conn,
                """SELECT r.id, b.url_id, ticket, u.url, coalesce(site_id, 0), depth, r.digest
                   FROM backlog b JOIN urls u ON u.id = b.url_id JOIN raw_pages r USING (url_id)
                   WHERE b.url_id = ANY(%(ids)s) AND u.id = ANY(%(ids)s) ORDER BY b.url_id""",
                ids=numbers(offers),
            )
            parsed_pages = {}
            for raw_id, url_id, *_ in rows:
                if (offer := offers[url_id]) and offer[0] == raw_id:
                    parsed_pages[url_id] = offer[1]
            unread = load_pages(conn, [row[1] for row in rows if row[1] not in parsed_pages])
        parsed_pages |= parse_all(unread, self.parsers)
        return [
            PendingPage(id_, ticket, url, site, _depth(url, depth), digest, parsed_pages[id_])
            for _, id_, ticket, url, site, depth, digest in rows
        ]

    def _index(self, pages: Sequence[PendingPage]) -> None:
        # Ids that no commit has followed are given out again if PostgreSQL crashes.
        with self._engine.begin() as conn:
            settings = load_settings(conn)
            policy = self._policy = self._policy.renewed(conn)
            for page in pages:
                if page.digest in policy.takedowns.digests or policy.takedowns.covers(page.url):
                    page.barred = Reason.TAKEN_DOWN
                elif policy.audience(page.url, page.site_id, page.url_id):
                    page.depth = page.depth % HIDDEN_DEPTH + HIDDEN_DEPTH
            admitted = [page for page in pages if not page.barred]
            entry_ids = np.array(new_entry_ids(conn, len(admitted)))

        segmenter, table = segmenter_for(settings), self._token_table
        if table is None or table.segmenter is not segmenter or len(table) > _MAX_TOKENS:
            self._token_table = table = TokenTable(segmenter)
            self._lexicon_epoch = -1
        label_pending_pages(self._engine, pages)
        find_carried_files(pages)
        built = build(admitted, entry_ids, table) if admitted else None
        try:
            with self._engine.begin() as conn:
                publish(conn, pages, built, policy)
                for page in admitted:
                    if page.is_start and not page.parsed.problem:
                        name_site(conn, page, policy)
                if built:
                    self._list_words(conn, table, built.terms)
        except BaseException:
            self._lexicon_epoch = -1
            raise

    def _list_words(self, conn: Connection, table: TokenTable, terms: Array) -> None:
        [(epoch,)] = run(conn, "SELECT lexicon_epoch FROM index_state")
        is_listed = np.zeros(len(table.terms), bool)
        if epoch == self._lexicon_epoch:
            is_listed[: len(self._is_listed)] = self._is_listed
        new = terms[~is_listed[terms]].tolist()
        run(
            conn,
            """INSERT INTO lexicon SELECT term, nullif(spelling, term)
               FROM unnest(string_to_array(%(terms)s, ' '), string_to_array(%(spellings)s, ' '))
                   AS word (term, spelling)
               ON CONFLICT DO NOTHING""",
            terms=" ".join([table.terms[n] for n in new]),
            spellings=" ".join([table.spellings[n] for n in new]),
        )
        is_listed[new] = True
        self._is_listed, self._lexicon_epoch = is_listed, epoch


def _depth(url: str, depth: int | None) -> int:
    return path_depth(url) if depth is None else depth


def _batches(pages: Sequence[PendingPage]) -> Iterator[Sequence[PendingPage]]:
    first = characters = 0
    for n, page in enumerate(pages, 1):
        characters += page.parsed.characters
        # A small remainder joins the last batch rather than make a segment of its own.
        if n == len(pages) or (characters > BATCH_CHARACTERS and n < 0.8 * len(pages)):
            yield pages[first:n]
            first, characters = n, 0
