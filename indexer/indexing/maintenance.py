"""The work that looks at many pages together: links, near-copies and common words."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import Engine

from indexer.index.merger import Merger
from indexer.indexing.batch.attachments import reconsider_notices
from indexer.indexing.batch.pictures import erase_unused_pictures
from indexer.indexing.boilerplate.owners import reconsider_owners
from indexer.indexing.dedup.exact import reconsider_keepers
from indexer.indexing.dedup.near import update_origins
from indexer.indexing.dictionary.suggest_terms import update_common_words
from indexer.indexing.links.link_results import update_link_results
from indexer.indexing.links.update import update_link_weights
from indexer.store.locks import lock_maintenance, lock_writers
from indexer.store.schema import metadata
from indexer.store.sql import consistent_read, run, scalar

_SMALL_TABLE_BYTES = 100 << 20


def _vacuum(engine: Engine) -> None:
    """Free the space of replaced rows. The embedded server may stop before autovacuum wakes.

    A large table is left to autovacuum, as only a long run can have replaced much of it.
    """
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as conn:
        wasteful = run(
            conn,
            """SELECT relname FROM pg_stat_user_tables WHERE relname = ANY(%(ours)s)
               AND schemaname = current_schema() AND n_dead_tup > n_live_tup / 2
               AND pg_total_relation_size(relid) BETWEEN 100000 AND %(small)s""",
            ours=list(metadata.tables),
            small=_SMALL_TABLE_BYTES,
        )
        if wasteful:
            names = ", ".join(name for (name,) in wasteful)
            run(conn, f"VACUUM (SKIP_LOCKED, TRUNCATE false) {names}")


def follow_rules(engine: Engine) -> None:
    """Put in the backlog what a change of rules has outdated. Call it before `maintain`, which
    records the rules as followed."""
    with engine.begin() as conn:
        lock_writers(conn)
        rules_changed = scalar(
            conn, "SELECT revision <> ranked_revision FROM index_state, revisions"
        )
        reconsider_keepers(conn, rules_changed=rules_changed)
        if rules_changed:
            reconsider_owners(conn)
            reconsider_notices(conn)


def maintain(engine: Engine, *, thorough: bool = False) -> None:
    """Bring all three up to date. Each costs one query when nothing has changed.

    With `thorough`, no dead entry and no unused word or picture is left.
    """

    def compare_pages() -> None:
        with consistent_read(engine) as conn:
            update_origins(engine, conn)

    if thorough:
        with engine.begin() as conn:
            erase_unused_pictures(conn)
    with engine.begin() as holder, ThreadPoolExecutor(1) as aside:
        lock_maintenance(holder)
        comparing = aside.submit(compare_pages)
        with consistent_read(engine) as conn:
            update_link_weights(engine, conn)
        update_link_results(engine)
        Merger(engine).merge_due(wait=thorough, purge=thorough)
        with consistent_read(engine) as conn:
            update_common_words(engine, conn, force=thorough)
        comparing.result()
    _vacuum(engine)
