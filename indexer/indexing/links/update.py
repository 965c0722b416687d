"""Bring PageRank, distances and anchors up to date with the stored links."""

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.analysis.token_table import TokenTable
from indexer.analysis.tokenizer import segmenter_for
from indexer.base.arrays import Array, locate
from indexer.index.segments import next_generation
from indexer.indexing.columns import update_carriers
from indexer.indexing.links.anchor_text import choose_names, update_anchors
from indexer.indexing.links.pagerank import Ranks, load_graph, rank_pages
from indexer.ledger.policy import Policy
from indexer.store.copy import delete_rows, read_columns, replace_rows
from indexer.store.locks import lock_writers
from indexer.store.schema.index import page_ranks
from indexer.store.settings import load_settings
from indexer.store.sql import run

_RANK_TOLERANCE = 0.01  # a smaller change is not worth writing


def update_link_weights(engine: Engine, conn: Connection) -> None:
    """Rank the links that `conn` sees, at REPEATABLE READ, unless they are ranked already."""
    [(generation, revision, is_due, has_links)] = run(
        conn,
        """SELECT generation, revision, links_changed > ranked_to OR revision <> ranked_revision,
                  EXISTS (SELECT FROM page_entries)
                  AND (EXISTS (SELECT FROM page_links) OR EXISTS (SELECT FROM page_ranks))
           FROM index_state, revisions""",
    )
    if not is_due:
        return
    if has_links:
        settings = load_settings(conn)
        pages, links = load_graph(conn, Policy.load(conn))
        ranks = rank_pages(pages, links)
        _save_ranks(engine, conn, pages.ids, ranks)
        update_carriers(engine, conn, pages, links)
        names = choose_names(pages, links, ranks.page_ranks)
        update_anchors(engine, conn, pages.ids, names, TokenTable(segmenter_for(settings)))
    with engine.begin() as writing:
        lock_writers(writing)
        statement = "UPDATE index_state SET ranked_to = %(to)s, ranked_revision = %(revision)s"
        run(writing, statement, to=generation, revision=revision)


def _save_ranks(engine: Engine, conn: Connection, ids: Array, ranks: Ranks) -> None:
    query = "SELECT url_id, page_rank, distance, outside_links FROM page_ranks ORDER BY 1"
    stored_ids, *stored = read_columns(conn, query, "i4 f4 i2 i4")
    at, is_same = locate(stored_ids, ids)
    if len(stored_ids):
        is_same &= np.isclose(stored[0][at], ranks.page_ranks, _RANK_TOLERANCE)
        for before, now in zip(stored[1:], ranks[1:], strict=True):
            is_same &= before[at] == now
    gone = np.setdiff1d(stored_ids, ids).tolist()
    if is_same.all() and not gone:
        return
    rows = zip(*(column[~is_same].tolist() for column in (ids, *ranks)), strict=True)
    with engine.begin() as writing:
        lock_writers(writing)
        generation = next_generation(writing)
        delete_rows(writing, page_ranks, gone)
        replace_rows(writing, page_ranks, [(id_, generation, *rest) for id_, *rest in rows])
