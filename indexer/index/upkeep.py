"""The work that looks at many pages together: links, near-copies and common words."""

from sqlalchemy import Engine

from indexer.index.common_words import update_common_words
from indexer.index.link_weights import update_link_weights
from indexer.index.merging import Merger
from indexer.index.near_copies import update_origins
from indexer.store.bulk import consistent_read
from indexer.store.locks import lock_upkeep


def keep_up(engine: Engine, *, thorough: bool = False) -> None:
    """Bring all three up to date. Each costs one query when nothing has changed.

    With `thorough`, no dead entry and no unused word is left.
    """
    with engine.begin() as holder:
        lock_upkeep(holder)
        with consistent_read(engine) as conn:
            update_link_weights(engine, conn)
        Merger(engine).merge_due(wait=thorough, purge=thorough)
        with consistent_read(engine) as conn:
            update_origins(engine, conn)
            update_common_words(engine, conn, force=thorough)
