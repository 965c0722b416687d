"""Changing settings, with all that follows from them."""

from collections.abc import Mapping

from sqlalchemy import Connection

from indexer.admin.rescope import follow_marks
from indexer.base.messages import Message
from indexer.base.urls import readable
from indexer.ledger.frontier import STORED
from indexer.ledger.internal_marks import InternalMarks
from indexer.ledger.policy import Policy, load_marks
from indexer.store.jobs import Job, request_job
from indexer.store.locks import lock_writers
from indexer.store.settings import find_setting, save_setting
from indexer.store.sql import run


def change_settings(conn: Connection, typed: Mapping[str, str]) -> list[Message]:
    """Save settings as they were typed. If they hide pages, say how many each path hides."""
    before = None
    if any(find_setting(name).needs_catch_up for name in typed):
        lock_writers(conn)
        before = Policy.load(conn)
        request_job(conn, Job.CATCH_UP)
    for name, text in typed.items():
        save_setting(conn, name, text)
    if before is None:
        return []
    follow_marks(conn, before, Policy.load(conn), load_marks(conn))
    return [
        Message("Pages that %(path)s hides: %(count)s.", path=readable(mark), count=count)
        for mark, count in count_marked_pages(conn).items()
    ]


def count_marked_pages(conn: Connection) -> dict[str, int]:
    """Return how many pages lie under each internal path, and each removed internal site."""
    marks = load_marks(conn)
    rows = run(
        conn,
        f"SELECT url FROM urls WHERE state IN {STORED} AND url LIKE ANY(%(hosts)s::text[])",
        hosts=list({f"%{mark.partition('/')[0].removeprefix('*.')}%" for mark in marks}),
    )
    hidden = list(filter(InternalMarks(marks).cover, (row.url for row in rows)))
    return {mark: sum(map(InternalMarks([mark]).cover, hidden)) for mark in marks}
